#include "tenure/fast/allocate/immovables.h"

#include <cstring>
#include <utility>

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {

// Under the lock throughout, since the search for holes must not meet an object without a header.
Offset Immovables::Allocate(const Allocator::Request& request, bool ignore_limits) {
  const Lock lock(mutex_);
  Offset object = TakeFromGaps(request.size);
  while (object == 0 && regions_searched_ < space_.regions().size()) {
    const Region& region = space_.regions()[regions_searched_++];
    if (!region.IsImmovable() || region.type() != RegionType::kOld) continue;
    FindGaps(region);
    object = TakeFromGaps(request.size);
  }
  if (object == 0) {
    if (!request.immovable) return 0;
    const Region* fresh = allocator_.TakeImmovableRegion(ignore_limits);
    if (fresh == nullptr) return 0;
    // Every other immovable region has been searched.
    regions_searched_ = space_.regions().size();
    FindGaps(*fresh);
    object = TakeFromGaps(request.size);
  }
  if (request.immovable) {
    borrowed_.erase(&space_.RegionOf(object));
  } else {
    space_.events().Add(Event::kPinnedGapUsed);
  }
  std::memset(space_.objects().Address(object), 0, request.size);
  space_.objects().SetHeader(object, request.header);
  space_.block_offsets().Record(object, object + request.size);
  return object;
}

// A hole is used from its end, so that its own block offsets stay right.
Offset Immovables::TakeFromGaps(uint64_t size) {
  const auto best = gaps_.lower_bound(size);
  if (best == gaps_.end()) return 0;
  auto gap = gaps_.extract(best);
  Region& region = space_.RegionOf(gap.mapped());
  gap.key() -= size;
  Offset object = gap.mapped();
  if (object == region.top) {
    gap.mapped() = region.top += size;
    space_.pools().Add(Pool::kOld, size);
  } else {
    object += gap.key();
    space_.objects().WriteFiller(gap.mapped(), object);
    region.dead_bytes -= size;
    space_.events().Add(Event::kImmovableHoleReused);
  }
  if (gap.key() != 0) gaps_.insert(std::move(gap));
  return object;
}

void Immovables::FindGaps(const Region& region) {
  if (region.room() != 0) gaps_.emplace(region.room(), region.top);
  if (!holes_open_ || region.dead_bytes == 0) return;
  ForEachObjectIn(space_, region, {region.bottom, region.top}, [&](Offset object, uint64_t header) {
    if (Objects::IsFiller(header)) gaps_.emplace(space_.objects().SizeOf(header), object);
  });
}

void Immovables::Reset(bool holes_open) {
  const Lock lock(mutex_);
  holes_open_ = holes_open;
  regions_searched_ = 0;
  gaps_.clear();
  for (Region* region : std::exchange(borrowed_, {})) region->set_immovable(false);
  has_borrowed_.Store(false, kRelaxed);
}

void Immovables::BorrowSparseRegions() {
  const Lock lock(mutex_);
  for (Region& region : space_.regions()) {
    if (!region.IsMovableOld() || region.used() - region.dead_bytes > space_.region_bytes() / 2)
      continue;
    if (&region == space_.promotion_region()) space_.set_promotion_region(nullptr);
    region.set_immovable(true);
    borrowed_.insert(&region);
  }
  regions_searched_ = 0;
  gaps_.clear();
  has_borrowed_.Store(!borrowed_.empty(), kRelaxed);
}

}  // namespace tenure::fast::inline TENURE_BUILD
