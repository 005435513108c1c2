#include "tenure/fast/allocate/allocator.h"

#include <algorithm>
#include <cstring>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kZeroAheadBytes = 2048;
// Stores retire in order, so one that misses the cache would hold up the program's behind it.
constexpr uint64_t kPrefetchAheadBytes = 2 * kZeroAheadBytes;
// Zeroing more than this would keep a pause waiting for the thread.
constexpr uint64_t kLazyZeroBytes = 64 * kMB;
constexpr uint64_t kFirstTlabBytes = 2048;
constexpr uint64_t kSmallestTlabBytes = 256;
// So that on average half a TLAB a mutator, or 1/64 of eden, is unused at a pause.
constexpr uint64_t kRefillsPerEden = 32;
constexpr uint64_t kWasteLimitStep = 4 * kGranuleBytes;

}  // namespace

Offset Allocator::Bump(Tlab& tlab, uint64_t size) const {
  if (size > tlab.end - tlab.top) return 0;
  const Offset object = tlab.top;
  tlab.top += size;
  if (tlab.top > tlab.zeroed) {
    const Offset zeroed = std::min(tlab.end, AlignUp(tlab.top + 1, kZeroAheadBytes));
    std::memset(space_.objects().Address(tlab.zeroed), 0, zeroed - tlab.zeroed);
    const uint64_t fetched = std::min(zeroed - tlab.zeroed, kPrefetchAheadBytes);
    const std::byte* const ahead = space_.objects().Address(zeroed + kPrefetchAheadBytes - fetched);
    for (uint64_t at = 0; at < fetched; at += kLineBytes) __builtin_prefetch(ahead + at);
    tlab.zeroed = zeroed;
  }
  tlab.limit = tlab.zeroed;
  return object;
}

void Allocator::Retire(Tlab& tlab) const {
  space_.objects().WriteFiller(tlab.top, tlab.end);
  tlab = {.last_size = tlab.last_size, .allocated_before = tlab.allocated()};
}

// Sizes double from a small start, so that a thread that allocates little takes little.
uint64_t Allocator::NextTlabSize(const Tlab& tlab) const {
  uint64_t size = space_.options().tlab_bytes;
  if (size == 0) {
    const uint64_t share =
        limits_.expected_eden * space_.region_bytes() / (kRefillsPerEden * world_.mutator_count());
    size = std::min(std::max(2 * tlab.last_size, kFirstTlabBytes),
                    std::max(share, kSmallestTlabBytes));
  }
  return std::min(AlignUp(size, kGranuleBytes), space_.region_bytes() / 2);
}

bool Allocator::Refill(MutatorState& mutator, uint64_t size) {
  Tlab& tlab = mutator.tlab;
  const uint64_t wanted = NextTlabSize(tlab);
  tlab.last_size = wanted;
  if (size > wanted) return false;
  Retire(tlab);
  const Extent extent = Carve(mutator, size, wanted);
  if (extent.size == 0) return false;
  tlab.start = tlab.top = tlab.limit = tlab.zeroed = extent.start;
  tlab.end = extent.start + extent.size;
  tlab.waste_limit = wanted / space_.options().tlab_refill_waste_fraction;
  return true;
}

Allocator::Block Allocator::AllocateOrdinary(MutatorState& mutator, uint64_t size) {
  Tlab& tlab = mutator.tlab;
  if (tlab.end - tlab.top > tlab.waste_limit) {
    tlab.waste_limit += kWasteLimitStep;
  } else if (space_.options().use_tlab && Refill(mutator, size)) {
    return {Bump(tlab, size), true};
  }
  const Extent extent = Carve(mutator, size, size);
  if (extent.size != 0) {
    tlab.allocated_before += size;
    space_.events().Add(Event::kAllocationOutsideTlab);
  }
  return {extent.start, false};
}

// With one more eden region. A program of humongous objects may never fill eden.
uint64_t Allocator::Spare() const {
  const uint64_t unused = limits_.eden - std::min(limits_.eden, eden_regions() + 1);
  return limits_.spare - (limits_.spare - limits_.least_spare) * unused / limits_.eden;
}

// Where regions are not emptied at each pause, medium objects have their own, so that one that does
// not fit leaves no long tail in a region of small ones.
Region*& Allocator::CursorFor(Cursors& cursors, uint64_t size) const {
  return cursors[space_.coloured() && size > space_.region_bytes() / 8 ? 1 : 0];
}

