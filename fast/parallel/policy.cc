#include "tenure/fast/parallel/policy.h"

#include <algorithm>

#include "tenure/fast/policy/quantities.h"

namespace tenure::fast::inline TENURE_BUILD {

void ThroughputPolicy::RecordEvacuation(const Evacuation& pause) {
  RecordYoung(pause);
  paused_time_ += Real(pause.sample.total_time);
  allocated_bytes_ += Real(pause.sample.eden_bytes);
}

void ThroughputPolicy::RecordFullCollection(Duration time) {
  paused_time_ = Real(time);
  allocated_bytes_ = 0;
  largest_eden_ = eden_target_;
}

Allocator::Limits ThroughputPolicy::Allow(const Occupancy& heap) {
  eden_target_ = EdenThatFits(heap.max, heap, /*reserve=*/0, /*old_bytes=*/0);
  largest_eden_ = std::max(largest_eden_, eden_target_);
  return {.eden = eden_target_,
          .humongous = MostHumongous(heap),
          .spare = SpaceToCopy(eden_target_, heap, 0),
          .least_spare = SpaceToCopy(0, heap, 0)};
}

// The cost of a byte, over the whole round from one full collection to the next, is least if the
// round ends as soon as a young pause costs more than that average. Until eden has halved, a
// difference is taken for noise.
bool ThroughputPolicy::WantsFullCollection(const Occupancy& heap) const {
  if (heap.eden > 0 && SpaceToCopy(heap.eden, heap, 0) > heap.max - heap.used()) return true;
  return 2 * eden_target_ < largest_eden_ &&
         PredictYoungTime(eden_target_, heap) * allocated_bytes_ >
             paused_time_ * Real(Bytes(eden_target_));
}

}  // namespace tenure::fast::inline TENURE_BUILD
