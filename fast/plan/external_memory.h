#ifndef TENURE_FAST_PLAN_EXTERNAL_MEMORY_H_
#define TENURE_FAST_PLAN_EXTERNAL_MEMORY_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "tenure/fast/sync/threads.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

// Counts what objects own outside the heap, and says when that calls for a collection: when it has
// grown, since the last one, by as much as it or the heap then held. So the work of collecting
// stays in proportion to the memory that is at stake.
class ExternalMemory {
 public:
  explicit ExternalMemory(uint64_t step) : step_(step) {}

  // Whether a young pause is due, which the caller then runs.
  bool Add(uint64_t bytes, uint64_t heap_bytes) {
    const Lock lock(mutex_);
    total_ += std::min(bytes, kMost - total_);
    return Passed(young_floor_, Headroom(young_floor_, heap_bytes));
  }
  // After that pause and its destructors: whether a whole cycle is due as well.
  bool NeedsCycle(uint64_t heap_bytes) {
    const Lock lock(mutex_);
    return Passed(cycle_floor_, Headroom(cycle_floor_, heap_bytes) / 2);
  }
  void Remove(uint64_t bytes) {
    const Lock lock(mutex_);
    if (kChecked && bytes > total_ && total_ != kMost) Fatal(misuse::kExternalBytes);
    total_ -= std::min(bytes, total_);
    young_floor_ = std::min(young_floor_, total_);
    cycle_floor_ = std::min(cycle_floor_, total_);
  }
  uint64_t total() const {
    const Lock lock(mutex_);
    return total_;
  }

 private:
  static constexpr uint64_t kMost = std::numeric_limits<uint64_t>::max();

  uint64_t Headroom(uint64_t floor, uint64_t heap_bytes) const {
    return std::max({step_, floor, heap_bytes});
  }
  bool Passed(uint64_t& floor, uint64_t headroom) const {
    if (total_ - floor <= headroom) return false;
    floor = total_;
    return true;
  }

  const uint64_t step_;
  mutable Mutex mutex_;
  uint64_t total_ = 0;
  // The least that it has been since each kind of collection was last due.
  uint64_t young_floor_ = 0;
  uint64_t cycle_floor_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_EXTERNAL_MEMORY_H_
