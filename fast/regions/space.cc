#include "tenure/fast/regions/space.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/strings/str_format.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// The order of the reservations that a Space is built from.
enum Part : uint8_t { kHeap, kLayouts, kCardsA, kCardsB, kBlockOffsets, kBitmap };

void ForbidAccess([[maybe_unused]] const std::byte* begin, [[maybe_unused]] uint64_t bytes) {
  if constexpr (kChecked) ASAN_POISON_MEMORY_REGION(begin, bytes);
}

void AllowAccess([[maybe_unused]] const std::byte* begin, [[maybe_unused]] uint64_t bytes) {
  if constexpr (kChecked) ASAN_UNPOISON_MEMORY_REGION(begin, bytes);
}

}  // namespace

Pool PoolOf(const Region& region) {
  if (region.type() == RegionType::kEden) return Pool::kEden;
  return region.type() == RegionType::kSurvivor ? Pool::kSurvivor : Pool::kOld;
}

Result<std::unique_ptr<Space>> Space::Create(const Options& options, SlotFormat format,
                                             bool coloured) {
  const uint64_t region_bytes = options.region_bytes;
  const Offset end = std::min(options.max_heap_bytes + region_bytes, format.reach());
  if (coloured && end > colour::kFirst) {
    return Error{"MaxHeapSize (-Xmx) must be less than the 1t that coloured slots reach"};
  }
  std::array parts = {
      Reservation::Closed(end - region_bytes, region_bytes),
      Reservation::Open(LayoutTable::kBytes),
      Reservation::Open(CardTable::BytesFor(end)),
      Reservation::Open(CardTable::BytesFor(end)),
      Reservation::Open(BlockOffsets::BytesFor(end)),
      Reservation::Open(MarkBitmap::BytesFor(end)),
  };
  std::vector<Reservation> memory;
  for (Result<Reservation>& part : parts) {
    if (!part.ok()) return part.error();
    memory.push_back(std::move(part).value());
  }
  if (options.huge_pages) {
    for (const Part part : {kHeap, kBlockOffsets, kBitmap}) memory[part].PreferHugePages();
  }
  std::unique_ptr<Space> space(
      new Space(options, format, coloured, end / region_bytes, std::move(memory)));
  if (!space->Commit(1,
                     std::min(options.initial_heap_bytes / region_bytes, space->max_regions()))) {
    return Error{absl::StrFormat("cannot commit the initial heap of %d bytes (-Xms)",
                                 options.initial_heap_bytes)};
  }
  space->events_.Set(Event::kHeapGrown, 0);
  return space;
}

Space::Space(const Options& options, SlotFormat format, bool coloured, uint64_t index_limit,
             std::vector<Reservation> memory)
    : options_(options),
      coloured_(coloured),
      region_shift_(std::countr_zero(options.region_bytes)),
      heap_(std::move(memory[kHeap])),
      layouts_(std::move(memory[kLayouts]), format),
      cards_{CardTable(std::move(memory[kCardsA])), CardTable(std::move(memory[kCardsB]))},
      block_offsets_(std::move(memory[kBlockOffsets])),
      bitmap_(std::move(memory[kBitmap])),
      objects_(heap_.data() - options.region_bytes, layouts_.data(), format, coloured),
      regions_(index_limit),
      states_(index_limit, kAbsent),
      clock_(options.fake_clock) {
  states_[0] = kUsed;
  for (uint32_t index = 0; index < index_limit; ++index) {
    Region& region = regions_[index];
    region.index = index;
    region.bottom = uint64_t{index} << region_shift_;
    region.end = region.bottom + region_bytes();
    region.top = region.top_at_mark_start = region.top_at_rebuild = region.bottom;
  }
}

Space::~Space() {
  for (const Region& region : regions()) {
    if (!region.zeroed) AllowAccess(objects_.Address(region.bottom), region_bytes());
  }
}

