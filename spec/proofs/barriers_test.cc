// The theorems about spec/barriers.h. BUILD.bazel also runs these same tests on edited copies of
// the header, where they must fail.

#include <gtest/gtest.h>

#include <string>

#include "tenure/spec/proofs/cards.h"
#include "tenure/spec/proofs/engine/induction.h"
#include "tenure/spec/proofs/engine/search.h"
#include "tenure/spec/proofs/marking.h"
#include "tenure/spec/proofs/memory/protocols.h"
#include "tenure/spec/proofs/scenario.h"

namespace tenure::proofs {
namespace {

std::string Describe(const MarkingModel& model, const Execution& execution) {
  return execution.ToString() + ToScenario(model, execution);
}

std::string Describe(const CardModel& /*model*/, const Execution& execution) {
  return execution.ToString();
}

// A failed obligation may start from a state that no execution reaches, so look for one that does:
// with the operation at fault, and Load to take hold of the object that is lost.
template <class M>
testing::AssertionResult IsProved() {
  const M model;
  const std::optional<Obligation> obligation = FindUnprovedObligation(model);
  if (!obligation) return testing::AssertionSuccess();

  Scope scope = {.mutators = 1, .objects = 2, .slots = 1};
  size_t steps = 12;
  if (const std::optional<Operation> operation = model.OperationOf(obligation->step)) {
    scope = scope.Only({Operation::kLoad, *operation});
    if (*operation == Operation::kCopy) scope.slots = 2;
    if (ShippedProgram(*operation).has_range()) steps = 16;
  }
  const M small(scope);
  if (const std::optional<Execution> execution = FindViolation(small, steps)) {
    return testing::AssertionFailure() << obligation->failure << "\nCounterexample:\n"
                                       << Describe(small, *execution);
  }
  return testing::AssertionFailure() << obligation->failure << "\nNo short execution goes wrong.";
}

TEST(Barriers, KeepTheSnapshot) { EXPECT_TRUE(IsProved<MarkingModel>()); }

TEST(Barriers, RememberCrossRegionReferences) { EXPECT_TRUE(IsProved<CardModel>()); }

testing::AssertionResult HoldsUnderWeakMemory(const Protocol& protocol) {
  for (const auto& [model, name] :
       {std::pair(MemoryModel::kTso, "x86-TSO"), {MemoryModel::kCpp, "C++"}}) {
    if (const std::optional<std::string> execution = protocol.FindViolation(model)) {
      return testing::AssertionFailure() << "under " << name << "\nCounterexample:\n" << *execution;
    }
  }
  return testing::AssertionSuccess();
}

TEST(Barriers, NeedNoFenceAgainstTheTableSwap) {
  for (const Program& program : ShippedPrograms()) {
    if (program.writes()) ASSERT_TRUE(HoldsUnderWeakMemory(TableSwap(program))) << program.name;
  }
}

// Each operation that writes against Load, and each that reads against Store.
TEST(Barriers, PublishInitialisedObjects) {
  const Program& load = ShippedProgram(Operation::kLoad);
  const Program& store = ShippedProgram(Operation::kStore);
  for (const Program& program : ShippedPrograms()) {
    if (program.writes())
      ASSERT_TRUE(HoldsUnderWeakMemory(Publication(program, load))) << program.name;
    if (program.result || program.operation == Operation::kCopy) {
      ASSERT_TRUE(HoldsUnderWeakMemory(Publication(store, program))) << program.name;
    }
  }
}

}  // namespace
}  // namespace tenure::proofs
