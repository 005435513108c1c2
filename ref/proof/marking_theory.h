// The formulas of the proof of marking: any heap, the marker's state, its invariant, the theorem.
//
// First-order logic cannot say "least set", so the theorem is in two halves. For each strength, the
// objects marked at least that strongly
//
//   - are a set closed under the rules of reachability.h, so they include the least one; and
//   - lie inside `bound`, of which nothing is known but that it is closed, so the least one
//     includes them.

#ifndef TENURE_REF_PROOF_MARKING_THEORY_H_
#define TENURE_REF_PROOF_MARKING_THEORY_H_

#include <z3++.h>

#include <functional>
#include <string>
#include <vector>

#include "tenure/spec/reachability.h"

namespace tenure::ref::proof {

struct Claim {
  std::string name;
  z3::expr formula;
};

// A function of a word, as a term in one variable.
struct Table {
  z3::expr operator()(const z3::expr& word) const;

  z3::expr variable;
  z3::expr body;
};

struct State {
  z3::expr IsMarked(const z3::expr& word) const { return strength(word) != 0; }

  Table strength;
  Table scanning;  // Whether it has a cursor,
  Table cursor;    // and if so at which slot.
  Table references;
  Table deferred;
  Table ephemerons;
  Table waiting;  // Whether it awaits a key,
  Table awaited;  // and if so which.
  Table offered;  // The roots of the present strength that have been shaded. Not the marker's own.
};

class Theory {
 public:
  explicit Theory(z3::context& context);

  z3::expr FreshWord();
  // The variable of every Table.
  const z3::expr& any() const { return x_; }

  z3::expr IsObject(const z3::expr& word) const { return is_object_(word); }
  z3::expr Is(const z3::expr& object, ObjectKind kind) const;
  z3::expr SlotCount(const z3::expr& object) const { return slot_count_(object); }
  z3::expr HasSlot(const z3::expr& object, const z3::expr& index) const;
  z3::expr Slot(const z3::expr& object, const z3::expr& index) const {
    return slot_(object, index);
  }
  Table Roots(Strength strength) const { return {x_, is_root_(x_, Number(strength))}; }
  z3::expr Number(Strength strength) const { return context_.int_val(static_cast<int>(strength)); }

  // All that is assumed: reference objects have their collector's slots, and `bound` is closed.
  std::vector<z3::expr> Axioms() const;

  Table EmptySet() const { return {x_, context_.bool_val(false)}; }
  Table AnySet() { return AnyTable(context_.bool_sort()); }
  State Unmarked() const;
  State AnyState(const Table& offered);

  // Holds between the steps that mark at `strength`.
  std::vector<Claim> Invariant(const State& state, Strength strength) const;
  // A step raises no object's share of the work that is left, and lowers some object's.
  std::vector<Claim> Progress(const State& before, const State& after) const;
  std::vector<Claim> Theorem(const State& state, Strength weakest) const;
  // A heap with an object of each strength down to `weakest`, and one that is not marked.
  z3::expr EveryStrengthOccurs(const State& state, Strength weakest);
  // Three words, of at most four slots each.
  z3::expr HeapIsSmall();

 private:
  using Set = std::function<z3::expr(const z3::expr&)>;

  Table AnyTable(const z3::sort& range);
  z3::expr Referent(const z3::expr& object) const;
  z3::expr SlotRetains(Strength strength, const z3::expr& index, const z3::expr& key_lives) const;
  z3::expr IsSettled(const State& state, const z3::expr& word) const;
  z3::expr HoldsRoots(const Set& set, Strength strength) const;
  z3::expr HoldsRetained(const Set& set, Strength strength) const;
  void AddExactness(std::vector<Claim>& claims, const State& state, Strength closed_from) const;
  z3::expr WorkLeft(const State& state) const;

  z3::context& context_;
  z3::sort word_;
  z3::func_decl is_object_;
  z3::func_decl kind_;
  z3::func_decl slot_count_;
  z3::func_decl slot_;
  z3::func_decl is_root_;
  z3::func_decl bound_;
  z3::expr x_;
  z3::expr i_;
  int fresh_names_ = 0;
};

}  // namespace tenure::ref::proof

#endif  // TENURE_REF_PROOF_MARKING_THEORY_H_
