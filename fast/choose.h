// For programs that choose their collector from flags.

#ifndef TENURE_FAST_CHOOSE_H_
#define TENURE_FAST_CHOOSE_H_

#include "tenure/fast/g1/heap.h"
#include "tenure/fast/parallel/heap.h"
#include "tenure/fast/z/heap.h"

namespace tenure::inline TENURE_BUILD {

// Gives body.operator()<Heap>() for the heap type that `options` name, which is G1's by default.
// Z's has the same tags in wide slots.
template <class Slots = Narrow<>, class Body>
auto WithChosenHeap(const Options& options, Body body) {
  switch (options.collector) {
    case CollectorChoice::kParallel:
    case CollectorChoice::kSerial:
      return body.template operator()<ParallelHeap<Slots>>();
    case CollectorChoice::kZ:
      return body.template operator()<ZHeap<typename Slots::Widened>>();
    default:
      return body.template operator()<G1Heap<Slots>>();
  }
}

}  // namespace tenure::inline TENURE_BUILD

#endif  // TENURE_FAST_CHOOSE_H_