std::span<Region> Space::HumongousRegions(Region& first) {
  uint64_t end = first.index + 1;
  while (end < index_limit() && regions_[end].humongous_object == first.bottom) ++end;
  return {&first, end - first.index};
}

// 0 if there is none.
uint64_t Space::FindFree(RegionType type) {
  if (free_regions() == 0) return 0;
  if (type == RegionType::kOld && !options_.stress) return states_.find(kFree, first_unused_);
  // The checked build goes round the heap, so that a stale reference finds poison for longer.
  // Production reuses the same few regions, which are still in the cache.
  const bool go_round = kChecked || options_.stress;
  const void* found = go_round ? memrchr(states_.data(), kFree, last_young_index_) : nullptr;
  if (found == nullptr) found = memrchr(states_.data(), kFree, touched_limit_.Load(kRelaxed));
  last_young_index_ = static_cast<const char*>(found) - states_.data();
  return last_young_index_;
}

// The lowest, or 0.
uint64_t Space::FindRun(uint64_t count, bool committed_only) const {
  if (committed_only && free_regions() < count) return 0;
  uint64_t run = 0;
  for (uint64_t index = first_unused_; index < index_limit(); ++index) {
    const bool usable = committed_only ? states_[index] == kFree : states_[index] != kUsed;
    run = usable ? run + 1 : 0;
    if (run == count) return index + 1 - count;
  }
  return 0;
}

Region* Space::Take(RegionType type) {
  if (free_regions() == 0) Resize(committed_regions() + 1);
  const uint64_t index = FindFree(type);
  if (index == 0) return nullptr;
  TakeAt(regions_[index], type);
  return &regions_[index];
}

Region* Space::TakeHumongous(uint64_t size) {
  const uint64_t count = RegionsFor(size);
  uint64_t first = FindRun(count, /*committed_only=*/true);
  if (first == 0) first = FindRun(count, /*committed_only=*/false);
  if (first == 0 || !Commit(first, count)) return nullptr;
  TakeHumongousAt(regions_[first], size);
  return &regions_[first];
}

void Space::Claim(Region& region) {
  TENURE_ASSERT(states_[region.index] == kFree);
  states_[region.index] = kUsed;
  while (states_[first_unused_] == kUsed) ++first_unused_;
  free_regions_.Store(free_regions() - 1, kRelaxed);
  if (!region.zeroed) AllowAccess(objects_.Address(region.bottom), region_bytes());
}

void Space::TakeAt(Region& region, RegionType type) {
  Claim(region);
  region.set_type(type);
}

void Space::TakeHumongousAt(Region& first, uint64_t size) {
  const std::shared_ptr<RememberedSet> remset = NewRememberedSet();
  for (Region& region : std::span(&first, RegionsFor(size))) {
    Claim(region);
    region.top = std::min(region.end, first.bottom + size);
    region.humongous_object = first.bottom;
    region.remset = remset;
    region.set_type(RegionType::kHumongous);
  }
}

void Space::Vacate(Region& region) {
  TENURE_ASSERT(states_[region.index] == kUsed);
  states_[region.index] = kFree;
  free_regions_.Store(free_regions() + 1, kRelaxed);
  first_unused_ = std::min<uint64_t>(first_unused_, region.index);
  if (promotion_region_ == &region) promotion_region_ = nullptr;
  region.top = region.top_at_mark_start = region.top_at_rebuild = region.bottom;
  region.parsable_bottom.Store(0, kRelaxed);
  region.humongous_object = 0;
  region.remset = nullptr;
  region.dead_bytes = region.referring_cards = 0;
  region.zeroed = false;
  region.set_immovable(false);
  region.set_type(RegionType::kFree);
}

void Space::Free(Region& region) {
  if (!coloured_) {
    for (const CardTable& table : cards_) table.Clear(region.bottom, region.end);
  }
  objects_.Poison(region.bottom, region.top, options_.stress);
  ForbidAccess(objects_.Address(region.bottom), region_bytes());
  Vacate(region);
}