bool Allocator::TakeEden(const MutatorState& mutator, Region*& cursor) {
  Region* region = space_.Take(RegionType::kEden);
  if (region == nullptr) return false;
  if (!space_.coloured()) QuietenBarrier(mutator.barrier.cards, *region);
  cursor = region;
  eden_regions_.Store(eden_regions() + 1, kRelaxed);
  return true;
}

bool Allocator::ExtendEden(const MutatorState& mutator, uint64_t size) {
  const Lock lock(mutex_);
  Region*& eden = CursorFor(eden_, size);
  return (eden != nullptr && eden->room() >= size) || TakeEden(mutator, eden);
}

Allocator::Extent Allocator::Carve(const MutatorState& mutator, uint64_t least, uint64_t most) {
  const Lock lock(mutex_);
  Region*& eden = CursorFor(eden_, least);
  if (eden == nullptr || eden->room() < least) {
    const bool allowed = (eden_regions() == 0 && limits_.first_eden_may_take_spare) ||
                         (eden_regions() < limits_.eden && space_.available_regions() > Spare());
    if (!allowed || !TakeEden(mutator, eden)) return {};
  }
  const Extent extent = {eden->top, std::min(most, eden->room())};
  eden->top += extent.size;
  space_.pools().Add(Pool::kEden, extent.size);
  return extent;
}

Window Allocator::CarveForCopies(uint64_t least, uint64_t most) {
  const Lock lock(mutex_);
  Region*& region = CursorFor(copies_, least);
  if (region == nullptr || region->room() < least) {
    Region* fresh = space_.Take(RegionType::kOld);
    if (fresh == nullptr) return {0, 0};
    region = fresh;
  }
  const Offset start = region->top;
  region->top += std::min(most, region->room());
  space_.pools().Add(Pool::kOld, region->top - start);
  return {start, region->top};
}

void Allocator::ReturnFromCopies(Window unused) {
  if (unused.begin == unused.end) return;
  const Lock lock(mutex_);
  Region& region = space_.RegionOf(unused.begin);
  if (region.top != unused.end) return space_.objects().WriteFiller(unused.begin, unused.end);
  region.top = unused.begin;
  space_.pools().Subtract(Pool::kOld, unused.end - unused.begin);
}

void Allocator::Free(Region& region) {
  const Lock lock(mutex_);
  space_.pools().Subtract(PoolOf(region), region.used());
  space_.Free(region);
}

// One region at a time, since mutators wait for the lock.
void Allocator::ShrinkTo(uint64_t regions) {
  while (true) {
    const Lock lock(mutex_);
    if (space_.committed_regions() <= regions || space_.free_regions() == 0) return;
    space_.Resize(space_.committed_regions() - 1);
  }
}

bool Allocator::MayTakeTenured(uint64_t regions) const {
  return regions <= limits_.humongous && space_.available_regions() >= regions + Spare();
}

void Allocator::CountTenured(uint64_t regions) {
  limits_.humongous -= std::min(regions, limits_.humongous);
  humongous_regions_ += regions;
}

Region* Allocator::TakeImmovableRegion(bool ignore_limits) {
  const Lock lock(mutex_);
  Region* region = ignore_limits || MayTakeTenured(1) ? space_.Take(RegionType::kOld) : nullptr;
  if (region == nullptr) return nullptr;
  region->set_immovable(true);
  CountTenured(1);
  return region;
}

Allocator::Block Allocator::AllocateHumongous(uint64_t size, bool ignore_limits) {
  const uint64_t count = space_.RegionsFor(size);
  const Lock lock(mutex_);
  if (!ignore_limits && !MayTakeTenured(count)) return {};
  Region* first = space_.TakeHumongous(size);
  if (first == nullptr) return {};
  CountTenured(count);
  space_.pools().Add(Pool::kOld, count * space_.region_bytes());
  space_.events().Add(Event::kHumongousAllocation);
  const std::span<const Region> run(first, count);
  const bool lazily = size >= kLazyZeroBytes && !space_.options().pre_touch;
  return {first->bottom,
          std::ranges::all_of(run, &Region::zeroed) || (lazily && space_.ZeroLazily(run))};
}

void Allocator::Restart() {
  humongous_regions_ = 0;
  eden_ = copies_ = {};
  eden_regions_.Store(0, kRelaxed);
}

}  // namespace tenure::fast::inline TENURE_BUILD
