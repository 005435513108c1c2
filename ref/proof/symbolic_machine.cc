#include "tenure/ref/proof/symbolic_machine.h"

#include "absl/strings/str_cat.h"
#include "tenure/spec/result.h"

namespace tenure::ref::proof {

using z3::expr;

SymbolicMachine::SymbolicMachine(Effort effort) : effort_(effort) {
  solver_.set("rlimit", effort_.resource_limit);
  solver_.set("random_seed", 1U);
  for (const expr& axiom : theory_.Axioms()) solver_.add(axiom);
  solver_.push();
}

// Control.

void SymbolicMachine::If(const Bool& condition, const Action& then, const Action& otherwise) {
  const expr outer = path_;
  path_ = outer && condition;
  then();
  path_ = outer && !condition;
  otherwise();
  path_ = outer;
}

void SymbolicMachine::ForEachRoot(Strength strength, const std::function<void(const Word&)>& body) {
  strength_ = strength;
  state_.offered = theory_.EmptySet();
  Prove(theory_.Invariant(state_, strength_));

  AssumeOnlyInvariant(theory_.AnySet());
  const Word root = theory_.FreshWord();
  solver_.add(theory_.Roots(strength)(root));
  Witness("a root is shaded", IsObject(root) && !IsMarked(root));
  body(root);
  Write(state_.offered, root, context_.bool_val(true));
  Prove(theory_.Invariant(state_, strength_));

  AssumeOnlyInvariant(theory_.Roots(strength));
}

void SymbolicMachine::While(const std::function<Bool()>& condition, const Action& body) {
  Prove(theory_.Invariant(state_, strength_));

  AssumeOnlyInvariant(state_.offered);
  solver_.add(condition());
  const State before = state_;
  body();
  const Word object = theory_.FreshWord();
  Witness("a step marks", !before.IsMarked(object) && IsMarked(object));
  Prove(theory_.Invariant(state_, strength_));
  Prove(theory_.Progress(before, state_));

  AssumeOnlyInvariant(state_.offered);
  solver_.add(!condition());
}

Outcome SymbolicMachine::Conclude(Strength weakest) {
  Prove(theory_.Theorem(state_, weakest));
  Witness("marking ends with every strength", theory_.EveryStrengthOccurs(state_, weakest));
  for (const auto& [operation, happens] : witnessed_) {
    if (!happens) Fail(Outcome::kVacuous, operation);
  }
  return outcome_;
}

// The heap and the marks.

expr SymbolicMachine::Is(const Word& object, ObjectKind kind) {
  Require("Is", IsObject(object));
  return theory_.Is(object, kind);
}

expr SymbolicMachine::SlotCount(const Word& object) {
  Require("SlotCount", IsObject(object));
  return theory_.SlotCount(object);
}

expr SymbolicMachine::Slot(const Word& object, const Index& index) {
  Require("Slot", theory_.HasSlot(object, index));
  return theory_.Slot(object, index);
}

void SymbolicMachine::Mark(const Word& object, Strength strength) {
  Require("Mark", IsObject(object));
  Write(state_.strength, object, theory_.Number(strength));
}

// The work lists. Nothing is pushed twice, so a set stands for a stack.

void SymbolicMachine::PushCursor(const Word& object, const Index& index) {
  Push(state_.scanning, object, "PushCursor");
  Write(state_.cursor, object, index);
}

std::pair<expr, expr> SymbolicMachine::PopCursor() {
  const Word object = Pop(state_.scanning, "PopCursor");
  return {object, state_.cursor(object)};
}

void SymbolicMachine::RetryDeferred() {
  Move(state_.deferred, state_.references, context_.bool_val(true), "RetryDeferred");
}

void SymbolicMachine::Await(const Word& key, const Word& ephemeron) {
  Push(state_.waiting, ephemeron, "Await");
  Write(state_.awaited, ephemeron, key);
}

void SymbolicMachine::Wake(const Word& key) {
  Move(state_.waiting, state_.ephemerons, state_.awaited.body == key, "Wake");
}

// The new word is a member if the set has any, and is otherwise unconstrained.
expr SymbolicMachine::AnyMemberOf(const Table& set) {
  const Word member = theory_.FreshWord();
  solver_.add(z3::forall(theory_.any(), z3::implies(set.body, set(member))));
  return member;
}

void SymbolicMachine::Push(Table& set, const Word& object, const std::string& operation) {
  Require(operation, !set(object));
  Write(set, object, context_.bool_val(true));
}

expr SymbolicMachine::Pop(Table& set, const std::string& operation) {
  const Word member = AnyMemberOf(set);
  Require(operation, set(member));
  Write(set, member, context_.bool_val(false));
  return member;
}

void SymbolicMachine::Write(Table& table, const Word& word, const expr& value) {
  table.body = z3::ite(path_ && theory_.any() == word, value, table.body);
}

void SymbolicMachine::Move(Table& from, Table& to, const Bool& which,
                           const std::string& operation) {
  const expr moves = path_ && from.body && which;
  Require(operation, z3::forall(theory_.any(), !(moves && to.body)));
  to.body = to.body || moves;
  from.body = from.body && !moves;
}

// Asking Z3.

void SymbolicMachine::AssumeOnlyInvariant(const Table& offered) {
  if (!path_.is_true()) Fatal("the proof of marking has no rule for a loop inside a branch");
  state_ = theory_.AnyState(offered);
  solver_.pop();
  solver_.push();
  for (const Claim& claim : theory_.Invariant(state_, strength_)) {
    solver_.add(claim.formula);
  }
}

void SymbolicMachine::Require(const std::string& operation, const Bool& precondition) {
  Prove({{absl::StrCat("the precondition of ", operation), z3::implies(path_, precondition)}});
  if (!effort_.witnesses || outcome_.verdict != Outcome::kProved || witnessed_[operation]) return;
  witnessed_[operation] = Check(path_) == z3::sat;
  if (witnessed_[operation]) ++outcome_.witnesses;
}

void SymbolicMachine::Prove(const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) {
    if (outcome_.verdict != Outcome::kProved) return;
    ++outcome_.claims;
    const z3::check_result counterexample = Check(!claim.formula);
    if (counterexample == z3::unsat) continue;
    // The proof has failed. A counterexample is easier to find among small heaps.
    const bool refuted =
        counterexample == z3::sat || Check(!claim.formula && theory_.HeapIsSmall()) == z3::sat;
    Fail(refuted ? Outcome::kRefuted : Outcome::kUnknown, claim.name);
  }
}

void SymbolicMachine::Witness(const std::string& name, const Bool& situation) {
  if (!effort_.witnesses || outcome_.verdict != Outcome::kProved) return;
  ++outcome_.witnesses;
  const z3::check_result witness = Check(situation);
  if (witness == z3::unsat) Fail(Outcome::kVacuous, name);
  if (witness == z3::unknown) Fail(Outcome::kUnknown, name);
}

z3::check_result SymbolicMachine::Check(const Bool& formula) {
  solver_.push();
  solver_.add(formula);
  const z3::check_result result = solver_.check();
  solver_.pop();
  return result;
}

void SymbolicMachine::Fail(Outcome::Verdict verdict, const std::string& claim) {
  if (outcome_.verdict != Outcome::kProved) return;
  outcome_.verdict = verdict;
  outcome_.claim = absl::StrCat(claim, ", while marking at strength ", static_cast<int>(strength_));
}

}  // namespace tenure::ref::proof
