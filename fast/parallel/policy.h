#ifndef TENURE_FAST_PARALLEL_POLICY_H_
#define TENURE_FAST_PARALLEL_POLICY_H_

#include <cstdint>

#include "tenure/fast/allocate/allocator.h"
#include "tenure/fast/policy/generations.h"

namespace tenure::fast::inline TENURE_BUILD {

// Eden is as large as space allows, and a full collection comes once old has squeezed it.
class ThroughputPolicy : public GenerationPolicy {
 public:
  explicit ThroughputPolicy(const Options& options) : GenerationPolicy(options) {}

  void RecordEvacuation(const Evacuation& pause);
  void RecordFullCollection(Duration time);

  Allocator::Limits Allow(const Occupancy& heap);
  // In place of the young pause that allocation calls for.
  bool WantsFullCollection(const Occupancy& heap) const;

 private:
  // Since the last full collection began, or the heap.
  double paused_time_ = 0;
  double allocated_bytes_ = 0;
  uint64_t largest_eden_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PARALLEL_POLICY_H_
