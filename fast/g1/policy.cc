#include "tenure/fast/g1/policy.h"

#include <algorithm>

#include "tenure/fast/policy/quantities.h"
#include "tenure/spec/arithmetic.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kFirstEdenPercent = 5;
constexpr uint64_t kMixedRegionsPercent = 10;
constexpr uint64_t kShortOfSpacePercent = 30;
// When space is short, a mixed pause reclaims this many times what it may promote.
constexpr double kKeepUpFactor = 1.5;

}  // namespace

void Policy::RecordEvacuation(const Evacuation& pause) {
  RecordYoung(pause);
  if (!pause.for_allocation) return;
  const PauseSample& sample = pause.sample;
  last_eden_ = std::max(eden_target_, RegionsFor(Real(sample.eden_bytes)));
  allocated_bytes_.Add(Real(sample.eden_bytes));
  const uint64_t humongous_kept = Excess(pause.humongous_allocated, pause.humongous_reclaimed);
  tenured_bytes_.Add(Real(pause.promoted_bytes + pause.kept_garbage_bytes + Bytes(humongous_kept)));
  kept_garbage_.Add(Real(pause.kept_garbage_bytes));
  if (pause.humongous_allocated != 0) {
    humongous_survival_.Add(Real(humongous_kept) / Real(pause.humongous_allocated));
  }
  refined_cards_.Add(Real(pause.refined_clean_cards));
  if (pause.refined_cards != 0) {
    refinement_yield_.Add(Real(pause.refined_clean_cards) / Real(pause.refined_cards));
  }
}

double Policy::Garbage(const GroupCost& group) const {
  return Real(Bytes(group.regions) - group.live_bytes);
}

bool Policy::IsShortOfSpace(const Occupancy& heap) const {
  return heap.max - heap.old - heap.humongous <= Percent(heap.committed, kShortOfSpacePercent);
}

double Policy::GroupTime(const GroupCost& group) const {
  return predictor_.RegionsTime(group.regions, Real(group.live_bytes), Real(group.cards));
}

uint64_t Policy::EdenTarget(const Occupancy& heap, const GroupCost& mixed) const {
  const auto pause_time = [&](uint64_t eden) {
    return PredictYoungTime(eden, heap) + GroupTime(mixed);
  };
  const uint64_t most = MostEden(heap);
  // It grows by steps, since a prediction is good only near what has been seen.
  const uint64_t step =
      last_eden_ == 0 ? Percent(heap.committed, kFirstEdenPercent) : 2 * last_eden_;
  // Where what every pause costs is already too much, a smaller eden would only add pauses.
  const double least_time = 2 * predictor_.FixedTime();
  uint64_t eden = Largest(std::min(most, step), [&](uint64_t n) {
    const bool keeps_up = mixed.regions == 0 || !IsShortOfSpace(heap) ||
                          kKeepUpFactor * YoungBytesToCopy(n, heap) <= Garbage(mixed);
    return keeps_up && pause_time(n) <= std::max(planned_time(), least_time) &&
           LongestYoungTime(n, heap) + GroupTime(mixed) <= std::max(surge_time(), least_time);
  });

  // Pauses may take only the goal out of each interval, so the mutators need time between them.
  // The larger eden that gives them that time makes a longer pause, which may need more.
  for (uint64_t before = UINT64_MAX; mutator_time_.mean() > 0 && eden != before && eden < most;) {
    const double gap = Real(options_.pause_interval_ms - options_.max_pause_ms) * 1e6 *
                       std::min(1.0, pause_time(eden) / goal());
    before = eden;
    eden = std::max(eden, RegionsFor(gap * allocated_bytes_.mean() / mutator_time_.mean()));
  }
  eden = std::max(eden, Excess(Percent(heap.committed, options_.min_young_percent), heap.survivor));

  const uint64_t available = heap.max - heap.used() + heap.eden;
  const uint64_t reserve =
      std::min(Percent(heap.committed, options_.reserve_percent), available / 2);
  return EdenThatFits(eden, heap, reserve, mixed.live_bytes);
}

// Refines when the cards would take more than their share of a pause, unless sweeps have shown
// that the pause would have to scan most of them again.
uint64_t Policy::RefinementInterval(const Occupancy& heap) const {
  if (!options_.concurrent_refinement) return 0;
  if (options_.refinement_pause_percent == 0) return 1;
  const double cards = std::min(predictor_.DirtyCards(Bytes(eden_target_)) + refined_cards_.mean(),
                                Real(CardIndexOf(Bytes(heap.old + heap.humongous))));
  const double share = goal() * Real(options_.refinement_pause_percent) / 100;
  const double rounds = predictor_.CardTime(cards) / share;
  if (rounds <= 1 || refinement_yield_.mean() < 0.5) return 0;
  return std::max<uint64_t>(1, static_cast<uint64_t>(Real(eden_target_) / rounds));
}

Policy::Allowance Policy::Allow(const Occupancy& heap, std::span<const GroupCost> groups,
                                bool may_start_marking) {
  // Old regions get up to half of the next pause's time and space, and eden the rest.
  const uint64_t available = heap.max - heap.used() + heap.eden;
  predictor_.ExpectTracking(!may_start_marking);
  const GroupCost mixed =
      Select(groups, heap, planned_time() / 2, Real(Bytes(available)) / 2, 0).cost;
  eden_target_ = EdenTarget(heap, mixed);
  uint64_t humongous = MostHumongous(heap);
  // A pause also comes before the humongous objects that outlive it would call for marking.
  if (may_start_marking) {
    const uint64_t headroom = Excess(MarkingThresholdBytes(heap), Bytes(heap.old + heap.humongous));
    const double survival = std::clamp(humongous_survival_.high(), 0.01, 1.0);
    humongous = std::min(humongous, RegionsFor(Real(headroom) / survival));
  }
  return {.eden = eden_target_,
          .humongous = humongous,
          .spare = SpaceToCopy(eden_target_, heap, mixed.live_bytes),
          .least_spare = SpaceToCopy(0, heap, mixed.live_bytes),
          .refine_every = RefinementInterval(heap),
          .running_out = available < Percent(heap.committed, options_.reserve_percent) &&
                         available < RegionsFor(4 * tenured_bytes_.mean())};
}

