// The concurrent cycle, which finds the garbage in old regions.
//
//   1. Concurrent Start, at the end of a young pause: set TAMS, mark from the roots, turn on the
//      pre-barrier. What is reachable now is the snapshot.
//   2. Scan the root regions, before the next young pause moves them.
//   3. Mark.
//   4. Remark (a pause): drain the SATB buffers, process references, free the empty regions and
//      choose candidates (proof: RemarkMarksAllLive).
//   5. Rebuild the candidates' remembered sets, and scrub dead objects.
//   6. Cleanup (a pause): put the candidates in order.
//   7. Clear the bitmap.
//
// Young pauses go on throughout, and a full collection aborts it. No old region is evacuated until
// it is over, so nothing that the marker holds can move.

#ifndef TENURE_FAST_G1_MARKING_CYCLE_H_
#define TENURE_FAST_G1_MARKING_CYCLE_H_

#include "tenure/fast/g1/candidates.h"
#include "tenure/fast/g1/policy.h"
#include "tenure/fast/plan/cycle.h"
#include "tenure/fast/plan/plan.h"

namespace tenure::fast::inline TENURE_BUILD {

class MarkingCycle {
 public:
  MarkingCycle(Plan& plan, Policy& policy, Candidates& candidates)
      : plan_(plan), parts_(plan.parts()), policy_(policy), candidates_(candidates) {}

  Cycle& cycle() { return cycle_; }

  // In pauses.
  void Start();
  void BeforeEvacuation();

 private:
  void Work(const Cycle::Shift& shift);
  void Begin(CyclePhase phase, ConcurrentPhase logged, Event event);
  void Remark();
  void Cleanup();

  Plan& plan_;
  Parts& parts_;
  Policy& policy_;
  Candidates& candidates_;
  Cycle cycle_{parts_, CyclePhase::kRebuilt, [this](const Cycle::Shift& shift) { Work(shift); }};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_MARKING_CYCLE_H_
