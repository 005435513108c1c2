#ifndef TENURE_FAST_G1_STATE_H_
#define TENURE_FAST_G1_STATE_H_

#include <cstdint>

#include "tenure/fast/g1/candidates.h"
#include "tenure/fast/g1/policy.h"
#include "tenure/fast/mark/rebuilder.h"
#include "tenure/fast/plan/parts.h"

namespace tenure::fast::inline TENURE_BUILD {

// Where the marking cycle is, in order. It can be held at those that CyclePoint names.
enum class CyclePhase : uint8_t {
  kStarted,
  kScanningRootRegions,
  kMarking,
  kTraced,
  kRemarked,
  kRebuilding,
  kRebuilt,
  kClearingBitmap,
  kIdle,
};

// What G1 has beside the parts of any collector.
struct G1State {
  explicit G1State(Parts& parts)
      : concurrent_gang(parts.starter, "tenure-marker", parts.options.concurrent_threads,
                        !parts.options.dynamic_threads),
        rebuilder(parts.space),
        policy(parts.options),
        candidates(parts.space, policy) {}

  CyclePhase phase() const { return cycle_phase.Load(kRelaxed); }

  Gang concurrent_gang;
  Rebuilder rebuilder;
  Policy policy;
  Candidates candidates;
  Atomic<CyclePhase> cycle_phase{CyclePhase::kIdle};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_STATE_H_
