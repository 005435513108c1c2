#include "tenure/ref/proof/marking_theory.h"

#include "absl/strings/str_cat.h"

namespace tenure::ref::proof {

using z3::expr;
using z3::forall;
using z3::implies;
using z3::ite;

expr Table::operator()(const expr& word) const {
  z3::expr_vector from(word.ctx());
  z3::expr_vector to(word.ctx());
  from.push_back(variable);
  to.push_back(word);
  return expr(body).substitute(from, to);
}

Theory::Theory(z3::context& context)
    : context_(context),
      word_(context.uninterpreted_sort("Word")),
      is_object_(context.function("is_object", word_, context.bool_sort())),
      kind_(context.function("kind", word_, context.int_sort())),
      slot_count_(context.function("slot_count", word_, context.int_sort())),
      slot_(context.function("slot", word_, context.int_sort(), word_)),
      is_root_(context.function("is_root", word_, context.int_sort(), context.bool_sort())),
      bound_(context.function("bound", word_, context.int_sort(), context.bool_sort())),
      x_(context.constant("x", word_)),
      i_(context.int_const("i")) {}

expr Theory::FreshWord() {
  return context_.constant(absl::StrCat("word", ++fresh_names_).c_str(), word_);
}

Table Theory::AnyTable(const z3::sort& range) {
  return {x_, context_.function(absl::StrCat("table", ++fresh_names_).c_str(), word_, range)(x_)};
}

expr Theory::Is(const expr& object, ObjectKind kind) const {
  return kind_(object) == static_cast<int>(kind);
}

expr Theory::HasSlot(const expr& object, const expr& index) const {
  return IsObject(object) && index >= 0 && index < SlotCount(object);
}

expr Theory::Referent(const expr& object) const {
  return Slot(object, context_.int_val(uint64_t{kReferentSlot}));
}

// Of the object x.
expr Theory::SlotRetains(Strength strength, const expr& index, const expr& key_lives) const {
  const auto is = [&](ObjectKind kind) { return Is(x_, kind); };
  return HasSlot(x_, index) && Retains(strength, is, index, key_lives);
}

expr Theory::HoldsRoots(const Set& set, Strength strength) const {
  expr is_root = context_.bool_val(false);
  for (const Strength root : kStrongestFirst) {
    if (root >= strength) is_root = is_root || Roots(root)(x_);
  }
  return forall(x_, implies(is_root && IsObject(x_), set(x_)));
}

expr Theory::HoldsRetained(const Set& set, Strength strength) const {
  const auto lives = [&](const expr& word) { return !IsObject(word) || set(word); };
  const expr retains = SlotRetains(strength, i_, lives(Referent(x_)));
  return forall(x_, i_, implies(set(x_) && retains, lives(Slot(x_, i_))));
}

std::vector<expr> Theory::Axioms() const {
  const expr fewest_slots =
      ite(Is(x_, ObjectKind::kEphemeron), context_.int_val(uint64_t{kEphemeronValueSlot + 1}),
          ite(Is(x_, ObjectKind::kPlain), context_.int_val(0),
              context_.int_val(uint64_t{kReferentSlot + 1})));
  std::vector<expr> axioms = {forall(x_, SlotCount(x_) >= fewest_slots)};
  for (const Strength strength : kStrongestFirst) {
    const Set bound = [&](const expr& word) { return bound_(word, Number(strength)); };
    axioms.push_back(HoldsRoots(bound, strength));
    axioms.push_back(HoldsRetained(bound, strength));
  }
  return axioms;
}

State Theory::Unmarked() const {
  const Table zero = {x_, context_.int_val(0)};
  const Table empty = EmptySet();
  return {zero, empty, zero, empty, empty, empty, empty, {x_, x_}, empty};
}

State Theory::AnyState(const Table& offered) {
  return {.strength = AnyTable(context_.int_sort()),
          .scanning = AnySet(),
          .cursor = AnyTable(context_.int_sort()),
          .references = AnySet(),
          .deferred = AnySet(),
          .ephemerons = AnySet(),
          .waiting = AnySet(),
          .awaited = AnyTable(word_),
          .offered = offered};
}

expr Theory::IsSettled(const State& state, const expr& word) const {
  return !IsObject(word) || state.IsMarked(word);
}

// Nothing is marked too strongly, and nothing is missing from `closed_from` up.
void Theory::AddExactness(std::vector<Claim>& claims, const State& state,
                          Strength closed_from) const {
  for (const Strength strength : kStrongestFirst) {
    const Set marked = [&](const expr& word) { return state.strength(word) >= Number(strength); };
    const auto add = [&](const char* name, const expr& formula) {
      claims.push_back({absl::StrCat(name, " at strength ", static_cast<int>(strength)), formula});
    };
    add("only the reachable are marked",
        forall(x_, implies(marked(x_), bound_(x_, Number(strength)))));
    if (strength < closed_from) continue;
    add("every root is marked", HoldsRoots(marked, strength));
    add("all that a marked object retains is marked", HoldsRetained(marked, strength));
  }
}

std::vector<Claim> Theory::Invariant(const State& state, Strength strength) const {
  const expr no = context_.bool_val(false);
  const expr marked = state.IsMarked(x_);
  const expr is_reference = marked && !Is(x_, ObjectKind::kPlain);
  const expr is_ephemeron = marked && Is(x_, ObjectKind::kEphemeron);
  const expr follows = SlotRetains(strength, context_.int_val(uint64_t{kReferentSlot}), no);
  const expr value = Slot(x_, context_.int_val(uint64_t{kEphemeronValueSlot}));
  const auto is_ordinary = [&](const expr& i) { return SlotRetains(Strength::kStrong, i, no); };
  const auto always = [&](const expr& premise, const expr& conclusion) {
    return forall(x_, implies(premise, conclusion));
  };

  std::vector<Claim> claims = {
      {"marks are on objects, and no weaker than now",
       always(marked, IsObject(x_) && state.strength(x_) >= Number(strength))},
      {"a shaded root is marked", always(state.offered(x_), IsSettled(state, x_))},

      {"a cursor is on an ordinary slot of a marked object",
       always(state.scanning(x_), marked && is_ordinary(state.cursor(x_)))},
      {"an ordinary slot is settled, or its cursor will come to it",
       forall(
           x_, i_,
           implies(marked && is_ordinary(i_), IsSettled(state, Slot(x_, i_)) ||
                                                  (state.scanning(x_) && state.cursor(x_) <= i_)))},

      {"a pushed reference is one", always(state.references(x_), is_reference)},
      {"a deferred reference is too weak for now",
       always(state.deferred(x_), is_reference && !follows && !state.references(x_))},
      {"a referent is settled, or its reference is pushed or deferred",
       always(is_reference,
              IsSettled(state, Referent(x_)) || state.references(x_) || state.deferred(x_))},

      {"a pushed ephemeron is one", always(state.ephemerons(x_), is_ephemeron)},
      {"a waiting ephemeron awaits its own unmarked key",
       always(state.waiting(x_), is_ephemeron && state.awaited(x_) == Referent(x_) &&
                                     !IsSettled(state, Referent(x_)) && !state.ephemerons(x_))},
      {"a value is settled, or its ephemeron is pushed or waiting",
       always(is_ephemeron, IsSettled(state, value) || state.ephemerons(x_) || state.waiting(x_))},
  };
  AddExactness(claims, state, static_cast<Strength>(static_cast<int>(strength) + 1));
  return claims;
}

// Of the object x. It is at most five more than the number of its slots.
expr Theory::WorkLeft(const State& state) const {
  const auto steps = [&](const expr& condition, int count) {
    return ite(condition, context_.int_val(count), context_.int_val(0));
  };
  const expr slots = ite(state.scanning(x_), SlotCount(x_) - state.cursor(x_), context_.int_val(0));
  const expr will_wait = state.ephemerons(x_) && !IsSettled(state, Referent(x_));
  return ite(state.IsMarked(x_),
             slots + steps(state.references(x_), 1) + steps(state.ephemerons(x_), 1) +
                 steps(will_wait || state.waiting(x_), 2),
             SlotCount(x_) + 5);
}

std::vector<Claim> Theory::Progress(const State& before, const State& after) const {
  return {{"no work is added", forall(x_, WorkLeft(after) <= WorkLeft(before))},
          {"some work is done", z3::exists(x_, WorkLeft(after) < WorkLeft(before))},
          {"work left is never negative", forall(x_, WorkLeft(after) >= 0)}};
}

std::vector<Claim> Theory::Theorem(const State& state, Strength weakest) const {
  std::vector<Claim> claims = {
      {"nothing weaker than asked is marked",
       forall(x_, implies(state.IsMarked(x_), state.strength(x_) >= Number(weakest)))}};
  AddExactness(claims, state, weakest);
  return claims;
}

expr Theory::EveryStrengthOccurs(const State& state, Strength weakest) {
  expr all_occur = context_.bool_val(true);
  expr is_one_of_them = context_.bool_val(false);
  const auto add = [&](Strength strength) {
    const expr object = FreshWord();
    all_occur = all_occur && IsObject(object) && state.strength(object) == Number(strength);
    is_one_of_them = is_one_of_them || x_ == object;
  };
  add(Strength::kNone);
  for (const Strength strength : kStrongestFirst) {
    if (strength >= weakest) add(strength);
  }
  return all_occur && forall(x_, is_one_of_them && SlotCount(x_) == 0);
}

expr Theory::HeapIsSmall() {
  const expr a = FreshWord();
  const expr b = FreshWord();
  const expr c = FreshWord();
  return forall(x_, (x_ == a || x_ == b || x_ == c) && SlotCount(x_) <= 4);
}

}  // namespace tenure::ref::proof
