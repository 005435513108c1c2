#ifndef TENURE_FAST_POLICY_PREDICTOR_H_
#define TENURE_FAST_POLICY_PREDICTOR_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "tenure/fast/sync/build.h"
#include "tenure/spec/events.h"

namespace tenure::fast::inline TENURE_BUILD {

// An average that forgets. The first sample replaces the guess that it starts with.
class DecayingAverage {
 public:
  explicit DecayingAverage(double guess) : mean_(guess) {}

  void Add(double sample) {
    const double weight = samples_++ == 0 ? 1 : kWeight;
    const double difference = sample - mean_;
    mean_ += weight * difference;
    variance_ = (1 - weight) * (variance_ + weight * difference * difference);
  }

  uint64_t samples() const { return samples_; }
  double mean() const { return mean_; }
  // For costs: errs on the high side, by more when samples disagree.
  double high() const { return mean_ + std::sqrt(variance_); }

 private:
  static constexpr double kWeight = 0.3;

  double mean_;
  double variance_ = 0;
  uint64_t samples_ = 0;
};

// The highest of the last hundred samples, which at first are all the guess.
class RecentPeak {
 public:
  explicit RecentPeak(double guess) : peak_(guess) { samples_.fill(guess); }

  void Add(double sample) {
    samples_[count_++ % samples_.size()] = sample;
    peak_ = std::ranges::max(samples_);
  }
  double peak() const { return peak_; }

 private:
  std::array<double, 100> samples_;
  uint64_t count_ = 0;
  double peak_;
};

// What one evacuation pause met and took.
struct PauseSample {
  uint64_t eden_bytes = 0;
  uint64_t eden_survived_bytes = 0;
  uint64_t survivor_bytes = 0;
  uint64_t survivor_survived_bytes = 0;
  uint64_t old_copied_bytes = 0;
  uint64_t regions = 0;  // Freed.
  uint64_t cards = 0;
  bool mixed = false;
  bool tracking = false;  // There were candidates, whose remembered sets it had to keep up.

  Duration card_time = {};
  Duration copy_time = {};
  Duration region_time = {};
  Duration total_time = {};
};

// Learns what pauses cost. Times are in nanoseconds.
class Predictor {
 public:
  void Record(const PauseSample& sample);

  double SurvivingBytes(uint64_t eden_bytes, uint64_t survivor_bytes) const;
  // Whether more than this share of survivors has been seen to survive again.
  bool SurvivorsLive(double share) const {
    return survivor_survival_.samples() != 0 && survivor_survival_.mean() > share;
  }
  // If as much of eden survives as ever did lately, and all the survivors.
  double MostSurvivingBytes(uint64_t eden_bytes, uint64_t survivor_bytes) const;
  double DirtyCards(uint64_t eden_bytes) const;
  // Says which kind of pause the times are for.
  void ExpectTracking(bool tracking) { tracking_ = tracking; }
  double CardTime(double cards) const;
  // For evacuating regions that hold this much, and that this many cards refer into.
  double RegionsTime(uint64_t regions, double live_bytes, double cards) const;
  double FixedTime() const { return fixed_time_.high(); }

 private:
  DecayingAverage time_per_byte_{1};
  DecayingAverage time_per_card_{200};
  DecayingAverage time_per_tracked_card_{400};
  DecayingAverage time_per_region_{500};
  DecayingAverage fixed_time_{50'000};
  DecayingAverage eden_survival_{1};
  DecayingAverage survivor_survival_{1};
  RecentPeak most_eden_survival_{1};
  DecayingAverage cards_per_eden_byte_{0};
  bool tracking_ = false;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_POLICY_PREDICTOR_H_
