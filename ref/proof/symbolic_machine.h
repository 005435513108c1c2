// The machine that runs marking.h on Z3 terms, for a heap of any size.
//
// Words are an uninterpreted sort, and the heap and the marker's state are functions on it. A work
// list is a set from which a pop takes any member, so the proof covers every order. A branch runs
// both sides, each under its condition. A loop is cut at the invariant in marking_theory.h: show
// it on entry, forget everything else, and show that one pass through the body keeps it.

#ifndef TENURE_REF_PROOF_SYMBOLIC_MACHINE_H_
#define TENURE_REF_PROOF_SYMBOLIC_MACHINE_H_

#include <z3++.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tenure/ref/proof/marking_theory.h"

namespace tenure::ref::proof {

struct Outcome {
  enum Verdict : uint8_t { kProved, kRefuted, kUnknown, kVacuous };

  Verdict verdict = kProved;
  std::string claim;  // The first that was not proved.
  int claims = 0;
  int witnesses = 0;
};

struct Effort {
  // In Z3's own units of work for one query, so that the outcome does not depend on the machine.
  unsigned resource_limit = 3'000'000;
  // Also shows that the assumptions of each step can be met, and that each operation can happen.
  bool witnesses = true;
};

class SymbolicMachine {
 public:
  using Word = z3::expr;
  using Index = z3::expr;
  using Bool = z3::expr;
  using Action = std::function<void()>;

  explicit SymbolicMachine(Effort effort);

  // After Marking::Run(weakest): the theorem itself.
  Outcome Conclude(Strength weakest);

  void If(const Bool& condition, const Action& then, const Action& otherwise = [] {});
  void While(const std::function<Bool()>& condition, const Action& body);
  void ForEachRoot(Strength strength, const std::function<void(const Word&)>& body);

  Bool IsObject(const Word& word) const { return theory_.IsObject(word); }
  Bool Is(const Word& object, ObjectKind kind);
  Index SlotCount(const Word& object);
  Word Slot(const Word& object, const Index& index);
  Index IndexOf(size_t number) { return context_.int_val(uint64_t{number}); }

  Bool IsMarked(const Word& object) const { return state_.IsMarked(object); }
  void Mark(const Word& object, Strength strength);

  void PushCursor(const Word& object, const Index& index);
  Bool HasCursor() { return Has(state_.scanning); }
  std::pair<Word, Index> PopCursor();

  void PushReference(const Word& object) { Push(state_.references, object, "PushReference"); }
  Bool HasReference() { return Has(state_.references); }
  Word PopReference() { return Pop(state_.references, "PopReference"); }

  void PushEphemeron(const Word& object) { Push(state_.ephemerons, object, "PushEphemeron"); }
  Bool HasEphemeron() { return Has(state_.ephemerons); }
  Word PopEphemeron() { return Pop(state_.ephemerons, "PopEphemeron"); }

  void Defer(const Word& reference) { Push(state_.deferred, reference, "Defer"); }
  void RetryDeferred();
  void Await(const Word& key, const Word& ephemeron);
  void Wake(const Word& key);

 private:
  Word AnyMemberOf(const Table& set);
  Bool Has(const Table& set) { return set(AnyMemberOf(set)); }
  void Push(Table& set, const Word& object, const std::string& operation);
  Word Pop(Table& set, const std::string& operation);
  void Write(Table& table, const Word& word, const z3::expr& value);
  void Move(Table& from, Table& to, const Bool& which, const std::string& operation);

  void AssumeOnlyInvariant(const Table& offered);
  void Require(const std::string& operation, const Bool& precondition);
  void Prove(const std::vector<Claim>& claims);
  void Witness(const std::string& name, const Bool& situation);
  z3::check_result Check(const Bool& formula);
  void Fail(Outcome::Verdict verdict, const std::string& claim);

  const Effort effort_;
  z3::context context_;
  Theory theory_{context_};
  State state_ = theory_.Unmarked();
  Strength strength_ = Strength::kStrong;
  Bool path_ = context_.bool_val(true);
  z3::solver solver_{context_, z3::solver::simple()};  // The axioms, then what is assumed here.
  std::map<std::string, bool> witnessed_;              // By operation.
  Outcome outcome_;
};

// MarksExactlyTheReachable. On any heap, Marking::Run(weakest) stays within its objects and work
// lists, ends after a number of steps linear in the heap, and gives each object its strength.
template <template <class> class Marking>
Outcome ProveMarking(Strength weakest, Effort effort = {}) {
  SymbolicMachine machine(effort);
  Marking<SymbolicMachine>(machine).Run(weakest);
  return machine.Conclude(weakest);
}

}  // namespace tenure::ref::proof

#endif  // TENURE_REF_PROOF_SYMBOLIC_MACHINE_H_
