// Shows that the proofs can fail: each step and each state of interest is reached from the initial
// state, and each planted mistake both breaks the proof and has an execution that goes wrong.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include "tenure/spec/proofs/cards.h"
#include "tenure/spec/proofs/engine/induction.h"
#include "tenure/spec/proofs/engine/search.h"
#include "tenure/spec/proofs/evacuation.h"
#include "tenure/spec/proofs/marking.h"
#include "tenure/spec/proofs/relocation.h"

namespace tenure::proofs {
namespace {

using testing::IsEmpty;

void ExpectRefuted(const Model& model, size_t max_steps, const std::string& property) {
  const std::optional<Obligation> obligation = FindUnprovedObligation(model);
  ASSERT_TRUE(obligation.has_value());
  const std::optional<Execution> execution = FindViolation(model, max_steps, property);
  ASSERT_TRUE(execution.has_value());
  EXPECT_EQ(execution->violated, property);
  std::cout << obligation->failure << "\n" << execution->ToString();
}

Scope Smallest(Operation operation = Operation::kExchange) {
  return Scope{.mutators = 1, .objects = 2, .slots = 1}.Only({operation});
}

TEST(Marking, ReachesEveryStepAndWitness) {
  EXPECT_THAT(FindUnreached(MarkingModel({.objects = 2, .slots = 1}), 12), IsEmpty());
}

class MarkingFault : public testing::Test {
 protected:
  using enum MarkingModel::Fault;

  static void Refute(MarkingModel::Fault fault,
                     const std::string& property = "RemarkMarksAllLive") {
    ExpectRefuted(MarkingModel(Smallest(), fault), 10, property);
  }
};

TEST_F(MarkingFault, RemarkIgnoresBuffers) { Refute(kRemarkIgnoresBuffers); }
TEST_F(MarkingFault, DetachDropsBuffer) { Refute(kDetachDropsBuffer); }
TEST_F(MarkingFault, AttachIgnoresMarking) { Refute(kAttachIgnoresMarking); }
TEST_F(MarkingFault, PauseBeforeRootRegionScan) { Refute(kPauseBeforeRootRegionScan); }
TEST_F(MarkingFault, RootRegionsSkipReferents) { Refute(kRootRegionsSkipReferents); }
TEST_F(MarkingFault, ReclaimsObjectWithSlots) {
  ExpectRefuted(MarkingModel(Smallest(Operation::kLoad), kReclaimsObjectWithSlots), 10,
                "RemarkMarksAllLive");
}
TEST_F(MarkingFault, PopDoesNotRecheckTams) {
  Refute(kPopDoesNotRecheckTams, "MarkerPopsOnlyObjects");
}

TEST(Cards, ReachesEveryStepAndWitness) {
  EXPECT_THAT(FindUnreached(CardModel({.objects = 2, .slots = 1}), 12), IsEmpty());
}

class CardFault : public testing::Test {
 protected:
  using enum CardModel::Fault;

  static void Refute(CardModel::Fault fault) {
    ExpectRefuted(CardModel(Smallest(), fault), 12, "NoReferenceIntoFreeRegion");
  }
};

TEST_F(CardFault, SweepBeforeHandshakeEnds) { Refute(kSweepBeforeHandshakeEnds); }
TEST_F(CardFault, AttachKeepsOldTable) { Refute(kAttachKeepsOldTable); }
TEST_F(CardFault, RefinerDropsYoungReferences) { Refute(kRefinerDropsYoungReferences); }
TEST_F(CardFault, PauseIgnoresUnsweptTable) { Refute(kPauseIgnoresUnsweptTable); }
TEST_F(CardFault, PauseWithinCard) { Refute(kPauseWithinCard); }
TEST_F(CardFault, PauseIgnoresBuffers) { Refute(kPauseIgnoresBuffers); }
TEST_F(CardFault, PauseForgetsSurvivors) { Refute(kPauseForgetsSurvivors); }
TEST_F(CardFault, PauseSplitsGroup) { Refute(kPauseSplitsGroup); }
TEST_F(CardFault, CleanupBeforeRebuildEnds) { Refute(kCleanupBeforeRebuildEnds); }
TEST_F(CardFault, PauseIgnoresCoarseEntries) { Refute(kPauseIgnoresCoarseEntries); }
TEST_F(CardFault, PauseTrustsDirtyCards) { Refute(kPauseTrustsDirtyCards); }
TEST_F(CardFault, PauseTrustsMergedSets) { Refute(kPauseTrustsMergedSets); }

TEST(Evacuation, LeavesOneVersionOfEachObject) {
  const EvacuationModel model;
  const std::optional<Obligation> obligation = FindUnprovedObligation(model);
  if (obligation) FAIL() << obligation->failure;
}

TEST(Evacuation, ReachesEveryStepAndWitness) {
  EXPECT_THAT(FindUnreached(EvacuationModel(), 9), IsEmpty());
}

class EvacuationFault : public testing::Test {
 protected:
  using enum EvacuationModel::Fault;

  static void ExpectTwoVersions(EvacuationModel::Fault fault) {
    ExpectRefuted(EvacuationModel(fault), 9, "OneVersionOfEachObject");
  }
  static void ExpectDangling(EvacuationModel::Fault fault) {
    ExpectRefuted(EvacuationModel(fault), 9, "NoReferenceIntoFreeRegion");
  }
};

TEST_F(EvacuationFault, ForwardsWithPlainStore) { ExpectTwoVersions(kForwardsWithPlainStore); }
TEST_F(EvacuationFault, KeepsWithPlainStore) { ExpectTwoVersions(kKeepsWithPlainStore); }
TEST_F(EvacuationFault, KeptBitIsLeftSet) { ExpectTwoVersions(kKeptBitIsLeftSet); }
TEST_F(EvacuationFault, LoserUsesOwnCopy) { ExpectDangling(kLoserUsesOwnCopy); }
TEST_F(EvacuationFault, KeptObjectIsNotScanned) { ExpectDangling(kKeptObjectIsNotScanned); }
TEST_F(EvacuationFault, KeptRegionIsFreed) { ExpectDangling(kKeptRegionIsFreed); }

TEST(Relocation, ReachesEveryStepAndWitness) {
  EXPECT_THAT(FindUnreached(RelocationModel(), 9), IsEmpty());
}

TEST(RelocationFault, RootsAreNotRelocated) {
  ExpectRefuted(RelocationModel(RelocationModel::Fault::kRootsAreNotRelocated), 2,
                "MutatorsHoldNothingStale");
}
TEST(RelocationFault, TablesGoBeforeAllIsHealed) {
  ExpectRefuted(RelocationModel(RelocationModel::Fault::kTablesGoBeforeAllIsHealed), 6,
                "HealingKeepsNewerStores");
}
TEST(RelocationFault, ClaimIsNotAtomic) {
  ExpectRefuted(RelocationModel(RelocationModel::Fault::kClaimIsNotAtomic), 9,
                "OneVersionOfEachObject");
}

}  // namespace
}  // namespace tenure::proofs
