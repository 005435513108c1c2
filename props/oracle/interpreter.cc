#include "props/oracle/interpreter.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/scenario/syntax.h"

namespace tenure::props {

Interpreter::Interpreter(Stage& stage)
    : stage_(stage), model_(stage.model), judge_(stage.judge), actor_(stage.subject.Attach()) {}

void Interpreter::Execute(const Op& op, const Lane* lane) {
  op_ = &op;
  lane_ = lane;
  if (!model_.cleared_trackers.empty()) ReleaseClearedTrackers();
  if (lane != nullptr && WriteInRace(op)) return;
  if (stage_.target.opaque && ExecuteOnOpaque(op)) return;
  switch (op.kind) {
    case OpKind::kNew:
      return New(op);
    case OpKind::kMake:
      return Make(op);
    case OpKind::kWalk:
      return Walk();
    case OpKind::kExternal:
      return op.numbers[0] == 0 ? AddExternal(op.numbers[1]) : RemoveExternal(op.numbers[1]);
    case OpKind::kExpectOom:
      return ExpectOom(op);
    case OpKind::kClone:
      return Clone(op.names[0], op.names[1]);
    case OpKind::kReference:
      return NewReference(static_cast<ObjectKind>(op.numbers[0] + 1), op);
    case OpKind::kEphemeron:
      return NewReference(ObjectKind::kEphemeron, op);
    case OpKind::kChurn:
      return Churn(op.numbers[0]);
    case OpKind::kSample:
      return Sample(op.numbers[0]);
    default:
      if (AccessObject(op) || Steer(op) || AccessReference(op) || Expect(op)) return;
      Fatal("the oracle has no meaning for `" + Print(stage_.scenario, op) + "`");
  }
}

bool Interpreter::Steer(const Op& op) {
  const uint64_t number = op.numbers[0];
  switch (op.kind) {
    case OpKind::kPoll:
      actor_->Poll();
      break;
    case OpKind::kGc:
      Collect(static_cast<Collection>(number));
      break;
    case OpKind::kMark:
      actor_->RunCycleTo(static_cast<CyclePoint>(number));
      Inspect();
      break;
    case OpKind::kMarkStep:
      actor_->StepCycle(number);
      Inspect();
      break;
    case OpKind::kMarkRelease:
      actor_->ReleaseCycle();
      break;
    case OpKind::kRefine:
      actor_->StepRefinement(number);
      break;
    case OpKind::kInjectCopyFailure:
    case OpKind::kInjectOff:
      actor_->InjectCopyFailure(number);
      break;
    case OpKind::kInspect:
      Inspect();
      break;
    default:
      return false;
  }
  return true;
}

void Interpreter::Collect(Collection collection) {
  const Judge::Attempt attempt = judge_.BeginAttempt();
  actor_->Collect(collection);
  if (collection == Collection::kFull && !judge_.CollectedFullySince(attempt)) {
    Violate(Property::kCompleteness, "a full collection was asked for, and none ran");
  }
  if (collection == Collection::kFull && lane_ == nullptr && judge_.last_full().exact) {
    judge_.Violate(model_.destructions.Check(judge_.last_full().deaths));
  }
}

void Interpreter::Inspect() {
  if (judge_.stopped()) return;
  if (stage_.target.opaque) return ProbeHeap(/*after_full_collection=*/false);
  actor_->Inspect([&](const View& view) { judge_.OnInspection(view); });
}

bool Interpreter::Expect(const Op& op) {
  const Word a = model_.roots[op.names[0]];
  const Word b = model_.roots[op.names[1]];
  const auto is = [&](Name name) {
    return absl::StrFormat("`%s` is %s", Spelling(name), model_.Describe(model_.roots[name]));
  };
  switch (op.kind) {
    case OpKind::kExpectNull:
      Require(IsNull(a), [&] { return is(op.names[0]); });
      break;
    case OpKind::kExpectObject:
      Require(ref::IsObject(a), [&] { return is(op.names[0]); });
      break;
    case OpKind::kExpectSame:
      Require(model_.RawOf(a) == model_.RawOf(b),
              [&] { return is(op.names[0]) + ", and " + is(op.names[1]); });
      break;
    case OpKind::kExpectCleared:
    case OpKind::kExpectUncleared:
      ExpectCleared(op.names[0], op.kind == OpKind::kExpectCleared);
      return true;
    case OpKind::kExpectUsedBelow:
      ExpectUsedBelow(op.numbers[0]);
      return true;
    default:
      return false;
  }
  // The model has answered; the collector must agree with it.
  for (const Name name : op.names) Compare(actor_->Assign(kNull, name), model_.roots[name]);
  return true;
}

void Interpreter::ExpectUsedBelow(uint64_t limit) {
  uint64_t used = 0;
  actor_->Inspect([&](const View& view) {
    view.ForEachObject([&](const Sighting& object) { used += object.size; });
  });
  Require(used < limit, [&] { return absl::StrFormat("objects take %d bytes", used); });
}

void Interpreter::Require(bool holds, absl::FunctionRef<std::string()> otherwise) {
  ++stage_.tally.checks[Property::kExpectation];
  if (!holds) Violate(Property::kExpectation, otherwise());
}

Word Interpreter::ObjectIn(Name name) {
  const Word value = model_.roots[name];
  if (ref::IsObject(value)) return value;
  if (value == kChosenNull) {
    Skip();
  } else {
    Invalid(absl::StrFormat("`%s` is %s, not an object", Spelling(name), model_.Describe(value)));
  }
  return 0;
}

std::optional<std::span<Word>> Interpreter::SlotsAt(Place first, uint64_t count) {
  const Word object = ObjectIn(first.object);
  if (object == 0) return std::nullopt;
  if (RacesOnNativeSlots(object)) {
    Invalid(absl::StrFormat("the slots of `%s` are native, and cannot be used in `together`",
                            Spelling(first.object)));
    return std::nullopt;
  }
  const std::span<Word> slots = model_.FieldsOf(object);
  if (first.slot <= slots.size() && count <= slots.size() - first.slot) {
    return slots.subspan(first.slot, count);
  }
  Invalid(absl::StrFormat("slot %d is out of range: `%s` has %d slot%s",
                          std::max(first.slot, slots.size()), Spelling(first.object), slots.size(),
                          slots.size() == 1 ? "" : "s"));
  return std::nullopt;
}

void Interpreter::Violate(Property property, std::string message) {
  judge_.ResumeLine(*op_);
  judge_.Violate(property, std::move(message));
}

void Interpreter::Invalid(const std::string& cause) {
  if (stage_.scenario.lenient) {
    Skip();
  } else {
    judge_.Reject(cause);
  }
}

// What the line would have given is a null that the file did not choose.
void Interpreter::Skip() {
  ++stage_.tally.skipped_operations;
  const Term& first = *std::ranges::find_if(SyntaxOf(op_->kind).terms, &Term::has_name);
  const Name name = op_->names[0];
  if (!first.assigned) return;
  if (first.space == Namespace::kRoot) Receive(name, actor_->Assign(name, kNull), kChosenNull);
  if (first.space == Namespace::kPin) {
    Unpin(name);
    model_.pins[name].object = kChosenNull;
  }
}

void Interpreter::Compare(RawWord seen, Word expected) {
  if (judge_.stopped() || seen == model_.RawOf(expected)) return;
  if (ref::IsObject(expected)) model_.lost = expected;
  Violate(Property::kSafety,
          absl::StrFormat("the collector gave %#x; it should give %s, whose word is %#x", seen,
                          model_.Describe(expected), model_.RawOf(expected)));
}

void Interpreter::Receive(Name to, RawWord seen, Word expected) {
  Compare(seen, expected);
  model_.roots[to] = expected;
}

}  // namespace tenure::props
