#include "tenure/fast/policy/size.h"

#include <algorithm>
#include <cmath>

#include "tenure/fast/policy/quantities.h"

namespace tenure::fast::inline TENURE_BUILD {

uint64_t SizePolicy::RegionsFor(double bytes) const {
  return static_cast<uint64_t>(std::ceil(bytes / Real(options_.region_bytes)));
}

bool SizePolicy::WantsSoftCleared(const Occupancy& heap) const {
  constexpr uint64_t kClearSoftPercent = 75;
  return live_bytes_ > Percent(Bytes(heap.max), kClearSoftPercent);
}

uint64_t SizePolicy::SizeForLiveData(const Occupancy& heap) const {
  const auto with_free = [&](uint64_t percent) {
    const uint64_t tenured = heap.used() - heap.eden;
    return percent >= 100 ? heap.max
                          : std::min(heap.max, (tenured * 100 + 99 - percent) / (100 - percent));
  };
  const uint64_t size = std::clamp(heap.committed, with_free(options_.min_heap_free_percent),
                                   with_free(options_.max_heap_free_percent));
  return std::max(size, options_.min_heap_bytes / options_.region_bytes);
}

}  // namespace tenure::fast::inline TENURE_BUILD
