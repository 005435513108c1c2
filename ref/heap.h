// The reference collector: mark and sweep on one thread, written to be obviously right. It moves
// nothing, and always checks for misuse. spec/collector.h documents the operations.
//
// Threads take turns: one is in the heap at a time, and hands on at its safepoints. A thread that
// waits for another must therefore poll or be Blocking, as it must under any collector.
//
// -Xmx bounds the sum of the objects' sizes. The process needs a few times that for small objects.
//
// This file only adds types. To read the collector, start at marking.h and collect.h.

#ifndef TENURE_REF_HEAP_H_
#define TENURE_REF_HEAP_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tenure/ref/word_heap.h"
#include "tenure/ref/word_mutator.h"
#include "tenure/spec/collector.h"

namespace tenure {

template <class SlotsType = Narrow<>>
class RefHeap {
 public:
  using Slots = SlotsType;
  using Value = tenure::Value<Slots>;
  class Mutator;

  static Result<std::unique_ptr<RefHeap>> Create(const Options& options) {
    Result<Options> resolved = options.Resolve(Slots::kFormat);
    if (!resolved.ok()) return resolved.error();
    return std::unique_ptr<RefHeap>(new RefHeap(std::move(resolved).value()));
  }

  Result<Layout> RegisterLayout(const Shape& shape) { return heap_.objects().Register(shape); }
  Result<Layout> RegisterLayout(const Shape& shape, NativeHooks<Slots> hooks) {
    ref::WordHooks untyped = {.bytes = 0, .destroy = std::move(hooks.destroy), .trace = nullptr};
    if (hooks.trace) {
      untyped.trace = [trace = std::move(hooks.trace)](auto bytes, ref::Reported& held) {
        Gatherer gatherer(held);
        trace(bytes, gatherer);
      };
    }
    return heap_.objects().Register(shape, std::move(untyped));
  }
  void RemoveExternalBytes(uint64_t bytes) { heap_.monitor().RemoveExternalBytes(bytes); }
  QueueId NewQueue() { return heap_.roots().NewQueue(); }

  RootSourceId AddRootSource(RootSource<Slots> source) {
    return heap_.roots().AddSource([source = std::move(source)](ref::Reported& roots) {
      Gatherer gatherer(roots);
      source(gatherer);
    });
  }
  RootSourceId AddWeakSource(WeakSource<Slots> source) {
    return heap_.roots().AddWeakSource([source = std::move(source)](const auto& whereabouts) {
      source([&](Value value) { return Typed(whereabouts(value.word())); });
    });
  }
  void RemoveRootSource(RootSourceId id) { heap_.roots().RemoveSource(id); }

  const Options& options() const { return heap_.options(); }
  Stats stats() const { return heap_.monitor().stats(); }
  void AddListener(Listener listener) { heap_.monitor().AddListener(std::move(listener)); }
  void SetUsageThreshold(Pool pool, uint64_t bytes) { heap_.monitor().SetThreshold(pool, bytes); }
  void SetPauseObserver(PauseObserver observer) { heap_.SetPauseObserver(std::move(observer)); }

 private:
  class Gatherer final : public RootVisitor<Slots> {
   public:
    explicit Gatherer(ref::Reported& roots) : roots_(roots) {}

    void Visit(Value& root) override { roots_.words.push_back(root.word()); }
    void VisitPinned(Value value) override { roots_.words.push_back(value.word()); }
    void VisitAmbiguous(std::span<const std::byte> range) override {
      roots_.ambiguous.push_back(range);
    }

   private:
    ref::Reported& roots_;
  };

  static Value Typed(ref::Word word) {
    return Value::FromWord(static_cast<typename Value::Word>(word));
  }

  explicit RefHeap(Options resolved) : heap_(std::move(resolved), Slots::kFormat) {}

  ref::WordHeap heap_;
};

template <class SlotsType>
class RefHeap<SlotsType>::Mutator : public ref::WordMutator {
  using Words = ref::WordMutator;

 public:
  using Value = RefHeap::Value;

  explicit Mutator(RefHeap& heap) : Words(heap.heap_) {}

