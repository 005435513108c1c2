// Moves with reference objects, finalizers and the kinds of root.

#include "props/generate/author.h"

namespace tenure::props {

using enum OpKind;

void Author::NewReference() {
  const Name referent = Victim();
  // Two references to one object must clear together.
  for (uint64_t count = choices_.OneIn(4) ? 2 : 1; count > 0; --count) {
    const Name reference = AnyName();
    Emit(kReference, {reference, choices_.OneIn(32) ? kNull : referent},
         {choices_.Among({1, 1, 0, 2}), choices_.Among({0, 0, 1, 2}), choices_.Among({0, 0, 1}),
          choices_.Among({0, 0, 8})});
    MaybeBury(reference);
  }
  Release(referent);
}

// Each value is the next key, or holds its own key.
void Author::NewEphemerons() {
  Name value = Victim();
  for (uint64_t count = choices_.Magnitude(4); count > 0; --count) {
    const Name key = AnyName();
    const Name ephemeron = AnyName();
    if (key == value) break;
    if (sketch_.At(key) == nullptr || choices_.OneIn(2)) EmitNew(key);
    if (choices_.OneIn(4)) Emit(kStore, {value, key});
    Emit(kEphemeron, {ephemeron, key, value}, {choices_.Among({0, 0, 1}), choices_.Among({0, 1})});
    if (value != ephemeron) Emit(kDrop, {value});
    MaybeBury(ephemeron);
    value = key;
  }
  Release(value);
}

// Makes an object strongly reachable that the marker has no reason to find.
void Author::ReadReference() {
  const Name reference = PickName([&](Name name) {
    const Sketch::Object* object = sketch_.At(name);
    return object && object->kind != ObjectKind::kPlain && object->kind != ObjectKind::kPhantom;
  });
  const Name result = AnyName();
  if (reference == kNull || choices_.OneIn(5)) {
    return Emit(kDequeue, {result}, {choices_.Between(1, 2)});
  }
  const bool key = sketch_.At(reference)->kind == ObjectKind::kEphemeron && choices_.OneIn(2);
  Emit(key ? kKey : kGet, {result, reference});
  MaybeBury(result);
}

void Author::Finalize() {
  const Name victim = Victim();
  Emit(kFinalizer, {victim});
  if (plan_.features.has(Feature::kReferences) && choices_.OneIn(3)) {
    Emit(kReference, {AnyName(), victim}, {choices_.Below(3)});
  }
  Release(victim);
}

void Author::Revive() {
  const Name name = AnyName();
  Emit(kRevive, {name});
  if (choices_.OneIn(6)) Emit(kFinalizer, {name});
  MaybeBury(name);
}

void Author::UsePin() {
  const Name pin = choices_.Between(1, 3);
  if (sketch_.HoldsPin(pin) && !choices_.OneIn(4)) {
    if (choices_.OneIn(2)) Emit(kPinLoad, {AnyName(), pin});
    return Emit(kUnpin, {pin});
  }
  const Name victim = Victim();
  Emit(kPin, {pin, victim});
  Release(victim);
}

void Author::UseWeakHandle() {
  const Name weak = choices_.Between(1, 3);
  if (sketch_.HoldsWeakHandle(weak) && !choices_.OneIn(4)) {
    return choices_.OneIn(4) ? Emit(kWeakRelease, {weak}) : Emit(kWeakLoad, {AnyName(), weak});
  }
  const Name victim = Victim();
  Emit(kWeakHandle, {weak, victim});
  Release(victim);
}

void Author::ChangeHolder() {
  const Holder last = plan_.features.has(Feature::kPins) ? Holder::kPinningSource : Holder::kSource;
  Emit(kHold, {AnyName()}, {choices_.Between(0, static_cast<uint64_t>(last))});
}

}  // namespace tenure::props
