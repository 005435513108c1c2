#include "tenure/fast/g1/collections.h"

#include <numeric>
#include <utility>

#include "tenure/fast/compact/compactor.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

uint64_t Sum(const BytesByAge& bytes) { return std::reduce(bytes.begin(), bytes.end()); }

}  // namespace

PauseKind Collections::ChooseKind(Intent intent) {
  if (intent == Intent::kStartCycle || !has_candidates()) return PauseKind::kYoung;
  if (!parts_.candidates.has_marked()) {
    // Evacuation failures must not put off marking for ever.
    if (parts_.policy.WantsMarking(parts_.occupancy(), 0)) return PauseKind::kYoung;
  } else if (!std::exchange(mixed_prepared_, true)) {
    return PauseKind::kPrepareMixed;
  }
  return intent == Intent::kWhatIsDue ? PauseKind::kMixed : PauseKind::kYoung;
}

// Whether a cycle starts is decided last, when the pause has shown what stays in old.
PauseKind Collections::Evacuate(Intent intent, Cause cause, uint64_t pending_bytes) {
  Pause pause(parts_, parts_.next_collection_id++, cause);
  PauseKind kind = ChooseKind(intent);
  Policy::Evacuation report = {.for_allocation = cause != Cause::kRequested};
  EvacuationResult result = RunEvacuation(pause, kind == PauseKind::kMixed, report);

  report.end = parts_.space.clock().Now();
  report.sample.total_time = report.end - pause.record().summary.start;
  parts_.policy.RecordEvacuation(report);
  if (report.for_allocation) parts_.space.Resize(parts_.policy.GrownSize(parts_.occupancy()));

  const Occupancy heap = parts_.occupancy();
  const bool due =
      !parts_.candidates.has_marked() && parts_.policy.WantsMarking(heap, pending_bytes);
  if (kind == PauseKind::kYoung && !cycle_.running() && (due || intent == Intent::kStartCycle)) {
    kind = PauseKind::kConcurrentStart;
    mixed_prepared_ = false;
    cycle_.Start();
  }
  // During a cycle, Remark or the next cycle finds them.
  if (!cycle_.running() && !due) parts_.candidates.AddFailed(std::move(result.kept_young), heap);
  pause.End(kind);
  if (kind == PauseKind::kConcurrentStart) cycle_.Announce();
  return kind;
}

