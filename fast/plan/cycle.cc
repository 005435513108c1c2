#include "tenure/fast/plan/cycle.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

using Edge = ConcurrentRecord::Edge;

Cycle::Cycle(Parts& parts, CyclePhase rebuilt, std::function<void(const Shift&)> work)
    : parts_(parts),
      rebuilt_(rebuilt),
      work_(std::move(work)),
      gang_(parts.starter, "tenure-marker", parts.options.concurrent_threads,
            !parts.options.dynamic_threads) {}

std::optional<Error> Cycle::StartThread() {
  const auto step = [this](Budget& budget) {
    Step(nullptr, budget);
    return running();
  };
  return task_.StartThread(parts_.starter, "tenure-cycle", step,
                           [this] { parts_.monitor.Deliver(); });
}

CyclePhase Cycle::PhaseAt(CyclePoint point) const {
  const std::array phases = {CyclePhase::kStarted, CyclePhase::kTraced, CyclePhase::kRemarked,
                             rebuilt_, CyclePhase::kIdle};
  return phases.at(static_cast<size_t>(point));
}

void Cycle::Start(bool clear_soft, uint64_t runway_bytes) {
  for (Region& region : parts_.space.regions()) {
    if (region.IsTenured()) region.top_at_mark_start = region.top;
  }
  parts_.immovables.Reset(/*holes_open=*/false);
  parts_.marker.Start(parts_.roots.Gather(), clear_soft);
  parts_.world.SetMarking(true);
  Enter(CyclePhase::kStarted);

  // The last cycle is the best guess at this one's work.
  expected_units_ = spent_units() != 0 ? spent_units() : parts_.space.usage().used() / 64;
  spent_units_.Store(0, kRelaxed);
  ephemeron_rounds_ = 0;
  runway_bytes_ = runway_bytes;
}

void Cycle::Announce(uint64_t id) {
  id_ = id;
  start_ = parts_.space.clock().Now();
  Report(ConcurrentPhase::kCycle, Edge::kBegin);
  task_.Wake();
}

bool Cycle::FinishMarking(uint64_t units, PauseRecord& pause) {
  constexpr uint64_t kNanosecondsPerEntry = 200;
  uint64_t entries = 0;
  for (MutatorState* mutator : parts_.world.mutators()) parts_.satb.Flush(mutator->satb_buffer);
  for (const SatbQueue::Buffer& buffer : parts_.satb.buffers()) entries += buffer.size();
  Budget budget(units);
  Gang& gang = parts_.pause_gang;
  pause.workers = budget.limited() ? 1 : gang.WorkersFor(entries * kNanosecondsPerEntry);
  const bool finished = parts_.marker.Run(Marker::Goal::kEverything, gang, pause.workers, budget);
  parts_.world.SetMarking(!finished);
  return finished;
}

uint64_t Cycle::TakeCensus() {
  Space& space = parts_.space;
  uint64_t live_bytes = 0;
  for (Region& region : space.regions()) {
    if (!region.IsTenured()) continue;
    const auto [marked, referring_cards] = parts_.marker.CensusOf(region);
    region.referring_cards = referring_cards;
    const uint64_t in_snapshot = region.top_at_mark_start - region.bottom;
    if (region.StartsHumongous() && in_snapshot != 0 && marked == 0) {
      for (Region& part : space.HumongousRegions(region)) part.dead_bytes = part.used();
    } else if (region.humongous_object == 0 && in_snapshot != 0) {
      region.dead_bytes = in_snapshot - marked;
    }
    live_bytes += region.used() - region.dead_bytes;
  }
  return live_bytes;
}

void Cycle::FreeDeadRegions() {
  parts_.immovables.Reset(/*holes_open=*/false);
  for (Region& region : parts_.space.regions()) {
    if (!region.IsDead()) continue;
    parts_.space.Free(region);
    parts_.space.events().Add(Event::kEmptyRegionFreed);
  }
}

void Cycle::BeginClearing() {
  rebuilder_.StartClearing();
  Enter(CyclePhase::kClearingBitmap);
  parts_.space.events().Add(Event::kClearBitmap);
}

void Cycle::Abort() {
  if (!running()) return;
  for (MutatorState* mutator : parts_.world.mutators()) mutator->satb_buffer.clear();
  parts_.world.SetMarking(false);
  parts_.marker.Reset();
  rebuilder_.Abort();
  parts_.space.events().Add(Event::kCycleAborted);
  End(Edge::kAbort);
}

void Cycle::End(Edge edge) {
  EndLogged(edge);
  Report(ConcurrentPhase::kCycle, edge);
  parts_.immovables.Reset(/*holes_open=*/true);
  Enter(CyclePhase::kIdle);
  task_.SetHeld(false);
}

