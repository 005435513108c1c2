// References and finalizers on an opaque heap, which decides them at moments that nobody sees.
//
// An object only grows weaker until the program gets it back, so what may be cleared is judged when
// it is seen cleared, by how its referent stands then. Getting an object back from a finalizer, or
// from a reference that outlasts finalizers, undoes that. All that was not strongly reachable at
// that moment is then marked `revived`, and is excused from the rules that come before finalizers.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/oracle/standing.h"

namespace tenure::props {

Interpreter::Standing Interpreter::TakeStanding() {
  ref::Graph& graph = model_.graph;
  Standing standing;
  const auto trace = [&] {
    model_.Trace(standing.finalizable);
    std::vector<Strength> strengths(model_.records.size());
    for (const Word object : graph.objects())
      strengths[ref::IndexOf(object)] = graph.StrengthOf(object);
    return strengths;
  };
  standing.from_roots = trace();
  for (const Word object : graph.objects()) {
    if (graph.FinalizerOf(object) == ref::Finalizer::kRegistered)
      standing.finalizable.push_back(object);
  }
  standing.from_finalizers_too = standing.finalizable.empty() ? standing.from_roots : trace();
  return standing;
}

bool Interpreter::ClearsLate(Word reference) const {
  const std::optional<Opaque>& opaque = stage_.target.opaque;
  return opaque && opaque->clears_late.at(static_cast<size_t>(model_.graph.KindOf(reference)));
}

void Interpreter::NoteRevival() {
  model_.Trace();
  for (const Word object : model_.graph.objects()) {
    model_.RecordOf(object).revived |= model_.graph.StrengthOf(object) < Strength::kStrong;
  }
}

void Interpreter::Observe(Word reference, bool cleared, const Standing* standing) {
  const auto complain = [&](const char* deed) {
    Violate(Property::kReferences, model_.Describe(reference) + deed);
  };
  const Word referent = model_.graph.ReferentOf(reference);
  if (referent == 0) return cleared ? void() : complain(" was cleared, and no longer is");
  Record& record = model_.RecordOf(referent);
  const bool early_weak =
      model_.graph.KindOf(reference) == ObjectKind::kWeak && !ClearsLate(reference);
  if (!cleared) {
    if (model_.RecordOf(reference).must_be_cleared) {
      complain(" was not cleared before the finalizer of its referent became due");
    }
    return;
  }
  ++stage_.tally.checks[Property::kReferences];
  const Standing taken = standing == nullptr ? TakeStanding() : Standing();
  const Standing& now = standing == nullptr ? taken : *standing;
  if (now.Of(referent) == Strength::kStrong && (ClearsLate(reference) || !record.revived)) {
    complain(" was cleared while its referent was strongly reachable");
  } else if (ClearsLate(reference) && now.WithFinalizers(referent) == Strength::kStrong) {
    complain(" was cleared while a finalizer could still reach its referent");
  }
  record.doomed |= early_weak;
  model_.graph.Clear(reference);
}

void Interpreter::GetFromOpaque(Name to, Name reference, bool key) {
  const Word object = model_.roots[reference];
  // Holding the key keeps an ephemeron from being cleared between the two calls.
  const auto held_key = static_cast<Root>(model_.names.size());
  const RawWord referent_word = actor_->Referent(held_key, reference);
  const RawWord seen = key ? actor_->Assign(to, held_key) : actor_->EphemeronValue(to, reference);
  actor_->Assign(held_key, kNull);
  Observe(object, referent_word == 0);
  const Word referent = model_.graph.ReferentOf(object);
  if (referent == 0) return Receive(to, seen, kChosenNull);
  if (ClearsLate(object)) NoteRevival();
  if (const Record& record = model_.RecordOf(referent); record.doomed && !record.revived) {
    Violate(Property::kReferences,
            absl::StrFormat("%s gave %s, to which a weak reference had been cleared",
                            model_.Describe(object), model_.Describe(referent)));
  }
  Compare(referent_word, referent);
  Receive(to, seen, key ? referent : model_.graph.SlotsOf(object)[kEphemeronValueSlot]);
}

void Interpreter::ReviveFromOpaque(Name to) {
  const bool owed = std::exchange(stage_.finalizer_owed, false);
  const RawWord word = actor_->TakeFinalizable(to);
  if (word == 0) {
    if (owed) {
      Violate(Property::kCompleteness,
              "no finalizer is due, though a full collection should have made one so");
    }
    return Receive(to, word, kChosenNull);
  }
  ++stage_.tally.checks[Property::kReferences];
  const Standing standing = TakeStanding();
  const auto found = std::ranges::find(standing.finalizable, word,
                                       [&](Word object) { return model_.RawOf(object); });
  if (found == standing.finalizable.end()) {
    return Violate(Property::kReferences,
                   "a finalizer became due for what is no object that awaits one");
  }
  const Word object = *found;
  if (!model_.RecordOf(object).revived) {
    if (standing.Of(object) == Strength::kStrong) {
      return Violate(Property::kReferences, "the finalizer of " + model_.Describe(object) +
                                                " became due while it was strongly reachable");
    }
    for (const Word other : model_.graph.objects()) {
      Record& record = model_.RecordOf(other);
      record.must_be_cleared |= model_.graph.KindOf(other) == ObjectKind::kWeak &&
                                !ClearsLate(other) && model_.graph.ReferentOf(other) == object &&
                                standing.Of(other) == Strength::kStrong && !record.revived;
    }
  }
  NoteRevival();
  model_.graph.SetFinalizer(object, ref::Finalizer::kTaken);
  model_.roots[to] = object;
}

}  // namespace tenure::props
