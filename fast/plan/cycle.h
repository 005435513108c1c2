// What concurrent cycles share: SATB marking at the start, clearing the bitmap at the end, and
// running in steps, on a background thread or on a mutator that takes a turn.

#ifndef TENURE_FAST_PLAN_CYCLE_H_
#define TENURE_FAST_PLAN_CYCLE_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "tenure/fast/mark/rebuilder.h"
#include "tenure/fast/plan/parts.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

// Where a cycle is, in order. It can be held at those that CyclePoint names.
enum class CyclePhase : uint8_t {
  kStarted,
  kScanningRootRegions,  // G1.
  kMarking,
  kTraced,
  kRemarked,
  kRebuilding,  // G1.
  kRebuilt,     // G1.
  kSelected,    // Z.
  kRelocating,  // Z.
  kScrubbing,   // Z.
  kScrubbed,    // Z.
  kClearingBitmap,
  kIdle,
};

class Cycle {
 public:
  // One step's means. `self` is null on the background thread.
  struct Shift {
    MutatorState* self;
    Gang& gang;
    uint32_t workers;
    Budget& budget;
  };

  // `work` works on any phase but kMarking and the last two, and enters the next if it is done.
  // `rebuilt` is where CyclePoint::kRebuilt holds. It must be the last member of its owner, so that
  // its thread ends first.
  Cycle(Parts& parts, CyclePhase rebuilt, std::function<void(const Shift&)> work);
  std::optional<Error> StartThread();

  CyclePhase phase() const { return phase_.Load(kRelaxed); }
  bool running() const { return phase() != CyclePhase::kIdle; }
  bool held() const { return task_.held(); }

  // For mutators; all are safepoints. `start` runs the pause that starts a cycle, or another pause.
  void RunTo(MutatorState& self, CyclePoint point, const std::function<void()>& start);
  void StepHeld(MutatorState& self, uint64_t units);
  void Release() { task_.SetHeld(false); }
  // These run the current cycle, or phase, to its end, even if it is held.
  void Finish(MutatorState& self);
  void FinishPhase(MutatorState& self);
  // Does about this much of the work, unless it is held.
  void Assist(MutatorState& self, uint64_t units, bool may_pause);
  // Without a background thread: does the share of the work that allocating `bytes` calls for.
  void KeepPace(MutatorState& self, uint64_t bytes);

  // The rest are for pauses and for `work`.

  // Takes the tenured regions as the snapshot, and marks from the roots. Mutators that do the work
  // themselves spread it over `runway_bytes` of allocation. Announce follows the end of the pause.
  void Start(bool clear_soft, uint64_t runway_bytes);
  void Announce(uint64_t id);
  // Drains the mutators' logs. True if marking is over, and false if it needs more than `units`.
  bool FinishMarking(uint64_t units, PauseRecord& pause);
  // Sets each region's dead bytes, and gives the live ones of all.
  uint64_t TakeCensus();
  void FreeDeadRegions();
  void BeginClearing();
  void Abort();

  uint64_t id() const { return id_; }
  Duration age() const { return parts_.space.clock().Now() - start_; }
  uint64_t spent_units() const { return spent_units_.Load(kRelaxed); }
  Rebuilder& rebuilder() { return rebuilder_; }
  void Enter(CyclePhase phase) { phase_.Store(phase, kRelaxed); }
  void BeginLogged(ConcurrentPhase phase);
  void EndLogged(ConcurrentRecord::Edge edge = ConcurrentRecord::Edge::kEnd);

 private:
  CyclePhase PhaseAt(CyclePoint point) const;
  // The caller has the turn.
  void Step(MutatorState* self, Budget& budget);
  void RunUntil(MutatorState& self, CyclePhase target);
  void StepWithin(MutatorState& self, uint64_t units, bool may_pause);
  void End(ConcurrentRecord::Edge edge);
  void Report(ConcurrentPhase phase, ConcurrentRecord::Edge edge);

  Parts& parts_;
  const CyclePhase rebuilt_;
  const std::function<void(const Shift&)> work_;
  Gang gang_;
  Rebuilder rebuilder_{parts_.space};
  Atomic<CyclePhase> phase_{CyclePhase::kIdle};

  uint64_t ephemeron_rounds_ = 0;
  uint64_t id_ = 0;
  Duration start_ = {};
  std::optional<ConcurrentPhase> logged_phase_;
  Duration logged_phase_start_ = {};

  // For pacing.
  uint64_t expected_units_ = 0;
  Atomic<uint64_t> spent_units_;
  uint64_t runway_bytes_ = 1;

  ConcurrentTask task_{parts_.world};  // Last, so that its thread ends first.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_CYCLE_H_
