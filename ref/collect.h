// One full collection, in terms of Graph::Trace:
//
//   1. Trace. What is weaker than `keep` is dead, so far.
//   2. Clear the soft, then the weak references that live and whose referents are dead.
//   3. Make the finalizers of dead objects due, and trace again: due objects are roots.
//   4. Clear every other live reference, ephemeron, weak handle and weak table entry whose referent
//   is still dead.
//   5. Free what is dead, and make its destructors due.
//
// Step 2 comes before step 3 so that no weak reference leads to an object that is being finalized.
// A reference that only a finalizer reaches is dead in step 2, and so is decided in step 4.

#ifndef TENURE_REF_COLLECT_H_
#define TENURE_REF_COLLECT_H_

#include "tenure/ref/monitor.h"
#include "tenure/ref/objects.h"
#include "tenure/ref/root_set.h"
#include "tenure/spec/reachability.h"

namespace tenure::ref {

// `keep` is kSoft, or kStrong to clear soft references.
void MarkAndSweep(Objects& objects, RootSet& roots, Monitor& monitor, Strength keep);

}  // namespace tenure::ref

#endif  // TENURE_REF_COLLECT_H_
