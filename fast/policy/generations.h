// The decisions that generational collectors share: when objects are tenured, how much room a young
// pause needs, and when the heap grows.

#ifndef TENURE_FAST_POLICY_GENERATIONS_H_
#define TENURE_FAST_POLICY_GENERATIONS_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "tenure/fast/policy/predictor.h"
#include "tenure/fast/policy/size.h"
#include "tenure/spec/header.h"

namespace tenure::fast::inline TENURE_BUILD {

class GenerationPolicy : public SizePolicy {
 public:
  struct Evacuation {
    PauseSample sample;
    Duration end = {};
    // A pause that was asked for says little about those that allocation will bring.
    bool for_allocation = true;
    // In the survivor regions now, by the age that they had before.
    std::array<uint64_t, header::Age::kMax + 1> survivor_bytes_by_age = {};
    uint64_t promoted_bytes = 0;
    uint64_t kept_garbage_bytes = 0;   // In young regions that became old where they lay.
    uint64_t humongous_allocated = 0;  // Regions, since the last such pause.
    uint64_t humongous_reclaimed = 0;
    uint64_t refined_cards = 0;
    uint64_t refined_clean_cards = 0;
  };

  uint64_t tenuring_threshold() const { return tenuring_threshold_; }
  uint64_t survivor_limit() const;
  // If the program has suddenly kept as much of what it allocates as it ever did lately.
  double LongestYoungTime(uint64_t eden_regions, const Occupancy& heap) const;
  // How many regions to have committed after an evacuation.
  uint64_t GrownSize(const Occupancy& heap) const;

 protected:
  static constexpr double kSafetyFactor = 1.2;
  // Beyond what the bytes need, since survivors and promotions do not share a region.
  static constexpr uint64_t kPartlyFilledRegions = 1;

  explicit GenerationPolicy(const Options& options);

  void RecordYoung(const Evacuation& pause);

  double PredictYoungTime(uint64_t eden_regions, const Occupancy& heap) const;
  double YoungBytesToCopy(uint64_t eden_regions, const Occupancy& heap) const;
  uint64_t SpaceToCopy(uint64_t eden_regions, const Occupancy& heap, uint64_t old_bytes) const;
  uint64_t MostEden(const Occupancy& heap) const;
  // At most `wanted` and at least 1, leaving `reserve` regions, and room to copy `old_bytes` too.
  uint64_t EdenThatFits(uint64_t wanted, const Occupancy& heap, uint64_t reserve,
                        uint64_t old_bytes) const;
  // A pause reclaims dead humongous objects, so it comes before the heap grows much for them.
  static uint64_t MostHumongous(const Occupancy& heap) {
    return std::max(heap.committed - heap.used(), heap.committed / 4);
  }

  Predictor predictor_;
  uint64_t eden_target_ = 0;
  // Rates are totals over totals, so that a short interval counts for little.
  DecayingAverage mutator_time_{0};
  DecayingAverage pause_time_{0};

 private:
  double YoungTime(uint64_t eden_regions, const Occupancy& heap, double surviving_bytes) const;
  void ChooseTenuringThreshold(const Evacuation& pause);

  uint64_t tenuring_threshold_;
  Duration last_pause_end_ = {};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_POLICY_GENERATIONS_H_
