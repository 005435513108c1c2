#include "tenure/fast/g1/marking_cycle.h"

#include <algorithm>
#include <array>

#include "tenure/fast/plan/pause.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

using Edge = ConcurrentRecord::Edge;

CyclePhase PhaseAt(CyclePoint point) {
  static constexpr std::array kPhases = {CyclePhase::kStarted, CyclePhase::kTraced,
                                         CyclePhase::kRemarked, CyclePhase::kRebuilt,
                                         CyclePhase::kIdle};
  return kPhases.at(static_cast<size_t>(point));
}

}  // namespace

std::optional<Error> MarkingCycle::StartThread() {
  const auto step = [this](Budget& budget) {
    Step(nullptr, budget);
    return running();
  };
  return task_.StartThread(parts_.starter, "tenure-cycle", step,
                           [this] { parts_.monitor.Deliver(); });
}

void MarkingCycle::Start() {
  Space& space = parts_.space;
  g1_.candidates.Clear();
  for (Region& region : space.regions()) {
    if (region.IsTenured()) region.top_at_mark_start = region.top;
    if (region.IsYoung()) parts_.marker.AddRootRegion(region);
  }
  const Occupancy heap = parts_.occupancy();
  parts_.marker.Start(parts_.roots.Gather().cells(), g1_.policy.WantsSoftCleared(heap));
  parts_.world.SetMarking(true);
  Enter(CyclePhase::kStarted);

  // The last cycle is the best guess at this one's work.
  expected_units_ = spent_units_ != 0 ? spent_units_ : heap.used() * space.region_bytes() / 64;
  spent_units_ = 0;
  runway_bytes_ = g1_.policy.MarkingRunwayBytes(heap);
}

void MarkingCycle::Announce() {
  id_ = parts_.next_collection_id++;
  start_ = parts_.space.clock().Now();
  Report(ConcurrentPhase::kCycle, Edge::kBegin);
  task_.Wake();
}

void MarkingCycle::BeforeEvacuation() {
  if (parts_.world.marking()) parts_.space.events().Add(Event::kYoungPauseDuringMarking);
  if (!parts_.marker.has_root_regions()) return;
  Budget budget;
  Gang& gang = parts_.pause_gang;
  parts_.marker.Run(Marker::Goal::kRootRegions, gang,
                    gang.WorkersFor(parts_.space.pools().Get(Pool::kSurvivor) / 4), budget);
}

void MarkingCycle::Abort() {
  if (!running()) return;
  for (MutatorState* mutator : parts_.world.mutators()) mutator->satb_buffer.clear();
  parts_.world.SetMarking(false);
  parts_.marker.Reset();
  g1_.rebuilder.Abort();
  EndLogged(Edge::kAbort);
  Report(ConcurrentPhase::kCycle, Edge::kAbort);
  parts_.space.events().Add(Event::kCycleAborted);
  Enter(CyclePhase::kIdle);
  task_.SetHeld(false);
}

void MarkingCycle::Step(MutatorState* self, Budget& budget) {
  // A mutator that waits for the cycle has the pause's workers, which are idle while it is in the
  // heap.
  Gang& gang = self != nullptr ? parts_.pause_gang : g1_.concurrent_gang;
  const uint32_t workers =
      budget.limited() ? 1 : gang.WorkersFor(parts_.space.pools().Get(Pool::kOld));
  switch (g1_.phase()) {
    case CyclePhase::kStarted:
      BeginLogged(ConcurrentPhase::kScanRootRegions, Event::kRootRegionScan);
      Enter(CyclePhase::kScanningRootRegions);
      break;
    case CyclePhase::kScanningRootRegions:
      if (!parts_.marker.Run(Marker::Goal::kRootRegions, gang, workers, budget)) break;
      BeginLogged(ConcurrentPhase::kMark, Event::kConcurrentMark);
      Enter(CyclePhase::kMarking);
      break;
    case CyclePhase::kMarking:
      if (parts_.marker.Run(Marker::Goal::kEverything, gang, workers, budget)) {
        Enter(CyclePhase::kTraced);
      }
      break;
    case CyclePhase::kTraced:
      parts_.TryWithWorldStopped(self, [&] { Remark(); });
      break;
    case CyclePhase::kRemarked:
      BeginLogged(ConcurrentPhase::kRebuildAndScrub, Event::kRebuild);
      Enter(CyclePhase::kRebuilding);
      break;
    case CyclePhase::kRebuilding:
      if (!g1_.rebuilder.Run(gang, workers, budget)) break;
      EndLogged();
      Enter(CyclePhase::kRebuilt);
      break;
    case CyclePhase::kRebuilt:
      parts_.TryWithWorldStopped(self, [&] { Cleanup(); });
      break;
    case CyclePhase::kClearingBitmap:
      if (!g1_.rebuilder.Run(gang, workers, budget)) break;
      EndLogged();
      Report(ConcurrentPhase::kCycle, Edge::kEnd);
      Enter(CyclePhase::kIdle);
      task_.SetHeld(false);
      break;
    case CyclePhase::kIdle:
      break;
  }
  spent_units_ += budget.spent();
}

