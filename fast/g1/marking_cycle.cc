#include "tenure/fast/g1/marking_cycle.h"

#include "tenure/fast/plan/pause.h"

namespace tenure::fast::inline TENURE_BUILD {

void MarkingCycle::Start() {
  candidates_.Clear();
  for (const Region& region : parts_.space.regions()) {
    if (region.IsYoung()) parts_.marker.AddRootRegion(region);
  }
  const Occupancy heap = parts_.occupancy();
  cycle_.Start(policy_.WantsSoftCleared(heap), policy_.MarkingRunwayBytes(heap));
}

void MarkingCycle::BeforeEvacuation() {
  if (parts_.world.marking()) parts_.space.events().Add(Event::kYoungPauseDuringMarking);
  if (!parts_.marker.has_root_regions()) return;
  Budget budget;
  Gang& gang = parts_.pause_gang;
  parts_.marker.Run(Marker::Goal::kRootRegions, gang,
                    gang.WorkersFor(parts_.space.pools().Get(Pool::kSurvivor) / 4), budget);
}

void MarkingCycle::Begin(CyclePhase phase, ConcurrentPhase logged, Event event) {
  cycle_.BeginLogged(logged);
  parts_.space.events().Add(event);
  cycle_.Enter(phase);
}

void MarkingCycle::Work(const Cycle::Shift& shift) {
  switch (cycle_.phase()) {
    case CyclePhase::kStarted:
      return Begin(CyclePhase::kScanningRootRegions, ConcurrentPhase::kScanRootRegions,
                   Event::kRootRegionScan);
    case CyclePhase::kScanningRootRegions:
      if (!parts_.marker.Run(Marker::Goal::kRootRegions, shift.gang, shift.workers, shift.budget))
        return;
      return Begin(CyclePhase::kMarking, ConcurrentPhase::kMark, Event::kConcurrentMark);
    case CyclePhase::kTraced:
      parts_.TryWithWorldStopped(shift.self, [&] { Remark(); });
      return;
    case CyclePhase::kRemarked:
      return Begin(CyclePhase::kRebuilding, ConcurrentPhase::kRebuildAndScrub, Event::kRebuild);
    case CyclePhase::kRebuilding:
      if (!cycle_.rebuilder().Run(shift.gang, shift.workers, shift.budget)) return;
      cycle_.EndLogged();
      return cycle_.Enter(CyclePhase::kRebuilt);
    default:
      parts_.TryWithWorldStopped(shift.self, [&] { Cleanup(); });
  }
}

void MarkingCycle::Remark() {
  Pause pause(plan_, cycle_.id(), Cause::kMarkingCycle);
  pause.Phase("Finalize Marking",
              [&] { cycle_.FinishMarking(Budget::kUnlimited, pause.record()); });
  pause.Phase("Reference Processing",
              [&] { parts_.references.Process(parts_.marker, ReferenceProcessor::Scope::kAll); });
  pause.Phase("Reclaim Empty Regions", [&] {
    policy_.RecordLiveBytes(cycle_.TakeCensus());
    cycle_.FreeDeadRegions();
    parts_.marker.Reset();
    parts_.space.Resize(policy_.SizeForLiveData(parts_.occupancy()));
  });
  pause.Phase("Select For Rebuild", [&] {
    candidates_.ChooseMarked(parts_.occupancy());
    cycle_.rebuilder().StartRebuild(/*scan=*/!candidates_.empty());
  });
  cycle_.Enter(CyclePhase::kRemarked);
  pause.End(PauseKind::kRemark);
  cycle_.EndLogged();
}

void MarkingCycle::Cleanup() {
  Pause pause(plan_, cycle_.id(), Cause::kMarkingCycle);
  candidates_.SortByEfficiency();
  policy_.RecordCycle(cycle_.age());
  cycle_.BeginClearing();
  pause.End(PauseKind::kCleanup);
  cycle_.BeginLogged(ConcurrentPhase::kClearBitmap);
}

}  // namespace tenure::fast::inline TENURE_BUILD
