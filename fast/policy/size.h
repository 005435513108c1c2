// The decisions that every collector makes. A policy sees only numbers and is told the time, so it
// is tested without a heap.

#ifndef TENURE_FAST_POLICY_SIZE_H_
#define TENURE_FAST_POLICY_SIZE_H_

#include <cstdint>

#include "tenure/fast/sync/build.h"
#include "tenure/spec/options.h"

namespace tenure::fast::inline TENURE_BUILD {

// In regions.
struct Occupancy {
  uint64_t used() const { return eden + survivor + old + humongous; }

  uint64_t max = 0;
  uint64_t committed = 0;
  uint64_t eden = 0;
  uint64_t survivor = 0;
  uint64_t old = 0;
  uint64_t humongous = 0;
};

class SizePolicy {
 public:
  void RecordLiveBytes(uint64_t bytes) { live_bytes_ = bytes; }

  // Soft references go when the heap is so full that it would soon need full collections.
  bool WantsSoftCleared(const Occupancy& heap) const;
  // How many regions to have committed, once what is live is known.
  uint64_t SizeForLiveData(const Occupancy& heap) const;

 protected:
  // `options` are resolved, and outlive the policy.
  explicit SizePolicy(const Options& options) : options_(options) {}

  uint64_t Bytes(uint64_t regions) const { return regions * options_.region_bytes; }
  uint64_t RegionsFor(double bytes) const;

  const Options& options_;
  uint64_t live_bytes_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_POLICY_SIZE_H_
