// The two ways in which a pause moves objects.

#ifndef TENURE_FAST_PLAN_MOVING_H_
#define TENURE_FAST_PLAN_MOVING_H_

#include <functional>
#include <vector>

#include "tenure/fast/plan/pause.h"
#include "tenure/fast/policy/generations.h"

namespace tenure::fast::inline TENURE_BUILD {

struct Evacuated {
  EvacuationResult result;
  GenerationPolicy::Evacuation report;
};

// Evacuates the young regions, and the old ones that `prepare` gives, within `pause`.
Evacuated RunEvacuation(Parts& parts, const GenerationPolicy& policy, Pause& pause,
                        const std::function<std::vector<Region*>()>& prepare);

// For `prepare` under stress. They need no remembered sets: the cards of all the rest are dirtied.
std::vector<Region*> TakeAllMovableRegions(Parts& parts);

// A whole pause. `prepare` ends whatever the plan has under way. The last resort clears soft
// references in any case.
void RunFullCollection(Plan& plan, SizePolicy& policy, Cause cause, bool clear_soft,
                       const std::function<void()>& prepare);

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_MOVING_H_
