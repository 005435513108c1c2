#include "tenure/fast/policy/predictor.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// Below these, the time is mostly the pause's fixed cost, and says nothing about the rate.
constexpr uint64_t kTellingBytes = 64 << 10;
constexpr uint64_t kTellingCards = 256;
// A guess at how many times as much a card costs when it feeds remembered sets.
constexpr uint64_t kTrackingCost = 2;

void AddRatio(auto& average, uint64_t amount, uint64_t per) {
  if (per != 0) average.Add(static_cast<double>(amount) / static_cast<double>(per));
}

}  // namespace

void Predictor::Record(const PauseSample& sample) {
  const uint64_t copied =
      sample.eden_survived_bytes + sample.survivor_survived_bytes + sample.old_copied_bytes;
  Duration fixed = sample.total_time - sample.region_time;
  if (copied >= kTellingBytes) {
    AddRatio(time_per_byte_, sample.copy_time.count(), copied);
    fixed -= sample.copy_time;
  }
  if (sample.cards >= kTellingCards) {
    if (!sample.tracking) AddRatio(time_per_card_, sample.card_time.count(), sample.cards);
    // Between samples of its own this drifts to the guess, or one slow pause would rule out every
    // candidate, and with them the next sample.
    AddRatio(time_per_tracked_card_,
             (sample.tracking ? 1 : kTrackingCost) * sample.card_time.count(), sample.cards);
    fixed -= sample.card_time;
  }
  AddRatio(time_per_region_, sample.region_time.count(), sample.regions);
  fixed_time_.Add(static_cast<double>(fixed.count()));
  AddRatio(eden_survival_, sample.eden_survived_bytes, sample.eden_bytes);
  AddRatio(most_eden_survival_, sample.eden_survived_bytes, sample.eden_bytes);
  AddRatio(survivor_survival_, sample.survivor_survived_bytes, sample.survivor_bytes);
  if (!sample.mixed) AddRatio(cards_per_eden_byte_, sample.cards, sample.eden_bytes);
}

double Predictor::SurvivingBytes(uint64_t eden_bytes, uint64_t survivor_bytes) const {
  return static_cast<double>(eden_bytes) * std::min(1.0, eden_survival_.high()) +
         static_cast<double>(survivor_bytes) * std::min(1.0, survivor_survival_.high());
}

double Predictor::MostSurvivingBytes(uint64_t eden_bytes, uint64_t survivor_bytes) const {
  return static_cast<double>(eden_bytes) * most_eden_survival_.peak() +
         static_cast<double>(survivor_bytes);
}

double Predictor::CardTime(double cards) const {
  return cards * (tracking_ ? time_per_tracked_card_ : time_per_card_).high();
}

double Predictor::DirtyCards(uint64_t eden_bytes) const {
  return static_cast<double>(eden_bytes) * cards_per_eden_byte_.high();
}

double Predictor::RegionsTime(uint64_t regions, double live_bytes, double cards) const {
  return static_cast<double>(regions) * time_per_region_.high() +
         live_bytes * time_per_byte_.high() + CardTime(cards);
}

}  // namespace tenure::fast::inline TENURE_BUILD
