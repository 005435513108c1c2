#include "tenure/fast/policy/generations.h"

#include "tenure/fast/policy/quantities.h"
#include "tenure/spec/arithmetic.h"

namespace tenure::fast::inline TENURE_BUILD {

namespace {

// Survivors of which this share survives again are not worth copying twice.
constexpr double kLongLived = 0.7;

}  // namespace

GenerationPolicy::GenerationPolicy(const Options& options)
    : SizePolicy(options), tenuring_threshold_(options.max_tenuring_threshold) {}

void GenerationPolicy::RecordYoung(const Evacuation& pause) {
  const PauseSample& sample = pause.sample;
  const Duration mutator_time = pause.end - sample.total_time - last_pause_end_;
  last_pause_end_ = pause.end;
  ChooseTenuringThreshold(pause);
  if (!pause.for_allocation) return;
  predictor_.Record(sample);
  mutator_time_.Add(Real(mutator_time));
  pause_time_.Add(Real(sample.total_time));
}

// While survivors keep surviving, only a few stay young: enough to notice when that changes.
uint64_t GenerationPolicy::survivor_limit() const {
  const uint64_t ratio = options_.survivor_ratio * (predictor_.SurvivorsLive(kLongLived) ? 8 : 1);
  return (eden_target_ + ratio - 1) / ratio;
}

// The first age at which the survivors fill their share of the survivor space.
void GenerationPolicy::ChooseTenuringThreshold(const Evacuation& pause) {
  const uint64_t wanted = Percent(Bytes(survivor_limit()), options_.target_survivor_percent);
  uint64_t total = 0;
  for (tenuring_threshold_ = 0; tenuring_threshold_ < options_.max_tenuring_threshold;) {
    total += pause.survivor_bytes_by_age[tenuring_threshold_++];
    if (total > wanted) break;
  }
}

double GenerationPolicy::YoungTime(uint64_t eden_regions, const Occupancy& heap,
                                   double surviving_bytes) const {
  const double cards = std::min(predictor_.DirtyCards(Bytes(eden_regions)),
                                Real(CardIndexOf(Bytes(heap.old + heap.humongous))));
  return predictor_.FixedTime() +
         predictor_.RegionsTime(eden_regions + heap.survivor, surviving_bytes, cards);
}

double GenerationPolicy::PredictYoungTime(uint64_t eden_regions, const Occupancy& heap) const {
  return YoungTime(eden_regions, heap,
                   predictor_.SurvivingBytes(Bytes(eden_regions), Bytes(heap.survivor)));
}

double GenerationPolicy::LongestYoungTime(uint64_t eden_regions, const Occupancy& heap) const {
  return YoungTime(eden_regions, heap,
                   predictor_.MostSurvivingBytes(Bytes(eden_regions), Bytes(heap.survivor)));
}

double GenerationPolicy::YoungBytesToCopy(uint64_t eden_regions, const Occupancy& heap) const {
  const double surviving = predictor_.SurvivingBytes(Bytes(eden_regions), Bytes(heap.survivor));
  return std::min(kSafetyFactor * surviving, Real(Bytes(eden_regions + heap.survivor)));
}

uint64_t GenerationPolicy::SpaceToCopy(uint64_t eden_regions, const Occupancy& heap,
                                       uint64_t old_bytes) const {
  return kPartlyFilledRegions + RegionsFor(YoungBytesToCopy(eden_regions, heap) + Real(old_bytes));
}

uint64_t GenerationPolicy::MostEden(const Occupancy& heap) const {
  return Excess(Percent(heap.committed, options_.max_young_percent), heap.survivor);
}

uint64_t GenerationPolicy::EdenThatFits(uint64_t wanted, const Occupancy& heap, uint64_t reserve,
                                        uint64_t old_bytes) const {
  const uint64_t others = heap.used() - heap.eden;
  const auto fits = [&](uint64_t eden) {
    return eden + std::max(reserve, SpaceToCopy(eden, heap, old_bytes)) <= heap.max - others;
  };
  return std::max<uint64_t>(
      1, Largest(std::min({wanted, MostEden(heap), heap.committed - others}), fits));
}

// Grows when pauses take more of the time than GCTimeRatio allows; a heap that is far below its
// limit is allowed less.
uint64_t GenerationPolicy::GrownSize(const Occupancy& heap) const {
  const double allowed = std::max(0.01, std::min(1.0, 2 * Real(heap.committed) / Real(heap.max)) /
                                            Real(1 + options_.gc_time_ratio));
  if (pause_time_.mean() <= allowed * (pause_time_.mean() + mutator_time_.mean())) {
    return heap.committed;
  }
  return std::min(heap.max, heap.committed + 1 + heap.committed / 4);
}

}  // namespace tenure::fast::inline TENURE_BUILD
