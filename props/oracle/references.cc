// The lines that use reference objects, finalizers, pins and weak handles.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/oracle/interpreter.h"

namespace tenure::props {
namespace {

// Whether a reference has been cleared yet is the collector's choice.
Word Chosen(Word value) { return value == 0 ? kChosenNull : value; }

}  // namespace

bool Interpreter::AccessReference(const Op& op) {
  const Name a = op.names[0];
  const Name b = op.names[1];
  switch (op.kind) {
    case OpKind::kGet:
      Get(a, b);
      break;
    case OpKind::kKey:
      Key(a, b);
      break;
    case OpKind::kDequeue:
      Take(a, model_.queues[op.numbers[0]], actor_->TakeCleared(a, op.numbers[0]));
      break;
    case OpKind::kFinalizer:
      RegisterFinalizer(a);
      break;
    case OpKind::kRevive:
      Take(a, model_.due_finalizers, actor_->TakeFinalizable(a));
      if (const Word object = model_.roots[a]; ref::IsObject(object)) {
        model_.graph.SetFinalizer(object, ref::Finalizer::kTaken);
      }
      break;
    case OpKind::kPin:
      NewPin(a, b);
      break;
    case OpKind::kPinLoad:
      if (HoldsPin(b)) Receive(a, actor_->LoadPin(a, b), model_.pins[b].object);
      break;
    case OpKind::kUnpin:
      HoldsPin(a);
      Unpin(a);
      break;
    case OpKind::kWeakHandle:
    case OpKind::kWeakEntry:
      NewWeak(a, b, /*in_table=*/op.kind == OpKind::kWeakEntry);
      break;
    case OpKind::kWeakLoad:
      if (HoldsWeak(b)) {
        const RawWord seen = actor_->LoadWeak(a, b);
        Receive(a, seen, model_.weak_handles[b]);
      }
      break;
    case OpKind::kWeakRelease:
      if (HoldsWeak(a)) ReleaseWeak(a);
      break;
    default:
      return false;
  }
  return true;
}

void Interpreter::Get(Name to, Name reference) {
  const Word object = ObjectIn(reference);
  if (object == 0) return;
  const ObjectKind kind = model_.graph.KindOf(object);
  const std::span<const Word> slots = model_.graph.SlotsOf(object);
  if (stage_.target.opaque && kind != ObjectKind::kPlain && kind != ObjectKind::kPhantom) {
    GetFromOpaque(to, reference, /*key=*/kind != ObjectKind::kEphemeron);
  } else if (kind == ObjectKind::kEphemeron) {
    const Word value = model_.graph.IsCleared(object) ? kChosenNull : slots[kEphemeronValueSlot];
    Receive(to, actor_->EphemeronValue(to, reference), value);
  } else if (kind == ObjectKind::kSoft || kind == ObjectKind::kWeak) {
    Receive(to, actor_->Referent(to, reference), Chosen(slots[kReferentSlot]));
  } else {
    Invalid(absl::StrFormat("`%s` is %s, not a soft or weak reference or an ephemeron",
                            Spelling(reference), model_.Describe(object)));
  }
}

void Interpreter::Key(Name to, Name ephemeron) {
  const Word object = ObjectIn(ephemeron);
  if (object == 0) return;
  if (model_.graph.KindOf(object) == ObjectKind::kEphemeron) {
    if (stage_.target.opaque) return GetFromOpaque(to, ephemeron, /*key=*/true);
    Receive(to, actor_->Referent(to, ephemeron), Chosen(model_.graph.ReferentOf(object)));
  } else {
    Invalid(absl::StrFormat("`%s` is %s, not an ephemeron", Spelling(ephemeron),
                            model_.Describe(object)));
  }
}

void Interpreter::ExpectCleared(Name reference, bool cleared) {
  const Word object = ObjectIn(reference);
  if (object == 0) return;
  if (model_.graph.KindOf(object) == ObjectKind::kPlain) {
    Invalid(absl::StrFormat("`%s` is %s, not a reference object or an ephemeron",
                            Spelling(reference), model_.Describe(object)));
    return;
  }
  const bool seen = actor_->IsCleared(reference);
  const auto standing = [&] {
    return absl::StrFormat("`%s` is %s", Spelling(reference), seen ? "cleared" : "not cleared");
  };
  if (stage_.target.opaque) Observe(object, seen);
  if (seen != model_.graph.IsCleared(object)) {
    Violate(Property::kReferences, standing() + ", which changed outside a pause");
  }
  Require(seen == cleared, standing);
}

size_t Interpreter::CountRivals() const {
  return lane_ == nullptr ? 0 : lane_->claims.CountRivals(lane_->thread);
}

// Each rival may have taken one that the model still has.
void Interpreter::Take(Name to, std::deque<Word>& queue, RawWord taken) {
  const size_t rivals = CountRivals();
  if (queue.empty() || (taken == 0 && queue.size() <= rivals)) {
    return Receive(to, taken, kChosenNull);
  }
  size_t index = std::min(rivals, queue.size() - 1);
  while (index > 0 && model_.RawOf(queue[index]) != taken) --index;
  Receive(to, taken, queue[index]);
  queue.erase(queue.begin() + static_cast<ptrdiff_t>(index));
}

void Interpreter::RegisterFinalizer(Name name) {
  const Word object = ObjectIn(name);
  if (object == 0) return;
  const bool accepted = actor_->RegisterFinalizer(name);
  if (!accepted && CountRivals() > 0) return;
  const bool first_time = model_.graph.FinalizerOf(object) == ref::Finalizer::kNone;
  if (accepted != first_time) {
    Violate(
        Property::kReferences,
        absl::StrFormat("a finalizer for `%s`, %s, was %s", Spelling(name), model_.Describe(object),
                        first_time ? "refused" : "accepted a second time"));
  }
  if (!first_time) return;
  model_.graph.SetFinalizer(object, ref::Finalizer::kRegistered);
  if (!stage_.target.opaque) Track(name);
}

void Interpreter::Track(Name name) { actor_->NewWeak(model_.AddTracker(model_.roots[name]), name); }

void Interpreter::ReleaseClearedTrackers() {
  for (const WeakId tracker : std::exchange(model_.cleared_trackers, {})) {
    ReleaseWeak(tracker);
    model_.free_trackers.push_back(tracker);
  }
}

void Interpreter::NewPin(Name pin, Name object) {
  if (ObjectIn(object) == 0) return;
  Unpin(pin);
  actor_->NewPin(pin, object);
  model_.pins[pin] = {.object = model_.roots[object]};
}

bool Interpreter::HoldsPin(Name pin) {
  const Word object = model_.pins[pin].object;
  if (object == kChosenNull) Skip();
  if (object == 0) Invalid(absl::StrFormat("the pin `%s` is not held", Spelling(pin)));
  return ref::IsObject(object);
}

void Interpreter::Unpin(Name pin) {
  if (ref::IsObject(std::exchange(model_.pins[pin], {}).object)) actor_->ReleasePin(pin);
}

void Interpreter::NewWeak(Name weak, Name value, bool in_table) {
  ReleaseWeak(weak);
  in_table ? actor_->NewWeakEntry(weak, value) : actor_->NewWeak(weak, value);
  model_.weak_handles[weak] = Chosen(model_.roots[value]);
}

bool Interpreter::HoldsWeak(Name weak) {
  if (model_.weak_handles[weak] != 0) return true;
  Invalid(absl::StrFormat("the weak handle `%s` is not held", Spelling(weak)));
  return false;
}

void Interpreter::ReleaseWeak(WeakId weak) {
  if (std::exchange(model_.weak_handles[weak], 0) != 0) actor_->ReleaseWeak(weak);
}

}  // namespace tenure::props
