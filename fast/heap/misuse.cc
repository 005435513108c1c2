// How the checked build recognises misuse.

#include "absl/strings/str_format.h"
#include "tenure/fast/heap/mutator_core.h"
#include "tenure/fast/plan/plan.h"
#include "tenure/fast/verify/inspection.h"

namespace tenure::fast::inline TENURE_BUILD {

void MutatorCore::RequireAttached() const {
  if (!state_.in_heap || state_.thread != ThisThread()) Fatal(misuse::kUnattached);
}

// A stale reference is caught unless another object has come to start at the same place.
void MutatorCore::RequireValue(uint64_t word) const {
  RequireAttached();
  Space& space = plan_.parts().space;
  const Offset object = space.objects().Decode(word);
  if (object != 0 && !LooksLikeObject(space, object)) {
    Fatal(
        absl::StrFormat("%s: %#x is no longer an object. Keep it in a Local or a Handle "
                        "across each call that may collect",
                        misuse::kStale.data(), word));
  }
}

uint64_t MutatorCore::RequireObject(uint64_t object, Kinds kinds) const {
  RequireValue(object);
  const Objects& objects = plan_.parts().space.objects();
  if (objects.Decode(object) == 0) Fatal(misuse::kNotAnObject);
  const uint64_t header = objects.Header(objects.Decode(object));
  if ((KindsOf(objects.GeometryOf(header).kind) & kinds) == 0) Fatal(misuse::kWrongKind);
  return header;
}

void MutatorCore::RequireSlots(uint64_t object, size_t first, size_t count) const {
  const uint64_t header = RequireObject(object);
  const Objects& objects = plan_.parts().space.objects();
  if (!objects.GeometryOf(header).HasSlots(objects.LengthOf(header), first, count)) {
    Fatal(misuse::kSlotRange);
  }
}

// The end of the payload is allowed, as for any pointer.
void MutatorCore::RequirePayload(uint64_t object, size_t offset) const {
  const uint64_t header = RequireObject(object);
  const Objects& objects = plan_.parts().space.objects();
  const Geometry& geometry = objects.GeometryOf(header);
  const uint64_t end =
      geometry.has_tail() ? geometry.TailBytes(objects.LengthOf(header)) : geometry.base_size;
  if (offset < geometry.FixedBytes() || offset > end) Fatal(misuse::kPayloadRange);
}

void MutatorCore::AuditStore(Offset slot, uint64_t word) const {
  if (WriteAudit* audit = plan_.parts().audit.get()) audit->NoteStore(slot, word);
}

void MutatorCore::RequireTail(uint64_t object) const {
  const uint64_t header = RequireObject(object);
  if (!plan_.parts().space.objects().GeometryOf(header).has_tail()) Fatal(misuse::kWrongKind);
}

void MutatorCore::RequireLayout(const Layout& layout, uint64_t length, Kinds kinds) const {
  RequireAttached();
  if (!plan_.parts().space.layouts().IsRegistered(layout.id()) ||
      (KindsOf(layout.kind) & kinds) == 0 || (length != 0 && !layout.has_tail())) {
    Fatal(misuse::kWrongKind);
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
