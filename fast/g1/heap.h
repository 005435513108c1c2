// G1: a generational collector on regions, with parallel evacuation pauses that keep to a goal and
// concurrent marking. spec/collector.h documents its interface.

#ifndef TENURE_FAST_G1_HEAP_H_
#define TENURE_FAST_G1_HEAP_H_

#include <memory>

#include "tenure/fast/heap/heap.h"

namespace tenure {
namespace fast::inline TENURE_BUILD {

struct G1 {
  static constexpr Barriers kBarriers = {.log = true};
  static Result<std::unique_ptr<Plan>> CreatePlan(const Options& options, SlotFormat format);
};

}  // namespace fast::inline TENURE_BUILD

inline namespace TENURE_BUILD {
template <class Slots = Narrow<>>
using G1Heap = fast::BasicHeap<Slots, fast::G1>;
}  // namespace TENURE_BUILD

static_assert(Collector<G1Heap<>>);

}  // namespace tenure

#endif  // TENURE_FAST_G1_HEAP_H_
