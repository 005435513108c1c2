#ifndef TENURE_FAST_REGIONS_SPACE_H_
#define TENURE_FAST_REGIONS_SPACE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tenure/fast/memory/layout_table.h"
#include "tenure/fast/memory/objects.h"
#include "tenure/fast/memory/reservation.h"
#include "tenure/fast/monitor/counters.h"
#include "tenure/fast/regions/region.h"
#include "tenure/fast/regions/side_tables.h"
#include "tenure/fast/sync/clock.h"
#include "tenure/spec/options.h"

namespace tenure::fast::inline TENURE_BUILD {

// The heap's memory: its regions, which of them are free or committed, and the side tables.
// Region 0 is never used, so that null looks like a reference to a region of no interest.
//
// Taking and freeing regions needs the caller's own exclusion: the allocator's lock, or a pause.
class Space {
 public:
  // `options` are resolved. A space whose slots are `coloured` makes no use of its cards.
  static Result<std::unique_ptr<Space>> Create(const Options& options, SlotFormat format,
                                               bool coloured);
  ~Space();

  const Options& options() const { return options_; }
  bool coloured() const { return coloured_; }
  const Objects& objects() const { return objects_; }
  LayoutTable& layouts() { return layouts_; }
  const CardTable& cards(int table) const { return cards_[table]; }
  const BlockOffsets& block_offsets() const { return block_offsets_; }
  const MarkBitmap& bitmap() const { return bitmap_; }
  EventCounts& events() { return events_; }
  Clock& clock() { return clock_; }

  uint64_t region_bytes() const { return options_.region_bytes; }
  uint64_t region_shift() const { return region_shift_; }
  bool IsHumongous(uint64_t size) const { return size > region_bytes() / 2; }
  uint64_t RegionsFor(uint64_t bytes) const {
    return (bytes + region_bytes() - 1) >> region_shift_;
  }

  // One more than the highest region index.
  uint32_t index_limit() const { return regions_.size(); }
  uint64_t max_regions() const { return regions_.size() - 1; }
  uint64_t committed_regions() const { return committed_regions_.Load(kRelaxed); }
  uint64_t free_regions() const { return free_regions_.Load(kRelaxed); }
  // As many as can be counted on: fewer than the most, while the system refuses to commit more.
  uint64_t attainable_regions() const { return refused_ ? committed_regions() : max_regions(); }
  // Free, or not committed yet.
  uint64_t available_regions() const {
    return attainable_regions() - committed_regions() + free_regions();
  }
  uint64_t CountRegions(RegionType type);
  bool IsCommitted(const Region& region) const { return states_[region.index] != kAbsent; }

  Region& region(uint64_t index) { return regions_[index]; }
  Region& RegionOf(Offset offset) { return regions_[RegionIndexOf(offset, region_shift_)]; }
  // Every region that has ever been committed.
  std::span<Region> regions() { return {&regions_[1], touched_limit_.Load(kRelaxed) - 1}; }
  // All the regions of the humongous object that starts in `first`.
  std::span<Region> HumongousRegions(Region& first);

  // An empty region, committing one if none is free; null at the limit. Young regions come from
  // the top and old ones from the bottom, which keeps long runs free for humongous objects.
  Region* Take(RegionType type);
  // Contiguous regions for one object, with a remembered set; null if there is no such run.
  Region* TakeHumongous(uint64_t size);
  // Takes particular free regions, which are committed. For compaction.
  void TakeAt(Region& region, RegionType type);
  void TakeHumongousAt(Region& first, uint64_t size);
  // Resets the region and its side tables. Its mark bits are already clear.
  void Free(Region& region);
  void FreeHumongous(Region& first);
  // Marks the region free and resets its fields, but leaves its memory and side tables alone.
  void Vacate(Region& region);

  // Commits a run of regions, some of which may be committed already. False if refused.
  bool Commit(uint64_t first, uint64_t count);
  // Has the system zero regions that were just taken, as they are touched. False if it cannot.
  bool ZeroLazily(std::span<const Region> run) const {
    return heap_.Discard(run.front().bottom - region_bytes(), run.size() * region_bytes());
  }
  // Commits or gives back free regions, towards this many committed.
  void Resize(uint64_t regions);

  // Workers of either gang are numbered below this, and it is the refiner's number.
  uint32_t max_workers() const {
    return std::max(options_.parallel_threads, options_.concurrent_threads);
  }
  std::shared_ptr<RememberedSet> NewRememberedSet();

  // The partly filled old region that the next promotions go to, or null.
  Region* promotion_region() const { return promotion_region_; }
  void set_promotion_region(Region* region) { promotion_region_ = region; }

  // Bytes in use. Allocation adds to them, and each pause counts them afresh.
  Tally<Pool>& pools() { return pools_; }
  EnumArray<Pool, uint64_t> CountPools();
  void RecountPools();
  Usage usage() const { return {pools_.Read(), committed_regions() * region_bytes()}; }

 private:
  // One character a region, so that the search for one is a memchr.
  static constexpr char kAbsent = '-';
  static constexpr char kFree = 'f';
  static constexpr char kUsed = 'u';

  Space(const Options& options, SlotFormat format, bool coloured, uint64_t index_limit,
        std::vector<Reservation> memory);

  uint64_t FindFree(RegionType type);
  uint64_t FindRun(uint64_t count, bool committed_only) const;
  void Claim(Region& region);
  void Uncommit(uint64_t first, uint64_t count);

  const Options options_;
  const bool coloured_;
  const uint64_t region_shift_;
  Reservation heap_;  // From region 1.
  LayoutTable layouts_;
  const std::array<CardTable, 2> cards_;
  const BlockOffsets block_offsets_;
  const MarkBitmap bitmap_;
  const Objects objects_;

  std::vector<Region> regions_;
  std::string states_;
  Atomic<uint64_t> touched_limit_{1};
  Atomic<uint64_t> committed_regions_;
  Atomic<uint64_t> free_regions_;
  uint64_t commits_ = 0;
  bool refused_ = false;
  uint64_t first_unused_ = 1;
  uint64_t last_young_index_ = 0;
  Region* promotion_region_ = nullptr;

  Tally<Pool> pools_;
  EventCounts events_;
  Clock clock_;
};

// Dirties all the cards of a new young region, so that the post-write barrier ends at its first
// test until the tables are swapped. They are scanned only if the region becomes old where it lies.
inline void QuietenBarrier(Card* cards, const Region& young) {
  std::fill(cards + CardIndexOf(young.bottom), cards + CardIndexOf(young.end), Card::kDirty);
}

Pool PoolOf(const Region& region);

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REGIONS_SPACE_H_
