#ifndef TENURE_FAST_PLAN_PLAN_H_
#define TENURE_FAST_PLAN_PLAN_H_

#include <cstdint>
#include <functional>
#include <utility>

#include "tenure/fast/plan/parts.h"
#include "tenure/fast/verify/verifier.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

// A collector: which pauses a mutator's allocation or request leads to. No inline path calls it.
class Plan {
 public:
  using Request = Allocator::Request;

  explicit Plan(Parts::Foundation foundation) : parts_(std::move(foundation)) {}
  virtual ~Plan() = default;

  Parts& parts() { return parts_; }

  // For mutators; all are safepoints. spec/collector.h documents those that it names.

  // Memory for an object that the TLAB has no room for; none if it is refused. No safepoint may
  // come before the object has its header.
  virtual Allocator::Block Allocate(MutatorState& self, const Request& request) = 0;
  // Starts or does the concurrent work that the mutator's last `bytes` call for.
  virtual void KeepPace(MutatorState& /*self*/, uint64_t /*bytes*/) {}
  // With Cause::kStress, a young one moves every object that it can, unless a cycle is held.
  virtual void Collect(MutatorState& self, Collection collection, Cause cause) = 0;
  virtual void RunCycleTo(MutatorState& self, CyclePoint point, Cause cause) = 0;
  void ForEachLiveObject(MutatorState& self, const std::function<void(Offset)>& visit);
  virtual void StepCycle(MutatorState& /*self*/, uint64_t /*objects*/) {}
  virtual void ReleaseCycle() {}
  virtual void StepRefinement(MutatorState& /*self*/, uint64_t /*cards*/) {}

  // Not a safepoint. Takes any free region, so the next pause may have nowhere to copy to.
  Allocator::Block AllocateWithoutCollecting(MutatorState& self, const Request& request);

  // In pauses.

  // Tells the allocator what is allowed from now on.
  virtual void Replan() = 0;
  virtual HeapView view();

 protected:
  Allocator::Block TryAllocate(MutatorState& self, const Request& request, bool after_pause);
  Cause CauseOf(uint64_t size) const {
    return parts_.space.IsHumongous(size) ? Cause::kHumongousAllocation : Cause::kAllocation;
  }
  // The last two remedies, in a pause. The allocation is tried with the world still stopped, so no
  // other thread can take the space, and a refusal is final after one round.
  Allocator::Block CompactAndAllocate(MutatorState& self, const Request& request);
  // With Cause::kLastResort, clears soft references and compacts everything.
  virtual void CollectFully(Cause cause) = 0;

  Parts parts_;

 private:
  // An immovable or humongous object, or any other in a borrowed region.
  Allocator::Block AllocateTenured(MutatorState& self, const Request& request, bool ignore_limits);
  bool StartsTenured(const Request& request) const {
    return request.immovable || parts_.space.IsHumongous(request.size);
  }
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_PLAN_H_
