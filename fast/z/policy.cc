#include "tenure/fast/z/policy.h"

#include <algorithm>

namespace tenure::fast::inline TENURE_BUILD {

// A stall costs far more than a cycle that starts early.
uint64_t Director::Headroom() const {
  constexpr double kSpikeTolerance = 2;
  return RegionsFor(kSpikeTolerance * during_cycle_.high());
}

// Some room must be left for what is allocated until Relocate Start.
bool Director::IsMarkingBehind(uint64_t allocated_bytes, uint64_t units) const {
  constexpr double kRunwayForMarking = 0.85;
  const double expected = std::max(Real(marking_units_), 1.1 * Real(units));
  return expected * Real(allocated_bytes) / (kRunwayForMarking * Real(runway_bytes_)) >
         Real(units + kAssistUnits);
}

uint64_t Director::Capacity(const Occupancy& heap) const {
  const uint64_t live_percent = 100 - options_.max_heap_free_percent;
  if (live_percent == 0) return heap.max;
  const uint64_t wanted = RegionsFor(Real(live_bytes_)) * 100 / live_percent + Headroom();
  return std::min(heap.max, Reserve(heap) + std::max(wanted, options_.initial_heap_bytes /
                                                                 options_.region_bytes));
}

// Until a cycle has been seen, it starts with half the heap to go.
uint64_t Director::Trigger(const Occupancy& heap) const {
  const uint64_t capacity = Capacity(heap);
  return Excess(capacity, during_cycle_.samples() == 0 ? (capacity + Reserve(heap)) / 2
                                                       : Headroom() + Reserve(heap));
}

}  // namespace tenure::fast::inline TENURE_BUILD
