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

#include <cstdint>
#include <optional>

#include "tenure/fast/g1/state.h"
#include "tenure/fast/plan/plan.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

class MarkingCycle {
 public:
  MarkingCycle(Plan& plan, G1State& g1)
      : plan_(plan), parts_(plan.parts()), g1_(g1), task_(parts_.world) {}

  std::optional<Error> StartThread();
  bool running() const { return g1_.phase() != CyclePhase::kIdle; }

  bool held() const { return task_.held(); }

  // In pauses. Announce follows the end of the pause that called Start.
  void Start();
  void Announce();
  void BeforeEvacuation();
  void Abort();

  // For mutators; all are safepoints. `start` runs a Concurrent Start pause, or another pause.
  void RunTo(MutatorState& self, CyclePoint point, const std::function<void()>& start);
  void StepHeld(MutatorState& self, uint64_t units);
  void Release() { task_.SetHeld(false); }
  // Runs the current cycle to its end, even if it is held.
  void Finish(MutatorState& self);
  // Without a background thread: does the share of the work that allocating `bytes` calls for.
  void KeepPace(MutatorState& self, uint64_t bytes);

 private:
  // Works on the current phase, and moves to the next if it is done. The caller has the turn.
  void Step(MutatorState* self, Budget& budget);
  void RunUntil(MutatorState& self, CyclePhase target);
  void StepWithin(MutatorState& self, uint64_t units, bool may_pause);
  void Remark();
  void ReclaimEmptyRegions();
  void Cleanup();

  void Enter(CyclePhase phase) { g1_.cycle_phase.Store(phase, kRelaxed); }
  void Report(ConcurrentPhase phase, ConcurrentRecord::Edge edge);
  void BeginLogged(ConcurrentPhase phase, Event event);
  void EndLogged(ConcurrentRecord::Edge edge = ConcurrentRecord::Edge::kEnd);

  Plan& plan_;
  Parts& parts_;
  G1State& g1_;
  uint64_t id_ = 0;
  Duration start_ = {};
  std::optional<ConcurrentPhase> logged_phase_;
  Duration logged_phase_start_ = {};

  // For pacing.
  uint64_t expected_units_ = 0;
  uint64_t spent_units_ = 0;
  uint64_t runway_bytes_ = 1;

  ConcurrentTask task_;  // Last, so that its thread ends first.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_MARKING_CYCLE_H_
