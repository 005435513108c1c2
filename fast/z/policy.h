#ifndef TENURE_FAST_Z_POLICY_H_
#define TENURE_FAST_Z_POLICY_H_

#include <cstdint>

#include "tenure/fast/policy/predictor.h"
#include "tenure/fast/policy/quantities.h"
#include "tenure/fast/policy/size.h"

namespace tenure::fast::inline TENURE_BUILD {

// When Z starts a cycle, what it relocates, and how much memory it keeps. In regions.
class Director : public SizePolicy {
 public:
  explicit Director(const Options& options) : SizePolicy(options) {}

  // About a millisecond of marking.
  static constexpr uint64_t kAssistUnits = 32'768;

  void RecordMarkStart(const Occupancy& heap) {
    runway_bytes_ = Bytes(1 + Excess(heap.max - heap.used(), Reserve(heap)));
  }
  void RecordMarkEnd(uint64_t units) { marking_units_ = units; }
  // From Mark Start until relocation had ended.
  void RecordAllocationDuringCycle(uint64_t bytes) { during_cycle_.Add(Real(bytes)); }

  // What mutators leave for relocation to copy into.
  static uint64_t Reserve(const Occupancy& heap) { return 1 + heap.max / 64; }
  // The size that the heap aims to stay within. It may grow past that, before an allocation stalls.
  uint64_t Capacity(const Occupancy& heap) const;
  // A cycle starts once this many are in use.
  uint64_t Trigger(const Occupancy& heap) const;
  // Whether the room that there was at Mark Start is going faster than the marking is done.
  bool IsMarkingBehind(uint64_t allocated_bytes, uint64_t units) const;
  bool IsWorthRelocating(uint64_t live_bytes) const {
    return options_.stress ||
           live_bytes <= Percent(options_.region_bytes, 100 - options_.fragmentation_percent);
  }

 private:
  uint64_t Headroom() const;

  DecayingAverage during_cycle_{0};
  uint64_t runway_bytes_ = 1;
  uint64_t marking_units_ = 0;  // Of the last cycle.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_Z_POLICY_H_
