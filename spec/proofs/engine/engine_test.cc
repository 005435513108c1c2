// The prover itself, on a lock whose right and wrong forms are plain to see.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "tenure/spec/proofs/engine/fragment.h"
#include "tenure/spec/proofs/engine/induction.h"
#include "tenure/spec/proofs/engine/search.h"

namespace tenure::proofs {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Lock final : public Model {
 public:
  enum class Form : uint8_t { kTestAndSet, kTestThenSet, kStartsOccupied };

  explicit Lock(Form form) : Model("thread", 2) {
    const Term held = Empty("held", {})();
    const Symbol inside =
        form == Form::kStartsOccupied ? State("inside", {thread}) : Empty("inside", {thread});
    const Location leave = NewLocation({{"it is inside", inside(self)}});

    Step* step = &NewThreadStep("tests", kIdle);
    step->Require(!held);
    if (form == Form::kTestThenSet) {
      const Location set = NewLocation({{"the lock is free", !held}});
      Go(*step, set);
      step = &NewThreadStep("sets", set);
    }
    step->Set(held, True());
    step->Set(inside(self), True());
    Go(*step, leave);

    Step& leaves = NewThreadStep("leaves", leave);
    leaves.Set(held, False());
    leaves.Set(inside(self), False());
    Go(leaves, kIdle);

    NewStep("is never enabled").Require(held && !held);
    Safety("Exclusion", ForAll({thread, thread}, [&](const Term& a, const Term& b) {
             return implies(inside(a) && inside(b), a == b && held);
           }));
    Witness("held", held);
    Witness("held by no one", held && ForAll({thread}, [&](const Term& t) { return !inside(t); }));
  }
};

std::string Failure(Lock::Form form) {
  return FindUnprovedObligation(Lock(form)).value_or(Obligation{"none"}).failure;
}

TEST(Induction, ProvesWhatHolds) { EXPECT_EQ(Failure(Lock::Form::kTestAndSet), "none"); }

TEST(Induction, ChecksTheInitialState) {
  EXPECT_EQ(Failure(Lock::Form::kStartsOccupied), "Exclusion fails initially");
}

// Each thread alone is right.
TEST(Induction, ChecksInterference) {
  EXPECT_THAT(Failure(Lock::Form::kTestThenSet),
              HasSubstr("another thread's fact: the lock is free"));
}

TEST(Search, FindsTheInterleavingAndNoNeedlessStep) {
  const Lock lock(Lock::Form::kTestThenSet);
  std::vector<std::string> steps;
  for (const Execution::Event& event : FindViolation(lock, 6).value_or(Execution()).events) {
    steps.push_back(event.step->name());
  }
  EXPECT_THAT(steps, ElementsAre("tests", "tests", "sets", "sets"));
  EXPECT_FALSE(FindViolation(lock, 3));
}

TEST(Search, FindsNothingWrongWithWhatIsProved) {
  EXPECT_FALSE(FindViolation(Lock(Lock::Form::kTestAndSet), 6));
}

TEST(Search, ReportsWhatIsNeverReached) {
  EXPECT_THAT(FindUnreached(Lock(Lock::Form::kTestAndSet), 3),
              ElementsAre("held by no one", "is never enabled"));
}

TEST(Fragment, RefusesACycleOfSorts) {
  const Sort a = Z3().uninterpreted_sort("A");
  const Sort b = Z3().uninterpreted_sort("B");
  const Symbol f = Declare("f", {a}, b);
  const Symbol related = Declare("related", {a, b}, Bool());
  const Term b_to_a = ForAll({b}, [&](const Term& y) {
    return Exists({a}, [&](const Term& x) { return related(x, y); });
  });

  Fragment fragment;
  fragment.Add(ForAll({a}, [&](const Term& x) { return related(x, f(x)); }));
  EXPECT_NO_THROW(fragment.Add(!b_to_a));
  EXPECT_THROW(Fragment(fragment).Add(b_to_a), std::logic_error);
  EXPECT_THROW(Fragment(fragment).Add(!b_to_a == Fresh(Bool())), std::logic_error);
}

TEST(Solver, GivingUpIsNoAnswer) {
  z3::solver solver = NewSolver(Theory::kFinite);
  solver.set("rlimit", 1U);
  const Term x = Z3().bv_const("x", 32);
  solver.add(x * x == 0x3fff0001);
  EXPECT_THROW(Satisfiable(solver), std::runtime_error);
}

}  // namespace
}  // namespace tenure::proofs
