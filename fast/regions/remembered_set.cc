#include "tenure/fast/regions/remembered_set.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint32_t kWordBits = 32;

}  // namespace

bool RememberedSet::Holds(const Source& source, uint32_t card) {
  if (source.tier == Tier::kArray) return std::ranges::count(source.entries, card) != 0;
  return source.tier == Tier::kWholeRegion ||
         ((source.entries[card / kWordBits] >> (card % kWordBits)) & 1) != 0;
}

void RememberedSet::SetBit(Source& source, uint32_t card) {
  source.entries[card / kWordBits] |= 1U << (card % kWordBits);
}

void RememberedSet::Flush(std::vector<uint64_t>& buffer) {
  const int shift = std::countr_zero(config_.cards_per_region);
  const Lock lock(mutex_);
  for (auto card = buffer.begin(); card != buffer.end();) {
    const uint64_t region = *card >> shift;
    Source& source = sources_[region];
    for (; card != buffer.end() && *card >> shift == region; ++card) {
      Insert(region, source, *card & (config_.cards_per_region - 1));
    }
  }
  buffer.clear();
}

void RememberedSet::Insert(uint64_t region, Source& source, uint32_t card) {
  if (Holds(source, card)) return;
  if (source.tier == Tier::kArray && source.count == config_.array_cards) {
    PromoteToBitmap(region, source);
  }
  if (source.tier == Tier::kArray) {
    source.entries.push_back(card);
  } else {
    SetBit(source, card);
  }
  ++source.count;
  ++card_count_;
}

void RememberedSet::PromoteToBitmap(uint64_t region, Source& source) {
  if (bitmap_sources_.size() == config_.max_bitmaps) CoarsenFullest();
  const uint64_t words = (config_.cards_per_region + kWordBits - 1) / kWordBits;
  for (const uint32_t card : std::exchange(source.entries, std::vector<uint32_t>(words))) {
    SetBit(source, card);
  }
  source.tier = Tier::kBitmap;
  bitmap_sources_.push_back(region);
  config_.events->Add(Event::kRemsetBitmap);
}

void RememberedSet::CoarsenFullest() {
  const auto fullest = std::ranges::max_element(
      bitmap_sources_, {}, [this](uint64_t region) { return sources_.at(region).count; });
  Source& source = sources_.at(*fullest);
  card_count_ += config_.cards_per_region - source.count;
  source = {.tier = Tier::kWholeRegion, .count = static_cast<uint32_t>(config_.cards_per_region)};
  bitmap_sources_.erase(fullest);
  config_.events->Add(Event::kRemsetCoarsened);
}

void RememberedSet::Clear() {
  for (Buffer& buffer : buffers_) buffer.cards.clear();
  sources_.clear();
  bitmap_sources_.clear();
  card_count_ = 0;
}

bool RememberedSet::Contains(uint64_t card) const {
  const auto source = sources_.find(card / config_.cards_per_region);
  if (source != sources_.end() && Holds(source->second, card % config_.cards_per_region)) {
    return true;
  }
  return std::ranges::any_of(buffers_, [card](const Buffer& buffer) {
    return std::ranges::count(buffer.cards, card) != 0;
  });
}

uint64_t RememberedSet::CardCount() const {
  uint64_t count = card_count_;
  for (const Buffer& buffer : buffers_) count += buffer.cards.size();
  return count;
}

void RememberedSet::ForEachRun(const std::function<void(uint64_t, uint64_t)>& visit) const {
  for (const Buffer& buffer : buffers_) {
    for (const uint64_t card : buffer.cards) visit(card, 1);
  }
  for (const auto& [region, source] : sources_) {
    uint64_t first = region * config_.cards_per_region;
    if (source.tier == Tier::kWholeRegion) visit(first, config_.cards_per_region);
    for (uint64_t entry : source.entries) {
      if (source.tier == Tier::kArray) {
        visit(first + entry, 1);
        continue;
      }
      while (entry != 0) {
        const int start = std::countr_zero(entry);
        const int length = std::countr_one(entry >> start);
        visit(first + start, length);
        entry &= ~uint64_t{0} << (start + length);
      }
      first += kWordBits;
    }
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