void Space::FreeHumongous(Region& first) {
  for (Region& region : HumongousRegions(first)) Free(region);
}

bool Space::Commit(uint64_t first, uint64_t count) {
  const auto absent = std::ranges::count(std::span(states_).subspan(first, count), kAbsent);
  if (absent == 0) return true;
  const uint64_t failure_from = options_.commit_failure_from;
  refused_ = (failure_from != 0 && ++commits_ >= failure_from) ||
             !heap_.Extend((first - 1 + count) << region_shift_);
  if (refused_) {
    events_.Add(Event::kCommitFailed);
    return false;
  }
  for (const Region& region : std::span(&regions_[first], count)) {
    if (IsCommitted(region)) continue;
    states_[region.index] = kFree;
    if (!options_.pre_touch || !region.zeroed) continue;
    heap_.Touch(region.bottom - region_bytes(), region_bytes());
    for (const CardTable& table : cards_) table.Touch(region.bottom, region.end);
    block_offsets_.Touch(region.bottom, region.end);
    bitmap_.Touch(region.bottom, region.end);
  }
  touched_limit_.Store(std::max(touched_limit_.Load(kRelaxed), first + count), kRelaxed);
  committed_regions_.Store(committed_regions() + absent, kRelaxed);
  free_regions_.Store(free_regions() + absent, kRelaxed);
  events_.Add(Event::kHeapGrown);
  return true;
}

void Space::Uncommit(uint64_t first, uint64_t count) {
  const Offset begin = regions_[first].bottom;
  const Offset end = regions_[first + count - 1].end;
  const bool zeroed = heap_.Discard(begin - region_bytes(), end - begin);
  for (const CardTable& table : cards_) table.Discard(begin, end);
  block_offsets_.Discard(begin, end);
  bitmap_.Discard(begin, end);
  for (Region& region : std::span(&regions_[first], count)) {
    states_[region.index] = kAbsent;
    if (!zeroed || region.zeroed) continue;
    AllowAccess(objects_.Address(region.bottom), region_bytes());
    region.zeroed = true;
  }
  refused_ = false;
  committed_regions_.Store(committed_regions() - count, kRelaxed);
  free_regions_.Store(free_regions() - count, kRelaxed);
  events_.Add(Event::kHeapShrunk);
}

void Space::Resize(uint64_t regions) {
  regions = std::min(regions, max_regions());
  while (committed_regions() < regions) {
    const uint64_t first = states_.find(kAbsent, first_unused_);
    uint64_t count = 1;
    while (count < regions - committed_regions() && states_[first + count] == kAbsent) ++count;
    if (!Commit(first, count)) return;
  }
  while (committed_regions() > regions && free_regions() > 0) {
    const uint64_t last = states_.rfind(kFree);
    uint64_t count = 1;
    while (count < committed_regions() - regions && states_[last - count] == kFree) ++count;
    Uncommit(last + 1 - count, count);
  }
}

std::shared_ptr<RememberedSet> Space::NewRememberedSet() {
  return std::make_shared<RememberedSet>(RememberedSet::Config{
      .cards_per_region = CardIndexOf(region_bytes()),
      .array_cards = options_.remset_array_cards,
      .max_bitmaps = options_.remset_max_bitmaps,
      .buffer_cards = options_.remset_buffer_cards,
      .workers = max_workers() + 1,
      .events = &events_,
  });
}

uint64_t Space::CountRegions(RegionType type) {
  return std::ranges::count(regions(), type, &Region::type);
}

EnumArray<Pool, uint64_t> Space::CountPools() {
  EnumArray<Pool, uint64_t> used;
  for (const Region& region : regions()) {
    used[PoolOf(region)] += region.humongous_object != 0 ? region_bytes() : region.used();
  }
  return used;
}

void Space::RecountPools() {
  const EnumArray<Pool, uint64_t> used = CountPools();
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) pools_.Set(pool, used[pool]);
}

}  // namespace tenure::fast::inline TENURE_BUILD
