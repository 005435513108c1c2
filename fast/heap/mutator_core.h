#ifndef TENURE_FAST_HEAP_MUTATOR_CORE_H_
#define TENURE_FAST_HEAP_MUTATOR_CORE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "tenure/fast/heap/heap_core.h"
#include "tenure/fast/threads/mutator_state.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

class CellTable;

// The part of a mutator that does not depend on the slot type: the slow twin of each inline
// path, and the operations that have none. Values are their words. spec/collector.h documents it.
class MutatorCore {
 public:
  MutatorCore(const MutatorCore&) = delete;
  MutatorCore& operator=(const MutatorCore&) = delete;

  void PushLocal(LocalLink& link) {
    CheckValue(link.word);
    link.previous = state_.locals;
    state_.locals = &link;
  }
  void PopLocal(LocalLink& link) {
    CheckAttached();
    if (kChecked && state_.locals != &link) Fatal(misuse::kLocalOrder);
    state_.locals = link.previous;
  }

  void Poll() {
    CheckAttached();
    if (state_.poll.Load(kRelaxed)) [[unlikely]] {
      Yield();
    }
  }
  void Leave();
  void Enter();

  void Release(Handle handle);
  void Release(WeakHandle handle);
  void Release(Pin pin);

  void Collect(Collection collection);
  void AddExternalBytes(uint64_t bytes);
  void RunCycleTo(CyclePoint point);
  void StepCycle(uint64_t objects);
  void ReleaseCycle();
  void StepRefinement(uint64_t cards);
  void InjectCopyFailure(uint64_t every);
  void Inspect(const std::function<void(const Inspector&)>& look);

 protected:
  enum class CellKind : uint8_t { kHandle, kWeakHandle, kPin, kCount };
  // A set of ObjectKinds.
  using Kinds = uint32_t;

  explicit MutatorCore(HeapCore& heap);
  ~MutatorCore();

  static constexpr Kinds KindsOf(auto... kinds) { return ((1U << static_cast<int>(kinds)) | ...); }

  MutatorState& state() { return state_; }
  const MutatorState& state() const { return state_; }

  // Null if refused. `empty_header` has a length of 0.
  uint64_t AllocateSlowly(uint64_t empty_header, uint64_t length);
  uint64_t TryAllocateSlowly(uint64_t empty_header, uint64_t length);
  // Calls copy_slots(from, to, first, count) for each run of slots that needs the barriers.
  uint64_t CloneWith(uint64_t object,
                     const std::function<void(uint64_t, uint64_t, size_t, size_t)>& copy_slots);
  TENURE_RARE_CALL void LogOverwritten(uint64_t word) {
    if (!state_.TryLog(word)) [[unlikely]] {
      LogRarely(word);
    }
  }
  TENURE_RARE_CALL uint64_t Heal(Offset slot, uint64_t word) { return HealSlowly(slot, word); }
  // By the marking that has just ended.
  bool IsUnreached(uint64_t word) const;
  void SetSampler(uint64_t interval, std::function<void(uint64_t, uint64_t)> sampler);

  void WalkLiveObjects(const std::function<void(uint64_t)>& visit);
  uint32_t HashOf(uint64_t object);
  void WriteRuntimeBits(uint64_t object, uint32_t bits);
  uint64_t* NewCell(CellKind kind, uint64_t word);
  bool AddFinalizer(uint64_t object);
  uint64_t TakeFrom(QueueId queue);
  uint64_t TakeDue();

  // The checked build's guards against misuse. Production has nothing left of them.
  void CheckAttached() const {
    if constexpr (kChecked) RequireAttached();
  }
  void CheckValue(uint64_t word) const {
    if constexpr (kChecked) RequireValue(word);
  }
  void CheckObject(uint64_t object, Kinds kinds = ~Kinds{0}) const {
    if constexpr (kChecked) RequireObject(object, kinds);
  }
  void CheckSlots(uint64_t object, size_t first, size_t count) const {
    if constexpr (kChecked) RequireSlots(object, first, count);
  }
  void CheckPayload(uint64_t object, size_t offset) const {
    if constexpr (kChecked) RequirePayload(object, offset);
  }
  void CheckTail(uint64_t object) const {
    if constexpr (kChecked) RequireTail(object);
  }
  void CheckLayout(const Layout& layout, uint64_t length, Kinds kinds) const {
    if constexpr (kChecked) RequireLayout(layout, length, kinds);
  }
  void NoteStore(Offset slot, uint64_t word) const {
    if constexpr (kChecked) AuditStore(slot, word);
  }

 private:
  enum class Mode : uint8_t { kMayCollect, kNeverCollect };

  TENURE_RARE_CALL void Yield() { YieldSlowly(); }
  TENURE_RARE_CALL void LogRarely(uint64_t word) { LogSlowly(word); }
  void YieldSlowly();
  void LogSlowly(uint64_t word);
  uint64_t HealSlowly(Offset slot, uint64_t word);
  void StressIfAsked();
  uint64_t Create(uint64_t empty_header, uint64_t length, Mode mode);
  CellTable& TableOf(CellKind kind);
  void ReleaseCell(CellKind kind, uint64_t* cell);
  Offset Obtain(uint64_t header, Mode mode);
  void Sample(uint64_t object, uint64_t size);
  void ChooseNextSample();
  // Lets the log, the listeners and the destructors hear of the pauses that this thread has run.
  void Deliver();
  uint64_t NextRandom();

  void RequireAttached() const;
  void RequireValue(uint64_t word) const;
  // Gives the header.
  uint64_t RequireObject(uint64_t object, Kinds kinds = ~Kinds{0}) const;
  void RequireSlots(uint64_t object, size_t first, size_t count) const;
  void RequirePayload(uint64_t object, size_t offset) const;
  void RequireTail(uint64_t object) const;
  void RequireLayout(const Layout& layout, uint64_t length, Kinds kinds) const;
  void AuditStore(Offset slot, uint64_t word) const;

  MutatorState state_;
  Plan& plan_;
  uint64_t random_;
  uint64_t paced_bytes_ = 0;
  uint64_t sample_interval_ = 0;
  uint64_t next_sample_at_ = 0;
  std::function<void(uint64_t, uint64_t)> sampler_;
  EnumArray<CellKind, std::vector<uint64_t*>> spare_cells_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_HEAP_MUTATOR_CORE_H_
