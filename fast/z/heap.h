// Z: a collector with one generation, which marks and moves objects while the program runs. It
// needs wide slots. spec/collector.h documents its interface.

#ifndef TENURE_FAST_Z_HEAP_H_
#define TENURE_FAST_Z_HEAP_H_

#include <memory>

#include "tenure/fast/heap/heap.h"

namespace tenure {
namespace fast::inline TENURE_BUILD {

struct Z {
  static constexpr Barriers kBarriers = {.log = true, .colours = true};
  static Result<std::unique_ptr<Plan>> CreatePlan(const Options& options, SlotFormat format);
};

}  // namespace fast::inline TENURE_BUILD

inline namespace TENURE_BUILD {
template <class Slots = Wide<>>
using ZHeap = fast::BasicHeap<Slots, fast::Z>;
}  // namespace TENURE_BUILD

static_assert(Collector<ZHeap<>> && MovesConcurrently<ZHeap<>>);

}  // namespace tenure

#endif  // TENURE_FAST_Z_HEAP_H_
