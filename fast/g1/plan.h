#ifndef TENURE_FAST_G1_PLAN_H_
#define TENURE_FAST_G1_PLAN_H_

#include <cstdint>
#include <optional>

#include "tenure/fast/g1/marking_cycle.h"
#include "tenure/fast/plan/plan.h"

namespace tenure::fast::inline TENURE_BUILD {

class G1Plan final : public Plan {
 public:
  explicit G1Plan(Parts::Foundation foundation);
  std::optional<Error> StartThreads();

  Allocator::Block Allocate(MutatorState& self, const Request& request) override;
  void KeepPace(MutatorState& self, uint64_t bytes) override;
  void Collect(MutatorState& self, Collection collection, Cause cause) override;
  void RunCycleTo(MutatorState& self, CyclePoint point, Cause cause) override;
  void StepCycle(MutatorState& self, uint64_t objects) override { cycle_.StepHeld(self, objects); }
  void ReleaseCycle() override { cycle_.Release(); }
  void StepRefinement(MutatorState& self, uint64_t cards) override;

  void Replan() override;
  HeapView view() override;

 private:
  enum class Intent : uint8_t {
    kWhatIsDue,  // Mixed if candidates are waiting; may start a cycle.
    kYoungOnly,  // May start a cycle.
    kStartCycle,
  };

  // Nothing if the running cycle should be finished first.
  std::optional<Allocator::Block> CollectAndAllocate(MutatorState& self, const Request& request,
                                                     bool may_stall);
  bool has_candidates() const { return !cycle_.running() && !candidates_.empty(); }
  PauseKind ChooseKind(Intent intent);
  // `pending_bytes` is the size of the humongous object that is waiting, if one is.
  PauseKind Evacuate(Intent intent, Cause cause, uint64_t pending_bytes = 0);
  void CollectFully(Cause cause) override;
  bool IsRefinementDue();

  Policy policy_{parts_.options};
  Candidates candidates_{parts_.space, policy_};
  Policy::Allowance allowance_;
  bool mixed_prepared_ = false;
  Atomic<uint64_t> refined_at_eden_;
  Atomic<bool> round_wanted_;
  // Last, so that their threads end first.
  MarkingCycle marking_{*this, policy_, candidates_};
  Cycle& cycle_ = marking_.cycle();
  ConcurrentTask refinement_{parts_.world};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_PLAN_H_
