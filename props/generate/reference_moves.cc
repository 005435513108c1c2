// Moves with reference objects, finalizers and the kinds of root.

#include <algorithm>

#include "props/generate/author.h"

namespace tenure::props {

using enum OpKind;

// A humongous one is old before it is initialised.
uint64_t Author::AnyFieldBytes() {
  return choices_.OneIn(plan_.large_one_in) ? options_.region_bytes / 2 : choices_.Among({0, 0, 8});
}

void Author::NewReference() {
  const Name referent = Victim();
  // Two references to one object must clear together.
  for (uint64_t count = choices_.OneIn(4) ? 2 : 1; count > 0; --count) {
    const Name reference = AnyName();
    Emit(kReference, {reference, choices_.OneIn(32) ? kNull : referent},
         {choices_.Among({1, 1, 0, 2}), choices_.Among({0, 0, 1, 2}), choices_.Among({0, 0, 1}),
          AnyFieldBytes()});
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
    Emit(kEphemeron, {ephemeron, key, value},
         {choices_.Among({0, 0, 1}), choices_.Among({0, 1}), AnyFieldBytes()});
    if (value != ephemeron) Emit(kDrop, {value});
    MaybeBury(ephemeron);
    value = key;
  }
  Release(value);
}

// Makes an object strongly reachable that the marker has no reason to find.
// Only one end's key is kept. Whichever way a collector goes through the table, one of the two
// directions needs a round for each link.
void Author::ChainEphemerons() {
  constexpr Name kScratch = Sketch::kScratch;
  const Name table = choices_.Between(1, 3);
  const Name first = table + 3;
  const Name last = table + 6;
  const uint64_t links = choices_.Between(3, 12);
  const bool forwards = choices_.OneIn(2);
  Emit(kNew, {table}, {links});
  EmitNew(first);
  Emit(kSet, {last, first});
  for (uint64_t link = 0; link < links; ++link) {
    Emit(kNew, {kScratch}, {0, 8});
    Emit(kEphemeron, {last, forwards ? last : kScratch, forwards ? kScratch : last});
    Emit(kStore, {table, last}, {link});
    Emit(kSet, {last, kScratch});
  }
  Emit(kDrop, {kScratch});
  Emit(kDrop, {forwards ? last : first});
}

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

// Long lists of references, queues and roots are worked through in batches.
void Author::Crowd() {
  constexpr Name kScratch = Sketch::kScratch;
  constexpr uint64_t kHeapBytesEach = 256;
  const Name head = AnyName();
  const Name referent = AnyName();
  const uint64_t count =
      std::min(options_.max_heap_bytes / kHeapBytesEach, choices_.Among({300, 4200}));
  const uint64_t queue = choices_.Below(3);
  const bool ephemerons = plan_.features.has(Feature::kEphemerons) && choices_.OneIn(4);
  const bool finalizers = plan_.features.has(Feature::kFinalizers) && choices_.OneIn(4);
  EmitNew(referent);
  Repeat(count, [&] {
    if (ephemerons) {
      Emit(kEphemeron, {kScratch, referent, head}, {queue, 1});
    } else {
      Emit(kReference, {kScratch, referent}, {choices_.Below(3), queue, 1});
    }
    Emit(kStore, {kScratch, head});
    Emit(kSet, {head, kScratch});
    if (finalizers) Emit(kFinalizer, {head});
  });
  Emit(kDrop, {kScratch});
  for (const Name dropped : {choices_.OneIn(2) ? referent : head, head}) {
    Emit(kDrop, {dropped});
    choices_.OneIn(2) ? CollectYoung() : CollectFully();
  }
  // Every later pause would have to walk them.
  Repeat(count, [&] {
    if (queue != 0) Emit(kDequeue, {head}, {queue});
    if (finalizers) Emit(kRevive, {head});
    Emit(kDrop, {head});
  });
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
  const bool in_table = plan_.features.has(Feature::kRuntimeServices) && choices_.OneIn(3);
  Emit(in_table ? kWeakEntry : kWeakHandle, {weak, victim});
  Release(victim);
}

void Author::ChangeHolder() {
  const bool pins = plan_.features.has(Feature::kRuntimeServices);
  const Holder last = plan_.has_ranges ? Holder::kRange
                      : pins           ? Holder::kPinningSource
                                       : Holder::kSource;
  Emit(kHold, {AnyName()}, {choices_.Between(0, static_cast<uint64_t>(last))});
}

}  // namespace tenure::props
