// For programs that choose their collector from flags.

#ifndef TENURE_FAST_CHOOSE_H_
#define TENURE_FAST_CHOOSE_H_

#include "tenure/fast/g1/heap.h"
#include "tenure/fast/parallel/heap.h"

namespace tenure::inline TENURE_BUILD {

// Gives body.operator()<Heap>() for the heap type that `options` name, which is G1's by default.
// `body` gives a Result.
template <class Slots = Narrow<>, class Body>
auto WithChosenHeap(const Options& options, Body body)
    -> decltype(body.template operator()<G1Heap<Slots>>()) {
  switch (options.collector) {
    case CollectorChoice::kParallel:
    case CollectorChoice::kSerial:
      return body.template operator()<ParallelHeap<Slots>>();
    case CollectorChoice::kZ:
      return Error{"there is no Z collector (-XX:+UseZGC); there are G1, Parallel and Serial"};
    default:
      return body.template operator()<G1Heap<Slots>>();
  }
}

}  // namespace tenure::inline TENURE_BUILD

#endif  // TENURE_FAST_CHOOSE_H_
