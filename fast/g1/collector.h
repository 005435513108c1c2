#ifndef TENURE_FAST_G1_COLLECTOR_H_
#define TENURE_FAST_G1_COLLECTOR_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "tenure/fast/g1/collections.h"
#include "tenure/fast/g1/marking_cycle.h"
#include "tenure/fast/g1/parts.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

// Decides which pauses a mutator's allocation or request leads to. Its operations are safepoints.
class G1Collector {
 public:
  static Result<std::unique_ptr<G1Collector>> Create(const Options& options, SlotFormat format);

  Parts& parts() { return parts_; }
  MarkingCycle& cycle() { return cycle_; }

  // Memory for an object that the TLAB has no room for; none if it is refused. No safepoint may
  // come before the object has its header.
  Allocator::Block Allocate(MutatorState& self, uint64_t size);
  // Starts or does the concurrent work that the mutator's last `bytes` call for.
  void KeepPace(MutatorState& self, uint64_t bytes);

  void Collect(MutatorState& self, Collection collection);
  void RunCycleTo(MutatorState& self, CyclePoint point);
  void StepRefinement(MutatorState& self, uint64_t cards);

 private:
  G1Collector(std::unique_ptr<Space> space, std::unique_ptr<Log> log);

  Allocator::Block TryAllocate(MutatorState& self, uint64_t size, bool after_pause);
  // Nothing if the running cycle should be finished first.
  std::optional<Allocator::Block> CollectAndAllocate(MutatorState& self, uint64_t size,
                                                     bool may_stall);
  std::optional<Error> StartRefiner();
  bool IsRefinementDue();

  Parts parts_;
  MarkingCycle cycle_{parts_};
  Collections collections_{parts_, cycle_};
  Atomic<uint64_t> refined_at_eden_;
  Atomic<bool> round_wanted_;
  ConcurrentTask refinement_{parts_.world};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_COLLECTOR_H_
