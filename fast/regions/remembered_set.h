#ifndef TENURE_FAST_REGIONS_REMEMBERED_SET_H_
#define TENURE_FAST_REGIONS_REMEMBERED_SET_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenure/fast/monitor/counters.h"
#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// The cards, outside some regions that are collected together, that may refer into them.
//
// For each source region it holds a few cards, then a bitmap of cards, then just "all of them".
// At the cap on bitmaps the fullest gives way, so the memory is bounded whatever the program does.
// Each worker adds through a buffer of its own, whose last card drops repeats.
class RememberedSet {
 public:
  struct Config {
    uint64_t cards_per_region;
    uint64_t array_cards;
    uint64_t max_bitmaps;
    uint64_t buffer_cards;
    uint32_t workers;
    EventCounts* events;
  };

  explicit RememberedSet(const Config& config) : config_(config), buffers_(config.workers) {}

  void Add(uint32_t worker, uint64_t card) {
    std::vector<uint64_t>& buffer = buffers_[worker].cards;
    if (!buffer.empty() && buffer.back() == card) return;
    if (buffer.size() == config_.buffer_cards) Flush(buffer);
    buffer.push_back(card);
  }

  // The rest are for pauses.
  void Clear();
  bool Contains(uint64_t card) const;
  // At least the number of distinct cards.
  uint64_t CardCount() const;
  // Calls visit(first, count) for runs of cards, each within one region, in no order.
  void ForEachRun(const std::function<void(uint64_t, uint64_t)>& visit) const;
  uint64_t bitmap_count() const { return bitmap_sources_.size(); }

 private:
  enum class Tier : uint8_t { kArray, kBitmap, kWholeRegion };

  struct Source {
    Tier tier = Tier::kArray;
    uint32_t count = 0;
    std::vector<uint32_t> entries;  // Cards within the region, or the words of the bitmap.
  };

  struct alignas(64) Buffer {
    std::vector<uint64_t> cards;
  };

  static bool Holds(const Source& source, uint32_t card);
  static void SetBit(Source& source, uint32_t card);
  void Flush(std::vector<uint64_t>& buffer);
  void Insert(uint64_t region, Source& source, uint32_t card);
  void PromoteToBitmap(uint64_t region, Source& source);
  void CoarsenFullest();

  const Config config_;
  std::vector<Buffer> buffers_;
  Mutex mutex_;
  absl::flat_hash_map<uint64_t, Source> sources_;
  std::vector<uint64_t> bitmap_sources_;
  uint64_t card_count_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REGIONS_REMEMBERED_SET_H_
