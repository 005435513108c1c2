// Parallel: a generational collector that does all its work in pauses, for throughput. Serial is
// the same with one worker and no threads, as is Parallel under -XX:+UseSerialGC. spec/collector.h
// documents their interface.

#ifndef TENURE_FAST_PARALLEL_HEAP_H_
#define TENURE_FAST_PARALLEL_HEAP_H_

#include <memory>

#include "tenure/fast/heap/heap.h"

namespace tenure {
namespace fast::inline TENURE_BUILD {

struct Parallel {
  static constexpr Barriers kBarriers = {};
  static Result<std::unique_ptr<Plan>> CreatePlan(const Options& options, SlotFormat format);
};

struct Serial {
  static constexpr Barriers kBarriers = {};
  static Result<std::unique_ptr<Plan>> CreatePlan(const Options& options, SlotFormat format);
};

}  // namespace fast::inline TENURE_BUILD

inline namespace TENURE_BUILD {
template <class Slots = Narrow<>>
using ParallelHeap = fast::BasicHeap<Slots, fast::Parallel>;
template <class Slots = Narrow<>>
using SerialHeap = fast::BasicHeap<Slots, fast::Serial>;
}  // namespace TENURE_BUILD

static_assert(Collector<ParallelHeap<>> && Collector<SerialHeap<>>);

}  // namespace tenure

#endif  // TENURE_FAST_PARALLEL_HEAP_H_
