#include "tests/oracle/wrong_collectors.h"

#include <atomic>
#include <cstring>

#include "props/subject/heap_subject.h"
#include "props/subject/targets.h"
#include "tenure/fast/g1/heap.h"

namespace tenure::props {
namespace {

using enum Fault;
using Heap = G1Heap<>;

Fault fault = kNone;

ObjectKind ActingKind(ObjectKind kind) {
  using enum ObjectKind;
  if (kind == kSoft && fault == kSoftActsWeak) return kWeak;
  if (kind == kWeak && fault == kWeakActsSoft) return kSoft;
  if (kind == kWeak && fault == kWeakActsPhantom) return kPhantom;
  return kind == kPhantom && fault == kPhantomActsWeak ? kWeak : kind;
}

class WrongActor final : public HeapActor<Heap> {
 public:
  using HeapActor::HeapActor;

  RawWord Allocate(Root to, Blueprint blueprint) override {
    if (blueprint.length > 1000 && (fault == kRefusesAtOnce || WastesSpace(blueprint))) {
      return Put(to, {});
    }
    while (fault == kCollectsForEver) mutator_.Collect(Collection::kFull);
    const RawWord word = HeapActor::Allocate(to, blueprint);
    if (fault == kLeaks) mutator_.NewHandle(FromRaw(word));
    if (fault == kDoesNotZero) Scribble(to);
    return word;
  }

  void Store(Place place, Root value) override {
    if (fault == kNoPreBarrier) WriteBehindTheBarriers(place, {});
    if (fault == kNoPostBarrier) {
      HeapActor::Store(place, kNull);
      WriteBehindTheBarriers(place, Get(value));
    } else {
      HeapActor::Store(place, value);
    }
  }

  uint32_t IdentityHash(Root object) override {
    return fault == kHashIsAddress ? Get(object).word() : HeapActor::IdentityHash(object);
  }

  RawWord NewReference(Root to, TypeId type, Root referent, Root value,
                       QueueNumber queue) override {
    Shape shape = state_.types[type].shape;
    shape.kind = ActingKind(shape.kind);
    const Layout layout = state_.heap->RegisterLayout(shape).value();
    Grown(state_.type_by_layout, layout.id()) = type;
    state_.types[type].layout = layout;
    return HeapActor::NewReference(to, type, referent, value, fault == kForgetsQueues ? 0 : queue);
  }

  bool RegisterFinalizer(Root object) override {
    return fault == kForgetsFinalizers || HeapActor::RegisterFinalizer(object);
  }

  void NewPin(PinId pin, Root object) override {
    if (fault != kPinsOnlyHold) return HeapActor::NewPin(pin, object);
    Grown(state_.pins, pin).cell = mutator_.NewHandle(Get(object)).cell;
  }

  void NewWeak(WeakId weak, Root value) override {
    if (fault == kWeakHandlesAreStrong) mutator_.NewHandle(Get(value));
    HeapActor::NewWeak(weak, value);
  }

  void Collect(Collection collection) override {
    const std::atomic<bool> never = false;
    if (fault == kDeadlocks) never.wait(false);
    while (fault == kSpins && !never) {
    }
    if (fault == kCrashes) Fatal("a planted crash");
    if (fault == kScribbles) Scribble(1);
    HeapActor::Collect(collection);
  }

 private:
  bool WastesSpace(Blueprint blueprint) {
    return fault == kWastesSpace &&
           HeapActor::Allocate(kNull, {blueprint.type, 3 * blueprint.length}) == 0;
  }

  void Scribble(Root object) {
    VisitPayload(object,
                 [](std::span<std::byte> bytes, uint64_t) { bytes.back() = ~bytes.back(); });
  }

  void WriteBehindTheBarriers(Place place, Value value) {
    const Value object = Get(place.object);
    const size_t offset = header::kBytes + TypeOf(object).Slot(place.slot) * sizeof(Value);
    std::memcpy(mutator_.Payload(object, offset), &value, sizeof(value));
  }
};

}  // namespace

Target WrongCollector(Fault chosen) {
  fault = chosen;
  return HeapSubject<Heap, WrongActor>::Declare(ProductionTargets().front(), "narrow");
}

}  // namespace tenure::props