EvacuationResult Collections::RunEvacuation(Pause& pause, bool mixed, Policy::Evacuation& report) {
  Evacuator& evacuator = parts_.evacuator;
  const Occupancy heap = parts_.occupancy();
  const Usage& before = pause.record().summary.before;
  const Roots roots = parts_.roots.Gather();
  const bool tracking = !parts_.candidates.empty();
  Refiner::Yield refined;
  EvacuationResult result;

  pause.Phase("Pre Evacuate Collection Set", [&] {
    cycle_.BeforeEvacuation();
    refined = parts_.refiner.Interrupt();
    evacuator.Prepare(
        {.old_regions = mixed ? parts_.candidates.TakeForPause(heap) : std::vector<Region*>(),
         .tenuring_threshold = parts_.policy.tenuring_threshold(),
         .survivor_regions = parts_.policy.survivor_limit(),
         .marking = parts_.world.marking(),
         .dirty_cards = &parts_.refiner.primary(),
         .next_cards = &parts_.refiner.secondary()},
        roots);
  });
  pause.Phase("Merge Heap Roots", [&] { evacuator.MergeRememberedSets(); });
  const auto longest = static_cast<uint64_t>(parts_.policy.LongestYoungTime(heap.eden, heap));
  pause.record().workers = mixed ? parts_.pause_gang.size() : parts_.pause_gang.WorkersFor(longest);
  const Duration trace_time = pause.Phase(
      "Evacuate Collection Set", [&] { evacuator.Evacuate(roots, pause.record().workers); });
  Duration reference_time = {};
  const Duration post_time = pause.Phase("Post Evacuate Collection Set", [&] {
    using Scope = ReferenceProcessor::Scope;
    reference_time = pause.Phase("Reference Processing", [&] {
      parts_.references.Process(evacuator, mixed ? Scope::kAll : Scope::kYoung);
    });
    pause.Phase("Free Collection Set", [&] { result = evacuator.Finish(); });
    parts_.refiner.Swap();
  });

  const EvacuationWork& work = result.work;
  pause.record().copy_failed = work.copy_failed;
  pause.record().kept_pinned = result.kept_pinned;
  const double card_share = static_cast<double>(work.card_time.count()) /
                            static_cast<double>(std::max<int64_t>(1, work.worker_time.count()));
  const auto card_time = std::chrono::duration_cast<Duration>(trace_time * card_share);
  report.sample = {.eden_bytes = before.pools[Pool::kEden],
                   .eden_survived_bytes = work.young_bytes[0],
                   .survivor_bytes = before.pools[Pool::kSurvivor],
                   .survivor_survived_bytes = Sum(work.young_bytes) - work.young_bytes[0],
                   .old_copied_bytes = work.old_bytes,
                   .regions = result.freed_regions,
                   .cards = work.cards,
                   .mixed = mixed,
                   .tracking = tracking,
                   .card_time = card_time,
                   .copy_time = trace_time - card_time + reference_time,
                   .region_time = post_time - reference_time};
  report.survivor_bytes_by_age = work.survivor_bytes;
  report.promoted_bytes = Sum(work.young_bytes) - Sum(work.survivor_bytes);
  for (const Region* kept : result.kept_young) report.kept_garbage_bytes += kept->dead_bytes;
  report.humongous_allocated = parts_.allocator.humongous_regions();
  report.humongous_reclaimed = result.reclaimed_humongous_regions;
  report.refined_cards = refined.scanned_cards;
  report.refined_clean_cards = refined.cleaned_cards;
  parts_.allocator.Restart();
  return result;
}

void Collections::CollectFully(Cause cause, bool last_resort) {
  Space& space = parts_.space;
  Gang& gang = parts_.pause_gang;
  Marker& marker = parts_.marker;
  Pause pause(parts_, parts_.next_collection_id++, cause);
  const uint32_t workers = gang.WorkersFor(pause.record().summary.before.used());
  pause.record().workers = workers;

  pause.Phase("Phase 1: Mark live objects", [&] {
    cycle_.Abort();
    parts_.refiner.Interrupt();
    parts_.candidates.Clear();
    parts_.allocator.Restart();
    for (Region& region : space.regions()) {
      space.bitmap().Clear(region.bottom, AlignUp(region.top_at_mark_start, kCardBytes));
      region.top_at_mark_start = region.top;
    }
    Budget budget;
    marker.Start(parts_.roots.Gather().cells(), /*clear_soft=*/last_resort);
    marker.Run(Marker::Goal::kEverything, gang, workers, budget);
    parts_.references.Process(marker, ReferenceProcessor::Scope::kAll);
  });

  // Gathered again, with what reference processing has added.
  const Roots roots = parts_.roots.Gather();
  Compactor compactor(space, gang, workers, parts_.refiner.primary(), /*maximal=*/last_resort);
  pause.Phase("Phase 2: Prepare for compaction", [&] { compactor.Plan(marker, roots); });
  pause.Phase("Phase 3: Adjust pointers", [&] { compactor.Adjust(roots, parts_.references); });
  pause.Phase("Phase 4: Compact heap", [&] { compactor.Move(); });
  pause.Phase("Phase 5: Reset Metadata", [&] {
    compactor.Finish();
    marker.Reset();
  });

  space.RecountPools();
  parts_.policy.RecordLiveBytes(space.usage().used());
  space.Resize(parts_.policy.SizeForLiveData(parts_.occupancy()));
  if (last_resort) space.events().Add(Event::kLastResortCollection);
  pause.End(PauseKind::kFull);
}

}  // namespace tenure::fast::inline TENURE_BUILD
