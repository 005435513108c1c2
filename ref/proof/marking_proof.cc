#include <gtest/gtest.h>

#include <iostream>

#include "tenure/ref/marking.h"
#include "tenure/ref/proof/symbolic_machine.h"

namespace tenure::ref::proof {
namespace {

TEST(Marking, MarksExactlyTheReachable) {
  for (const Strength weakest : kStrongestFirst) {
    const Outcome outcome = ProveMarking<Marking>(weakest);
    EXPECT_EQ(outcome.verdict, Outcome::kProved) << outcome.claim;
    EXPECT_GT(outcome.witnesses, 0);
    std::cout << "down to strength " << static_cast<int>(weakest) << ": " << outcome.claims
              << " claims, " << outcome.witnesses << " witnesses\n";
  }
}

TEST(Marking, IsNotProvedWhenZ3GivesUp) {
  EXPECT_EQ(ProveMarking<Marking>(Strength::kStrong, {.resource_limit = 10}).verdict,
            Outcome::kUnknown);
}

}  // namespace
}  // namespace tenure::ref::proof
