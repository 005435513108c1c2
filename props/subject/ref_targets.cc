#include "props/subject/heap_subject.h"
#include "props/subject/targets.h"
#include "tenure/ref/heap.h"

namespace tenure::props {

std::vector<Target> RefTargets() {
  using enum Event;
  Target ref = {.collector = "ref", .build = "checked", .has_verifier = true};
  for (const Event event :
       {kFullCollection, kLastResortCollection, kAllocationRefused, kSoftCleared, kWeakCleared,
        kPhantomCleared, kEphemeronCleared, kFinalizerDue, kHeapGrown, kHeapShrunk, kDestructorDue,
        kAmbiguousRoot}) {
    ref.events[event] = true;
  }
  return AtEachSlotFormat<RefHeap>(ref);
}

}  // namespace tenure::props
