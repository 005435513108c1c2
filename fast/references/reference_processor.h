// Decides what becomes of references, finalizers, ephemerons and weak handles, at the end of any
// trace: an evacuation, Remark or a full collection.
//
//   1. Trace the values of ephemerons with live keys, and the holdings of live objects, to a
//   fixpoint.
//   2. Clear the soft and weak references whose referents have not been reached.
//   3. Make due the finalizers of objects not reached, and trace from those, ephemerons again too.
//   4. Clear what still refers to an object not reached: phantom references, references first
//      found in step 3, ephemerons, weak handles and weak tables. Make destructors due.

#ifndef TENURE_FAST_REFERENCES_REFERENCE_PROCESSOR_H_
#define TENURE_FAST_REFERENCES_REFERENCE_PROCESSOR_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "tenure/fast/references/tracer.h"
#include "tenure/fast/regions/space.h"
#include "tenure/fast/roots/root_set.h"
#include "tenure/fast/threads/gang.h"

namespace tenure::fast::inline TENURE_BUILD {

class ReferenceProcessor {
 public:
  // Whether the trace could have missed an object in an old region.
  enum class Scope : uint8_t { kYoung, kAll };

  ReferenceProcessor(Space& space, RootSet& roots, Gang& gang)
      : space_(space), roots_(roots), gang_(gang) {}

  // By a mutator. False if the object has been registered before.
  bool RegisterFinalizer(Offset object);

  void Process(Tracer& tracer, Scope scope) { Process(tracer, scope, /*may_defer=*/false); }
  // The same, but leaves the soft and weak references that have no queue, unless a finalizer could
  // revive their referents. Until SettleUnqueued, which may run beside the mutators, those that
  // `tracer` has not reached must be read as cleared.
  void ProcessAllButUnqueued(Tracer& tracer) { Process(tracer, Scope::kAll, /*may_defer=*/true); }
  void SettleUnqueued(Tracer& tracer, Gang& gang) { Settle(tracer, &Discovered::unqueued, gang); }

  // In a pause. `visit` may rewrite each object that is known outside the heap without being a
  // root.
  void ForEachWeakRoot(const std::function<void(Offset&)>& visit);

 private:
  void TraceEphemerons(Tracer& tracer, WaitingEphemerons& waiting);
  void Process(Tracer& tracer, Scope scope, bool may_defer);
  void Settle(Tracer& tracer, ReferenceList Discovered::* list, Gang& gang);
  void FinalizeUnreached(Tracer& tracer, Scope scope, WaitingEphemerons& waiting);
  // Gives the kind of reference that it cleared; kPlain if it was cleared already.
  ObjectKind Clear(Offset reference);
  Offset ReferentOf(Offset reference) const;

  Space& space_;
  RootSet& roots_;
  Gang& gang_;

  // Objects with finalizers not yet due. A young pause looks only at the first list, which may
  // also hold objects that have since become old.
  Mutex mutex_;
  std::vector<Offset> young_finalizable_;
  std::vector<Offset> old_finalizable_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REFERENCES_REFERENCE_PROCESSOR_H_