void Cycle::Step(MutatorState* self, Budget& budget) {
  // A mutator that waits for the cycle has the pause's workers, which are idle while it is in the
  // heap.
  Gang& gang = self != nullptr ? parts_.pause_gang : gang_;
  constexpr uint64_t kUnitsWorthSharing = 16'384;
  const uint32_t workers = budget.left() < kUnitsWorthSharing
                               ? 1
                               : gang.WorkersFor(parts_.space.pools().Get(Pool::kOld));
  budget.AlsoCountIn(spent_units_);
  if (phase() == CyclePhase::kMarking) {
    // A round goes over every waiting ephemeron, so a long chain of them is left to the pause.
    constexpr uint64_t kMostEphemeronRounds = 8;
    if (parts_.marker.Run(Marker::Goal::kEverything, gang, workers, budget) &&
        (++ephemeron_rounds_ > kMostEphemeronRounds || !parts_.marker.WakeEphemerons())) {
      Enter(CyclePhase::kTraced);
    }
  } else if (phase() == CyclePhase::kClearingBitmap) {
    if (rebuilder_.Run(gang, workers, budget)) End(Edge::kEnd);
  } else if (running()) {
    work_({self, gang, workers, budget});
  }
}

// Stops early if the cycle ends.
void Cycle::RunUntil(MutatorState& self, CyclePhase target) {
  const uint64_t id = id_;
  while (id_ == id && phase() < target) {
    Budget budget(Budget::kUnlimited, parts_.world);
    Step(&self, budget);
    if (budget.Exhausted()) parts_.world.Yield(&self);
  }
}

void Cycle::RunTo(MutatorState& self, CyclePoint point, const std::function<void()>& start) {
  const ConcurrentTask::Turn turn(task_, self);
  const CyclePhase target = PhaseAt(point);
  do {
    if (running() && phase() > target) RunUntil(self, CyclePhase::kIdle);
    while (!running()) start();
    RunUntil(self, target);
  } while (target != CyclePhase::kIdle && phase() != target);
  task_.SetHeld(target != CyclePhase::kIdle);
}

void Cycle::Finish(MutatorState& self) {
  const ConcurrentTask::Turn turn(task_, self);
  RunUntil(self, CyclePhase::kIdle);
}

void Cycle::FinishPhase(MutatorState& self) {
  const ConcurrentTask::Turn turn(task_, self);
  if (running()) RunUntil(self, static_cast<CyclePhase>(static_cast<int>(phase()) + 1));
}

void Cycle::StepWithin(MutatorState& self, uint64_t units, bool may_pause) {
  const auto before_pause = [&] {
    return phase() == CyclePhase::kTraced || phase() == CyclePhase::kRebuilt ||
           phase() == CyclePhase::kSelected;
  };
  while (units > 0 && running() && (may_pause || !before_pause())) {
    Budget budget(units, parts_.world);
    Step(&self, budget);
    units = budget.left();
    if (units > 0 && budget.Exhausted()) parts_.world.Yield(&self);
  }
}

void Cycle::StepHeld(MutatorState& self, uint64_t units) {
  const ConcurrentTask::Turn turn(task_, self);
  StepWithin(self, units, /*may_pause=*/false);
  task_.SetHeld(running());
}

void Cycle::Assist(MutatorState& self, uint64_t units, bool may_pause) {
  if (!running() || task_.held()) return;
  const ConcurrentTask::Turn turn(task_, self);
  if (!task_.held()) StepWithin(self, units, may_pause);
}

// Aims to finish within the runway, and speeds up when the work proves to be more than expected.
void Cycle::KeepPace(MutatorState& self, uint64_t bytes) {
  const double share = static_cast<double>(bytes) / static_cast<double>(runway_bytes_);
  const auto total = static_cast<double>(std::max(expected_units_, 2 * spent_units()));
  Assist(self, 1 + static_cast<uint64_t>(std::min(share, 1.0) * total), /*may_pause=*/true);
}

void Cycle::Report(ConcurrentPhase phase, Edge edge) {
  const Duration now = parts_.space.clock().Now();
  const Duration start = phase == ConcurrentPhase::kCycle ? start_ : logged_phase_start_;
  parts_.monitor.Post(
      ConcurrentRecord{id_, phase, edge, now, now - start, parts_.space.usage().used()});
}

void Cycle::BeginLogged(ConcurrentPhase phase) {
  EndLogged();
  logged_phase_ = phase;
  logged_phase_start_ = parts_.space.clock().Now();
  Report(phase, Edge::kBegin);
}

void Cycle::EndLogged(Edge edge) {
  if (logged_phase_) Report(*logged_phase_, edge);
  logged_phase_.reset();
}

}  // namespace tenure::fast::inline TENURE_BUILD
