// The pauses that move objects. The world is stopped for each.

#ifndef TENURE_FAST_G1_COLLECTIONS_H_
#define TENURE_FAST_G1_COLLECTIONS_H_

#include <cstdint>

#include "tenure/fast/g1/marking_cycle.h"
#include "tenure/fast/g1/parts.h"
#include "tenure/fast/g1/pause.h"

namespace tenure::fast::inline TENURE_BUILD {

class Collections {
 public:
  enum class Intent : uint8_t {
    kWhatIsDue,  // Mixed if candidates are waiting; may start a cycle.
    kYoungOnly,  // May start a cycle.
    kStartCycle,
  };

  Collections(Parts& parts, MarkingCycle& cycle) : parts_(parts), cycle_(cycle) {}

  // `pending_bytes` is the size of the humongous object that is waiting, if one is.
  PauseKind Evacuate(Intent intent, Cause cause, uint64_t pending_bytes = 0);
  bool has_candidates() const { return !cycle_.running() && !parts_.candidates.empty(); }

  // The last resort clears soft references and compacts everything.
  void CollectFully(Cause cause, bool last_resort);

 private:
  PauseKind ChooseKind(Intent intent);
  EvacuationResult RunEvacuation(Pause& pause, bool mixed, Policy::Evacuation& report);

  Parts& parts_;
  MarkingCycle& cycle_;
  bool mixed_prepared_ = false;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_COLLECTIONS_H_