  Value Allocate(const Layout& layout, size_t length = 0) {
    return Typed(Words::Allocate(layout, length));
  }
  Value TryAllocate(const Layout& layout, size_t length = 0) {
    return Typed(Words::TryAllocate(layout, length));
  }
  void ForEachLiveObject(const std::function<void(Value)>& visit) {
    Words::ForEachLiveObject([&](ref::Word object) { visit(Typed(object)); });
  }
  void KeepAlive(Value value) { Words::KeepAlive(value.word()); }
  Value Clone(Value object) { return Typed(Words::Clone(object.word())); }
  void SampleAllocations(size_t mean_bytes, AllocationSampler<Value> sampler) {
    const size_t mean = sampler ? mean_bytes : 0;
    Words::SampleAllocations(mean, [sampler = std::move(sampler)](ref::Word object, uint64_t size) {
      sampler(Typed(object), size);
    });
  }

  Value Load(Value object, size_t slot) { return Typed(Words::Load(object.word(), slot)); }
  void Store(Value object, size_t slot, Value value) { Exchange(object, slot, value); }
  Value Exchange(Value object, size_t slot, Value value) {
    return Typed(Words::Exchange(object.word(), slot, value.word()));
  }
  Value CompareExchange(Value object, size_t slot, Value expected, Value desired) {
    return Typed(Words::CompareExchange(object.word(), slot, expected.word(), desired.word()));
  }
  void Copy(Value from, size_t from_slot, Value to, size_t to_slot, size_t count) {
    Words::Copy(from.word(), from_slot, to.word(), to_slot, count);
  }
  void Fill(Value object, size_t slot, size_t count, Value value) {
    Words::Fill(object.word(), slot, count, value.word());
  }

  std::byte* Payload(Value object, size_t offset) { return Words::Payload(object.word(), offset); }
  size_t Length(Value object) { return Words::Length(object.word()); }
  LayoutId LayoutOf(Value object) { return Words::LayoutOf(object.word()); }
  uint32_t IdentityHash(Value object) { return Words::IdentityHash(object.word()); }
  uint32_t RuntimeBits(Value object) { return Words::RuntimeBits(object.word()); }
  void SetRuntimeBits(Value object, uint32_t bits) { Words::SetRuntimeBits(object.word(), bits); }

  Handle NewHandle(Value value) { return Words::NewHandle(value.word()); }
  WeakHandle NewWeakHandle(Value value) { return Words::NewWeakHandle(value.word()); }
  Pin NewPin(Value object) { return Words::NewPin(object.word()); }
  template <class Tag>
  Value Get(BasicHandle<Tag> handle) {
    return Typed(Words::Get(handle.cell));
  }
  void Set(Handle handle, Value value) { Words::Set(handle.cell, value.word()); }
  void Release(Handle handle) { ReleaseStrong(handle.cell); }
  void Release(Pin pin) { ReleaseStrong(pin.cell); }
  void Release(WeakHandle handle) { ReleaseWeak(handle.cell); }

  Value NewReference(const Layout& layout, Value referent, QueueId queue = QueueId::kNone) {
    return Typed(Words::NewReference(layout, referent.word(), queue));
  }
  Value NewEphemeron(const Layout& layout, Value key, Value value, QueueId queue = QueueId::kNone) {
    return Typed(Words::NewEphemeron(layout, key.word(), value.word(), queue));
  }
  Value Referent(Value object) { return Typed(Words::Referent(object.word())); }
  Value EphemeronValue(Value object) { return Typed(Words::EphemeronValue(object.word())); }
  bool IsCleared(Value object) { return Words::IsCleared(object.word()); }
  Value TakeCleared(QueueId queue) { return Typed(Words::TakeCleared(queue)); }
  bool RegisterFinalizer(Value object) { return Words::RegisterFinalizer(object.word()); }
  Value TakeFinalizable() { return Typed(Words::TakeFinalizable()); }
};

static_assert(Collector<RefHeap<>>);

}  // namespace tenure

#endif  // TENURE_REF_HEAP_H_
