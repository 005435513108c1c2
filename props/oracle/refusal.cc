#include "props/oracle/refusal.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"

namespace tenure::props {
namespace {

constexpr uint64_t kRegionsHeldBack = 4;

uint64_t DivideUp(uint64_t a, uint64_t b) { return a / b + (a % b == 0 ? 0 : 1); }

}  // namespace

Occupancy::Occupancy(std::span<const Walk::Visit> survivors, uint64_t region_bytes)
    : region_bytes_(region_bytes) {
  for (const Walk::Visit& visit : survivors) live_bytes_ += visit.sighting.size;
  if (region_bytes == 0) return;

  absl::flat_hash_set<uint64_t> pinned_regions;
  for (const Walk::Visit& visit : survivors) {
    if (visit.pinned) pinned_regions.insert(visit.sighting.offset / region_bytes);
  }
  obstacles_ = regions_ = pinned_regions.size();
  uint64_t movable_bytes = 0;
  uint64_t largest = 0;
  for (const Walk::Visit& visit : survivors) {
    const uint64_t size = visit.sighting.size;
    const bool charged = pinned_regions.contains(visit.sighting.offset / region_bytes);
    if (size > region_bytes / 2) {
      regions_ += DivideUp(size, region_bytes) - (charged ? 1 : 0);
    } else if (!charged) {
      movable_bytes += size;
      largest = std::max(largest, size);
    }
  }
  regions_ += DivideUp(movable_bytes, region_bytes - largest);
}

bool Occupancy::MustFit(uint64_t size, uint64_t capacity, bool scattered) const {
  if (size > capacity) return false;
  if (region_bytes_ == 0) return live_bytes_ + size <= capacity;
  const uint64_t total = capacity / region_bytes_;
  const uint64_t free = total - std::min(total, regions_ + kRegionsHeldBack);
  // However the obstacles lie, one of the gaps between them has its share of the free regions.
  const uint64_t run = scattered ? std::min<uint64_t>(free, 1) : DivideUp(free, obstacles_ + 1);
  return DivideUp(size, region_bytes_) <= run;
}

std::string Occupancy::Describe() const {
  if (region_bytes_ == 0) return absl::StrFormat("%d bytes are live", live_bytes_);
  return absl::StrFormat(
      "%d bytes are live, which need at most %d regions of %d bytes, %d of them pinned",
      live_bytes_, regions_, region_bytes_, obstacles_);
}

}  // namespace tenure::props
