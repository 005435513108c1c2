#include "tenure/fast/plan/moving.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tenure/fast/compact/compactor.h"

namespace tenure::fast::inline TENURE_BUILD {

namespace {

uint64_t Sum(const BytesByAge& bytes) { return std::reduce(bytes.begin(), bytes.end()); }

GenerationPolicy::Evacuation ReportOf(const EvacuationResult& result, const Notification& pause,
                                      Duration trace_time, Duration reference_time,
                                      Duration post_time) {
  const EvacuationWork& work = result.work;
  const double card_share = static_cast<double>(work.card_time.count()) /
                            static_cast<double>(std::max<int64_t>(1, work.worker_time.count()));
  const auto card_time = std::chrono::duration_cast<Duration>(trace_time * card_share);
  uint64_t kept_garbage_bytes = 0;
  for (const Region* kept : result.kept_young) kept_garbage_bytes += kept->dead_bytes;
  return {.sample = {.eden_bytes = pause.before.pools[Pool::kEden],
                     .eden_survived_bytes = work.young_bytes[0],
                     .survivor_bytes = pause.before.pools[Pool::kSurvivor],
                     .survivor_survived_bytes = Sum(work.young_bytes) - work.young_bytes[0],
                     .old_copied_bytes = work.old_bytes,
                     .regions = result.freed_regions,
                     .cards = work.cards,
                     .card_time = card_time,
                     .copy_time = trace_time - card_time + reference_time,
                     .region_time = post_time - reference_time},
          .for_allocation =
              pause.cause == Cause::kAllocation || pause.cause == Cause::kHumongousAllocation,
          .survivor_bytes_by_age = work.survivor_bytes,
          .promoted_bytes = Sum(work.young_bytes) - Sum(work.survivor_bytes),
          .kept_garbage_bytes = kept_garbage_bytes,
          .humongous_reclaimed = result.reclaimed_humongous_regions};
}

}  // namespace

Evacuated RunEvacuation(Parts& parts, const GenerationPolicy& policy, Pause& pause,
                        const std::function<std::vector<Region*>()>& prepare) {
  Evacuator& evacuator = parts.evacuator;
  const Occupancy heap = parts.occupancy();
  const Roots roots = parts.roots.Gather();
  bool mixed = false;
  Refiner::Yield refined;
  EvacuationResult result;

  pause.Phase("Pre Evacuate Collection Set", [&] {
    std::vector<Region*> old_regions = prepare();
    mixed = !old_regions.empty();
    refined = parts.refiner.Interrupt();
    evacuator.Prepare({.old_regions = std::move(old_regions),
                       .tenuring_threshold = policy.tenuring_threshold(),
                       .survivor_regions = policy.survivor_limit(),
                       .marking = parts.world.marking(),
                       .dirty_cards = &parts.refiner.primary(),
                       .next_cards = &parts.refiner.secondary()},
                      roots);
  });
  pause.Phase("Merge Heap Roots", [&] { evacuator.MergeRememberedSets(); });
  const auto longest = static_cast<uint64_t>(policy.LongestYoungTime(heap.eden, heap));
  pause.record().workers = mixed ? parts.pause_gang.size() : parts.pause_gang.WorkersFor(longest);
  const Duration trace_time = pause.Phase(
      "Evacuate Collection Set", [&] { evacuator.Evacuate(roots, pause.record().workers); });
  Duration reference_time = {};
  const Duration post_time = pause.Phase("Post Evacuate Collection Set", [&] {
    using Scope = ReferenceProcessor::Scope;
    reference_time = pause.Phase("Reference Processing", [&] {
      parts.references.Process(evacuator, mixed ? Scope::kAll : Scope::kYoung);
      roots.SetHoldings(evacuator.holdings());
    });
    pause.Phase("Free Collection Set", [&] { result = evacuator.Finish(); });
    parts.refiner.Swap();
  });

  pause.record().copy_failed = result.work.copy_failed;
  pause.record().kept_pinned = result.kept_pinned;
  const Notification& summary = pause.record().summary;
  GenerationPolicy::Evacuation report =
      ReportOf(result, summary, trace_time, reference_time, post_time);
  report.sample.mixed = mixed;
  report.humongous_allocated = parts.allocator.humongous_regions();
  report.refined_cards = refined.scanned_cards;
  report.refined_clean_cards = refined.cleaned_cards;
  parts.allocator.Restart();
  report.end = parts.space.clock().Now();
  report.sample.total_time = report.end - summary.start;
  return {std::move(result), report};
}

std::vector<Region*> TakeAllMovableRegions(Parts& parts) {
  std::vector<Region*> movable;
  parts.space.set_promotion_region(nullptr);
  for (Region& region : parts.space.regions()) {
    if (region.IsMovableOld()) {
      movable.push_back(&region);
    } else if (region.IsTenured()) {
      Card* const cards = parts.refiner.primary().data();
      std::fill(cards + CardIndexOf(region.bottom),
                cards + CardIndexOf(AlignUp(region.top, kCardBytes)), Card::kDirty);
    }
  }
  return movable;
}

void RunFullCollection(Plan& plan, SizePolicy& policy, Cause cause, bool clear_soft,
                       const std::function<void()>& prepare) {
  Parts& parts = plan.parts();
  const bool last_resort = cause == Cause::kLastResort;
  Space& space = parts.space;
  Gang& gang = parts.pause_gang;
  Marker& marker = parts.marker;
  Pause pause(plan, parts.next_collection_id++, cause);
  const uint32_t workers = gang.WorkersFor(pause.record().summary.before.used());
  pause.record().workers = workers;

  pause.Phase("Phase 1: Mark live objects", [&] {
    prepare();
    parts.refiner.Interrupt();
    parts.allocator.Restart();
    parts.immovables.Reset(/*holes_open=*/true);
    // While the last cycle's marks still tell ambiguous roots which objects are dead.
    const Roots roots = parts.roots.Gather();
    for (Region& region : space.regions()) {
      space.bitmap().Clear(region.bottom, AlignUp(region.top_at_mark_start, kCardBytes));
      region.top_at_mark_start = region.top;
    }
    Budget budget;
    marker.Start(roots, clear_soft || last_resort);
    marker.Run(Marker::Goal::kEverything, gang, workers, budget);
    parts.references.Process(marker, ReferenceProcessor::Scope::kAll);
    if (parts.relocator != nullptr) parts.relocator->Forget();
  });

  // Gathered again, with what reference processing has added.
  const Roots roots = parts.roots.Gather();
  Compactor compactor(space, gang, workers, parts.refiner.primary(), /*maximal=*/last_resort);
  pause.Phase("Phase 2: Prepare for compaction", [&] { compactor.Plan(marker, roots); });
  pause.Phase("Phase 3: Adjust pointers", [&] { compactor.Adjust(roots, parts.references); });
  pause.Phase("Phase 4: Compact heap", [&] { compactor.Move(); });
  pause.Phase("Phase 5: Reset Metadata", [&] {
    compactor.Finish();
    marker.Reset();
  });

  space.RecountPools();
  policy.RecordLiveBytes(space.usage().used());
  space.Resize(policy.SizeForLiveData(parts.occupancy()));
  if (last_resort) space.events().Add(Event::kLastResortCollection);
  pause.End(PauseKind::kFull);
}

}  // namespace tenure::fast::inline TENURE_BUILD
