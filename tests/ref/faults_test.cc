// Each fault in faults.bzl must fail both model tests and the proof.

#include <gtest/gtest.h>

#include <vector>

#include "tenure/ref/proof/symbolic_machine.h"
#include "tenure/ref/tracer.h"
#include "tests/ref/faulty_marking.h"
#include "tests/ref/model.h"

namespace tenure::ref {
namespace {

struct Fault {
  const char* name;
  TraceFunction trace;
  proof::Outcome (*prove)(Strength, proof::Effort);
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

template <template <class> class Marking>
Fault MakeFault(const char* name) {
  const auto trace = [](Graph& graph, const Roots& roots, Strength weakest) {
    Tracer tracer(graph, roots);
    Marking<Tracer>(tracer).Run(weakest);
  };
  return {name, trace, &proof::ProveMarking<Marking>};
}

#define TENURE_FAULT(name) MakeFault<name::Marking>(#name),
std::vector<Fault> Faults() { return {TENURE_FOR_EACH_FAULT(TENURE_FAULT)}; }

using PlantedFault = testing::TestWithParam<Fault>;

TEST_P(PlantedFault, FailsOnASmallHeap) {
  EXPECT_TRUE(DisagreementOnSmallHeaps(GetParam().trace).has_value());
}

TEST_P(PlantedFault, FailsOnARandomHeap) {
  EXPECT_TRUE(DisagreementOnRandomHeaps(GetParam().trace).has_value());
}

// With a counterexample: that Z3 gives up is not enough.
TEST_P(PlantedFault, IsRefuted) {
  const proof::Outcome outcome = GetParam().prove(Strength::kPhantom, {.witnesses = false});
  EXPECT_EQ(outcome.verdict, proof::Outcome::kRefuted) << outcome.claim;
}

INSTANTIATE_TEST_SUITE_P(Marking, PlantedFault, testing::ValuesIn(Faults()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tenure::ref
