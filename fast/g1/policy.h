// G1's decisions: how large eden may grow, when marking starts, and which old regions are worth
// collecting.

#ifndef TENURE_FAST_G1_POLICY_H_
#define TENURE_FAST_G1_POLICY_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "tenure/fast/policy/generations.h"

namespace tenure::fast::inline TENURE_BUILD {

// Old regions that are collected together.
struct GroupCost {
  friend GroupCost operator+(const GroupCost& a, const GroupCost& b) {
    return {a.regions + b.regions, a.live_bytes + b.live_bytes, a.cards + b.cards};
  }

  uint64_t regions = 0;
  uint64_t live_bytes = 0;
  uint64_t cards = 0;
};

class Policy : public GenerationPolicy {
 public:
  // What the mutators may do before the next evacuation pause. In regions.
  struct Allowance {
    uint64_t eden = 1;
    uint64_t humongous = 0;     // More than there are now.
    uint64_t spare = 0;         // To be left for the pause to copy into.
    uint64_t least_spare = 0;   // The same, while eden is empty.
    uint64_t refine_every = 0;  // Of eden; 0 for never.
    // A few more pauses would leave mixed ones no room to copy into, so a running cycle must end.
    bool running_out = false;
  };

  explicit Policy(const Options& options) : GenerationPolicy(options) {}

  void RecordEvacuation(const Evacuation& pause);
  void RecordCycle(Duration marking_time) {
    marking_time_.Add(static_cast<double>(marking_time.count()));
  }

  // `groups` are the candidates that the next pause may take. Unless `may_start_marking`, there is
  // no point in a pause just to start a cycle.
  Allowance Allow(const Occupancy& heap, std::span<const GroupCost> groups, bool may_start_marking);

  uint64_t MarkingThresholdBytes(const Occupancy& heap) const;
  // The allocation over which mutators that do the marking themselves spread a cycle.
  uint64_t MarkingRunwayBytes(const Occupancy& heap) const;
  // `pending_bytes` are about to be allocated in old.
  bool WantsMarking(const Occupancy& heap, uint64_t pending_bytes) const;

  bool IsWorthCollecting(const GroupCost& region, const Occupancy& heap) const;
  // Given such regions, best first, the sizes of the groups to make of the first ones. Unless
  // `urgent`, the last few are left out if they hold little garbage.
  std::vector<uint64_t> GroupCandidates(std::span<const GroupCost> regions, const Occupancy& heap,
                                        bool urgent) const;
  // Garbage for each nanosecond that it takes to collect.
  double Efficiency(const GroupCost& group) const;
  // How many of `groups`, from the front, a mixed pause takes: at least one.
  uint64_t GroupsToCollect(std::span<const GroupCost> groups, const Occupancy& heap) const;

 private:
  struct Selection {
    uint64_t count = 0;
    GroupCost cost;
  };

  double goal() const { return static_cast<double>(options_.max_pause_ms) * 1e6; }
  // Pauses vary, so one that is planned to take the whole goal misses it half the time.
  double planned_time() const { return 0.6 * goal(); }
  // A goal of over 100 ms says that throughput matters more, so a surge may overrun it.
  double surge_time() const { return std::max(goal(), 3 * goal() - 200e6); }
  double Garbage(const GroupCost& group) const;
  bool IsShortOfSpace(const Occupancy& heap) const;
  double GroupTime(const GroupCost& group) const;
  uint64_t EdenTarget(const Occupancy& heap, const GroupCost& mixed) const;
  Selection Select(std::span<const GroupCost> groups, const Occupancy& heap, double time_limit,
                   double live_bytes_limit, double least_garbage) const;
  uint64_t RefinementInterval(const Occupancy& heap) const;

  uint64_t last_eden_ = 0;
  DecayingAverage allocated_bytes_{0};
  DecayingAverage tenured_bytes_{0};
  DecayingAverage kept_garbage_{0};
  DecayingAverage marking_time_{0};
  DecayingAverage humongous_survival_{1};
  DecayingAverage refined_cards_{0};
  DecayingAverage refinement_yield_{1};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_POLICY_H_