// Adapted, it leaves room for what is tenured until the next chance to start and while marking
// runs, for an eden that is not uselessly small, and for the reserve.
uint64_t Policy::MarkingThresholdBytes(const Occupancy& heap) const {
  const uint64_t capacity = Bytes(heap.committed);
  if (!options_.adaptive_ihop || marking_time_.samples() == 0 || mutator_time_.mean() <= 0) {
    return Percent(capacity, options_.initiating_occupancy_percent);
  }
  const double pauses = marking_time_.high() / (mutator_time_.mean() + pause_time_.mean()) + 0.5;
  const uint64_t needed = RegionsFor(kSafetyFactor * pauses * tenured_bytes_.mean()) +
                          std::min(eden_target_, heap.committed / 8) +
                          Percent(heap.committed, options_.reserve_percent);
  return Excess(capacity, Bytes(needed));
}

// Half of what may be allocated until promotions have reached the reserve, within bounds.
uint64_t Policy::MarkingRunwayBytes(const Occupancy& heap) const {
  const double allocated_per_tenured = allocated_bytes_.mean() / (1 + tenured_bytes_.mean());
  const uint64_t reserve = Percent(heap.committed, options_.reserve_percent);
  const uint64_t free = Bytes(1 + Excess(heap.committed - heap.used(), reserve));
  return static_cast<uint64_t>(Real(free) * std::clamp(allocated_per_tenured / 2, 1.0, 4.0));
}

bool Policy::WantsMarking(const Occupancy& heap, uint64_t pending_bytes) const {
  return Bytes(heap.old + heap.humongous) + pending_bytes > MarkingThresholdBytes(heap);
}

// A region so popular that its cards alone would take much of a pause waits until space is short.
bool Policy::IsWorthCollecting(const GroupCost& region, const Occupancy& heap) const {
  return region.live_bytes <
             Percent(options_.region_bytes, options_.mixed_live_threshold_percent) &&
         (predictor_.CardTime(Real(region.cards)) <= planned_time() / 4 || IsShortOfSpace(heap));
}

std::vector<uint64_t> Policy::GroupCandidates(std::span<const GroupCost> regions,
                                              const Occupancy& heap, bool urgent) const {
  // Mixed pauses stop once the garbage that is left is within the allowed waste.
  double waste = urgent ? 0 : Real(Percent(Bytes(heap.committed), options_.heap_waste_percent));
  while (!regions.empty() && Garbage(regions.back()) <= waste) {
    waste -= Garbage(regions.back());
    regions = regions.first(regions.size() - 1);
  }

  // A group must fit in a quarter of a pause, and in half the reserve.
  const uint64_t most_regions =
      (regions.size() + options_.mixed_count_target - 1) / options_.mixed_count_target;
  const uint64_t most_live = Percent(Bytes(heap.committed), options_.reserve_percent) / 2;
  std::vector<uint64_t> sizes;
  GroupCost group;
  for (const GroupCost& region : regions) {
    group = group + region;
    if (sizes.empty() || group.regions > most_regions || group.live_bytes > most_live ||
        GroupTime(group) > planned_time() / 4) {
      sizes.push_back(0);
      group = region;
    }
    ++sizes.back();
  }
  return sizes;
}

double Policy::Efficiency(const GroupCost& group) const {
  return Garbage(group) / (1 + GroupTime(group));
}

// The first group, and more within the limits, up to the usual share of the heap; or beyond that,
// if old would otherwise stay too full. `least_garbage` comes before the time limit.
Policy::Selection Policy::Select(std::span<const GroupCost> groups, const Occupancy& heap,
                                 double time_limit, double live_bytes_limit,
                                 double least_garbage) const {
  const uint64_t excess = Excess(Bytes(heap.old + heap.humongous), MarkingThresholdBytes(heap));
  Selection chosen;
  for (const GroupCost& group : groups) {
    const GroupCost more = chosen.cost + group;
    const double reclaimed = Garbage(chosen.cost);
    const bool enough = (excess == 0 || reclaimed >= Real(excess) + 2 * tenured_bytes_.mean()) &&
                        more.regions > Percent(heap.committed, kMixedRegionsPercent);
    const bool too_slow = GroupTime(more) > time_limit && reclaimed >= least_garbage;
    if (chosen.count != 0 && (enough || too_slow || Real(more.live_bytes) > live_bytes_limit))
      break;
    chosen = {chosen.count + 1, more};
  }
  return chosen;
}

// When space is short, reclaiming more than is promoted comes before the goal, since the
// alternative is a full collection.
uint64_t Policy::GroupsToCollect(std::span<const GroupCost> groups, const Occupancy& heap) const {
  const double young_bytes = YoungBytesToCopy(heap.eden, heap);
  const double room =
      Real(Bytes(Excess(heap.max - heap.used(), kPartlyFilledRegions))) - young_bytes;
  return Select(groups, heap, planned_time() - PredictYoungTime(heap.eden, heap), room,
                IsShortOfSpace(heap) ? kKeepUpFactor * (young_bytes + kept_garbage_.mean()) : 0)
      .count;
}

}  // namespace tenure::fast::inline TENURE_BUILD
