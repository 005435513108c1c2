#ifndef TENURE_FAST_VERIFY_VERIFIER_H_
#define TENURE_FAST_VERIFY_VERIFIER_H_

#include <optional>

#include "tenure/fast/mark/marker.h"
#include "tenure/fast/references/reference_processor.h"
#include "tenure/fast/regions/space.h"
#include "tenure/fast/remember/refiner.h"
#include "tenure/fast/roots/root_set.h"

namespace tenure::fast::inline TENURE_BUILD {

// A stopped heap whose TLABs are retired.
struct HeapView {
  // What a load would give, were it to move nothing.
  uint64_t PeekSlot(Offset object, Offset slot) const {
    return relocator == nullptr ? space.objects().ReadSlot(slot) : PeekColouredSlot(object, slot);
  }
  uint64_t PeekColouredSlot(Offset object, Offset slot) const;

  Space& space;
  const World& world;
  RootSet& roots;
  ReferenceProcessor& references;
  const Refiner& refiner;
  const Marker& marker;
  SatbQueue& satb;
  const Relocator* relocator;  // Null unless slots are coloured.
  // From Remark until Cleanup, the candidates' remembered sets may lack cards.
  bool rebuilding = false;
};

// Checks the collector's metadata against the objects, changing nothing. The error starts with the
// name of the invariant; those that spec/proofs relies on have the same names there.
std::optional<Error> VerifyHeap(const HeapView& heap);

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_VERIFY_VERIFIER_H_
