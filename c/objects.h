// What the C interface's opaque types are.

#ifndef TENURE_C_OBJECTS_H_
#define TENURE_C_OBJECTS_H_

#include <deque>
#include <memory>
#include <mutex>

#include "tenure/c/tenure.h"
#include "tenure/fast/heap/mutator_core.h"

namespace tenure::c::inline TENURE_BUILD {

using Word = tenure_value;

// The operations that depend on the slot format or the barriers, which C chooses at run time.
class AnyMutator {
 public:
  virtual ~AnyMutator() = default;

  static AnyMutator& Of(tenure_mutator* mutator) {
    return *static_cast<AnyMutator*>(reinterpret_cast<fast::MutatorState*>(mutator)->binding);
  }
  virtual tenure_mutator* ForC() = 0;
  // The rest of the operations.
  virtual fast::MutatorCore& core() = 0;

  virtual Word Allocate(const Layout& layout, size_t length) = 0;
  virtual Word TryAllocate(const Layout& layout, size_t length) = 0;
  virtual Word Clone(Word object) = 0;
  virtual Word Load(Word object, size_t slot) = 0;
  virtual void Store(Word object, size_t slot, Word value) = 0;
  virtual Word Exchange(Word object, size_t slot, Word value) = 0;
  virtual Word CompareExchange(Word object, size_t slot, Word expected, Word desired) = 0;
  virtual void Copy(Word from, size_t from_slot, Word to, size_t to_slot, size_t count) = 0;
  virtual void Fill(Word object, size_t slot, size_t count, Word value) = 0;
  virtual std::byte* Payload(Word object, size_t offset) = 0;
  virtual size_t Length(Word object) = 0;
  virtual LayoutId LayoutOf(Word object) = 0;
  virtual Word Get(Handle handle) = 0;
  virtual Word Get(WeakHandle handle) = 0;
  virtual Word Get(Pin pin) = 0;
  virtual void Set(Handle handle, Word value) = 0;
  virtual Pin NewPin(Word object) = 0;
  virtual void KeepAlive(Word value) = 0;
  virtual Word NewReference(const Layout& layout, Word referent, QueueId queue) = 0;
  virtual Word NewEphemeron(const Layout& layout, Word key, Word value, QueueId queue) = 0;
  virtual Word Referent(Word reference) = 0;
  virtual Word EphemeronValue(Word ephemeron) = 0;
  virtual bool IsCleared(Word reference) = 0;
  virtual uint32_t IdentityHash(Word object) = 0;
  virtual uint32_t RuntimeBits(Word object) = 0;
  virtual void SetRuntimeBits(Word object, uint32_t bits) = 0;
  virtual Handle NewHandle(Word value) = 0;
  virtual WeakHandle NewWeakHandle(Word value) = 0;
  virtual bool RegisterFinalizer(Word object) = 0;
  virtual Word TakeCleared(QueueId queue) = 0;
  virtual Word TakeFinalizable() = 0;
  virtual void SampleAllocations(uint64_t mean_bytes,
                                 std::function<void(Word, uint64_t)> sample) = 0;
  virtual void ForEachLiveObject(const std::function<void(Word)>& visit) = 0;
  virtual void LogOverwritten(Word word) = 0;
  virtual Word Heal(uint64_t slot, Word word) = 0;
};

struct OwnedLayout : tenure_layout {
  Layout layout;
};

class AnyHeap final : public fast::HeapCore {
 public:
  static Result<std::unique_ptr<AnyHeap>> Create(Options options, uint32_t format);
  static AnyHeap& Of(tenure_heap* heap) { return *reinterpret_cast<AnyHeap*>(heap); }

  std::unique_ptr<AnyMutator> Attach() { return attach_(*this); }
  const tenure_layout* Keep(const Layout& layout);

  using HeapCore::AddRootReporter;
  using HeapCore::AddWeakSweeper;
  using HeapCore::RegisterHookedLayout;

 private:
  std::unique_ptr<AnyMutator> (*attach_)(AnyHeap&) = nullptr;
  std::mutex mutex_;
  std::deque<OwnedLayout> layouts_;
};

}  // namespace tenure::c::inline TENURE_BUILD

#endif  // TENURE_C_OBJECTS_H_