void MarkingCycle::Remark() {
  Pause pause(plan_, id_, Cause::kMarkingCycle);
  pause.Phase("Finalize Marking", [&] {
    uint64_t entries = 0;
    for (MutatorState* mutator : parts_.world.mutators()) parts_.satb.Flush(mutator->satb_buffer);
    for (const SatbQueue::Buffer& buffer : parts_.satb.buffers()) entries += buffer.size();
    Budget budget;
    Gang& gang = parts_.pause_gang;
    pause.record().workers = gang.WorkersFor(entries * 200);
    parts_.marker.Run(Marker::Goal::kEverything, gang, pause.record().workers, budget);
    parts_.world.SetMarking(false);
  });
  pause.Phase("Reference Processing",
              [&] { parts_.references.Process(parts_.marker, ReferenceProcessor::Scope::kAll); });
  pause.Phase("Reclaim Empty Regions", [&] {
    ReclaimEmptyRegions();
    parts_.marker.Reset();
    parts_.space.Resize(g1_.policy.SizeForLiveData(parts_.occupancy()));
  });
  pause.Phase("Select For Rebuild", [&] {
    g1_.candidates.ChooseMarked(parts_.occupancy());
    g1_.rebuilder.StartRebuild(/*scan=*/!g1_.candidates.empty());
  });
  Enter(CyclePhase::kRemarked);
  pause.End(PauseKind::kRemark);
  EndLogged();
}

void MarkingCycle::ReclaimEmptyRegions() {
  Space& space = parts_.space;
  uint64_t live_bytes = 0;
  for (Region& region : space.regions()) {
    if (!region.IsTenured()) continue;
    const auto [marked, referring_cards] = parts_.marker.CensusOf(region);
    region.referring_cards = referring_cards;
    const uint64_t in_snapshot = region.top_at_mark_start - region.bottom;
    if (region.StartsHumongous() && in_snapshot != 0 && marked == 0) {
      space.FreeHumongous(region);
    } else if (region.humongous_object == 0 && in_snapshot != 0) {
      region.dead_bytes = in_snapshot - marked;
      if (region.dead_bytes == region.used()) space.Free(region);
    }
    if (region.IsFree()) space.events().Add(Event::kEmptyRegionFreed);
    live_bytes += region.used() - region.dead_bytes;
  }
  g1_.policy.RecordLiveBytes(live_bytes);
}

void MarkingCycle::Cleanup() {
  Pause pause(plan_, id_, Cause::kMarkingCycle);
  g1_.candidates.SortByEfficiency();
  g1_.policy.RecordCycle(parts_.space.clock().Now() - start_);
  g1_.rebuilder.StartClearing();
  Enter(CyclePhase::kClearingBitmap);
  pause.End(PauseKind::kCleanup);
  BeginLogged(ConcurrentPhase::kClearBitmap, Event::kClearBitmap);
}

// Stops early if the cycle ends.
void MarkingCycle::RunUntil(MutatorState& self, CyclePhase target) {
  const uint64_t id = id_;
  while (id_ == id && g1_.phase() < target) {
    Budget budget(Budget::kUnlimited, parts_.world);
    Step(&self, budget);
    if (budget.Exhausted()) parts_.world.Yield(&self);
  }
}

void MarkingCycle::RunTo(MutatorState& self, CyclePoint point, const std::function<void()>& start) {
  const ConcurrentTask::Turn turn(task_, self);
  const CyclePhase target = PhaseAt(point);
  do {
    if (running() && g1_.phase() > target) RunUntil(self, CyclePhase::kIdle);
    while (!running()) start();
    RunUntil(self, target);
  } while (target != CyclePhase::kIdle && g1_.phase() != target);
  task_.SetHeld(target != CyclePhase::kIdle);
}

void MarkingCycle::Finish(MutatorState& self) {
  const ConcurrentTask::Turn turn(task_, self);
  RunUntil(self, CyclePhase::kIdle);
}

void MarkingCycle::StepWithin(MutatorState& self, uint64_t units, bool may_pause) {
  const auto before_pause = [&] {
    return g1_.phase() == CyclePhase::kTraced || g1_.phase() == CyclePhase::kRebuilt;
  };
  while (units > 0 && running() && (may_pause || !before_pause())) {
    Budget budget(units, parts_.world);
    Step(&self, budget);
    units = budget.left();
    if (units > 0 && budget.Exhausted()) parts_.world.Yield(&self);
  }
}

void MarkingCycle::StepHeld(MutatorState& self, uint64_t units) {
  const ConcurrentTask::Turn turn(task_, self);
  StepWithin(self, units, /*may_pause=*/false);
  task_.SetHeld(running());
}

// Aims to finish within the runway, and speeds up when the work proves to be more than expected.
void MarkingCycle::KeepPace(MutatorState& self, uint64_t bytes) {
  if (!running() || task_.held()) return;
  const ConcurrentTask::Turn turn(task_, self);
  if (task_.held()) return;
  const double share = static_cast<double>(bytes) / static_cast<double>(runway_bytes_);
  const auto total = static_cast<double>(std::max(expected_units_, 2 * spent_units_));
  StepWithin(self, 1 + static_cast<uint64_t>(std::min(share, 1.0) * total), /*may_pause=*/true);
}

void MarkingCycle::Report(ConcurrentPhase phase, Edge edge) {
  const Duration now = parts_.space.clock().Now();
  const Duration start = phase == ConcurrentPhase::kCycle ? start_ : logged_phase_start_;
  parts_.monitor.Post(ConcurrentRecord{id_, phase, edge, now, now - start});
}

void MarkingCycle::BeginLogged(ConcurrentPhase phase, Event event) {
  EndLogged();
  logged_phase_ = phase;
  logged_phase_start_ = parts_.space.clock().Now();
  Report(phase, Edge::kBegin);
  parts_.space.events().Add(event);
}

void MarkingCycle::EndLogged(Edge edge) {
  if (logged_phase_) Report(*logged_phase_, edge);
  logged_phase_.reset();
}

}  // namespace tenure::fast::inline TENURE_BUILD
