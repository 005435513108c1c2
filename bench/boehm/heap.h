// As much of Tenure's interface as the workloads use, on the Boehm-Demers-Weiser collector, used as
// a C program that wanted speed would use it.
//
// A value is a pointer to the object's first field. There is no header, but for an array's length
// in the word before. There is no barrier and no poll, and a Local is a word on the scanned stack.

#ifndef TENURE_BENCH_BOEHM_HEAP_H_
#define TENURE_BENCH_BOEHM_HEAP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "tenure/spec/collector.h"

namespace tenure::bench {

class BoehmMutator;

// The collector's state is the process's, so there can be only one of these, ever.
class BoehmHeap {
 public:
  using Slots = Wide<>;
  using Value = tenure::Value<Slots>;
  using Mutator = BoehmMutator;

  // Follows -Xmx, -Xms, AlwaysPreTouch, UseTransparentHugePages and ParallelGCThreads.
  static Result<std::unique_ptr<BoehmHeap>> Create(const Options& options);

  Result<Layout> RegisterLayout(const Shape& shape) {
    return Layout(next_layout_++, Geometry(shape, Slots::kFormat));
  }
  // Each collection is a full one, and a pause for as long as it holds the allocation lock.
  // Sweeping is lazy, and not counted.
  static Stats stats();
  static void AddListener(Listener listener);

 private:
  LayoutId next_layout_ = kFirstLayoutId;
};

// Must be on its thread's stack, where the collector finds its free lists.
class BoehmMutator {
 public:
  using Value = BoehmHeap::Value;

  explicit BoehmMutator(BoehmHeap& heap);
  ~BoehmMutator();
  BoehmMutator(const BoehmMutator&) = delete;
  BoehmMutator& operator=(const BoehmMutator&) = delete;

  [[gnu::always_inline]] Value Allocate(const Layout& layout) {
    return Wrap(Zeroed(layout, layout.empty_size - header::kBytes));
  }
  [[gnu::always_inline]] Value Allocate(const Layout& layout, size_t length) {
    auto* words =
        static_cast<uint64_t*>(Zeroed(layout, layout.tail_offset() + length * layout.stride));
    if (words == nullptr) return {};
    words[0] = length;
    return Wrap(words + 1);
  }

  static Value Load(Value object, size_t slot) { return Value::FromWord(Words(object)[slot]); }
  static void Store(Value object, size_t slot, Value value) { Words(object)[slot] = value.word(); }
  static void Copy(Value from, size_t from_slot, Value to, size_t to_slot, size_t count) {
    std::memmove(Words(to) + to_slot, Words(from) + from_slot, count * sizeof(uint64_t));
  }
  static std::byte* Payload(Value object, size_t offset) {
    return reinterpret_cast<std::byte*>(Words(object)) + (offset - header::kBytes);
  }
  static size_t Length(Value array) { return Words(array)[-1]; }

  // A disappearing link. It is read without the allocation lock, which is sound while the reader
  // is the only thread that allocates.
  static Value NewReference(const Layout& layout, Value referent);
  static Value Referent(Value reference) { return Load(reference, 0); }

  static Handle NewHandle(Value value);
  static Value Get(Handle handle) { return Value::FromWord(*handle.cell); }
  static void Release(Handle handle);
  static void Collect(Collection collection);

  static void PushLocal(LocalLink& /*link*/) {}
  static void PopLocal(LocalLink& /*link*/) {}
  static void Poll() {}
  static void Leave() {}
  static void Enter() {}

 private:
  static constexpr size_t kGranule = 16;
  static constexpr size_t kLargestListed = 256;

  static Value Wrap(void* object) { return Value::FromWord(reinterpret_cast<uint64_t>(object)); }
  static uint64_t* Words(Value object) {
    return reinterpret_cast<uint64_t*>(object.word());  // NOLINT(performance-no-int-to-ptr)
  }

  // Small scanned objects come from this thread's lists with no call. The collector would not
  // follow a list through objects that it does not scan, so those come from its own thread-local
  // lists.
  [[gnu::always_inline]] void* Zeroed(const Layout& layout, size_t bytes) {
    if (layout.end_slot == 0 && layout.element_slots == 0) return AllocateUnscanned(bytes);
    if (bytes > kLargestListed) return AllocateScanned(bytes);
    const size_t granules = (bytes + kGranule - 1) / kGranule;
    void* object = free_lists_[granules];
    if (object == nullptr) [[unlikely]] {
      object = AllocateList(granules * kGranule);
      if (object == nullptr) return nullptr;
    }
    std::memcpy(static_cast<void*>(&free_lists_[granules]), object, sizeof(void*));
    std::memset(object, 0, sizeof(void*));
    return object;
  }
  static void* AllocateUnscanned(size_t bytes);
  static void* AllocateScanned(size_t bytes);
  static void* AllocateList(size_t bytes);

  std::array<void*, kLargestListed / kGranule + 1> free_lists_ = {};
  bool registered_thread_ = false;
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_BOEHM_HEAP_H_
