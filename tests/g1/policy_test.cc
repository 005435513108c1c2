// The policy, with no heap: it is told of pauses whose costs are known exactly.

#include "tenure/fast/g1/policy.h"

#include <numeric>
#include <vector>

#include "gmock/gmock.h"

namespace tenure::fast {
namespace {

using std::chrono::milliseconds;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::Le;

// A program on a heap of 1,000 regions of 1 MB.
struct Program {
  explicit Program(const std::string& flags = "")
      : options(Options::Parse("-Xms1000m -Xmx1000m " + flags)
                    .value()
                    .Resolve(Narrow<>::kFormat)
                    .value()) {}

  // Fills eden and collects it, `pauses` times. Gives the last pause's length.
  Duration Run(int pauses) {
    Duration length = {};
    for (int i = 0; i < pauses; ++i) {
      const uint64_t eden = Allowance().eden * kMB;
      const uint64_t survived = eden * survival_percent / 100;
      const uint64_t cards = eden / kMB * cards_per_mb;
      const Duration copy_time(survived * nanoseconds_per_byte);
      const Duration card_time(cards * 200);
      length = copy_time + card_time + fixed_time;
      now += mutator_time_per_mb * (eden / kMB) + length;
      policy.RecordEvacuation({.sample = {.eden_bytes = eden,
                                          .eden_survived_bytes = survived,
                                          .survivor_bytes = kMB,
                                          .survivor_survived_bytes = survivors_live ? kMB : 0,
                                          .regions = eden / kMB,
                                          .cards = cards,
                                          .card_time = card_time,
                                          .copy_time = copy_time,
                                          .total_time = length},
                               .end = now,
                               .promoted_bytes = survived});
    }
    return length;
  }
  // Long enough for the policy to trust what it has seen.
  Duration Settle() { return Run(120); }
  Policy::Allowance Allowance() { return policy.Allow(heap, {}, /*may_start_marking=*/true); }

  const Options options;
  Policy policy{options};
  Occupancy heap = {.max = 1000, .committed = 1000, .old = 100};
  uint64_t survival_percent = 10;
  uint64_t nanoseconds_per_byte = 2;
  uint64_t cards_per_mb = 0;
  bool survivors_live = false;
  Duration fixed_time = {};
  Duration mutator_time_per_mb = milliseconds(1);
  Duration now = {};
};

TEST(YoungSize, SettlesAtThreeFifthsOfThePauseGoal) {
  for (const int goal : {10, 20, 50}) {
    Program program("-XX:MaxGCPauseMillis=" + std::to_string(goal));
    EXPECT_THAT(program.Settle(),
                AllOf(Le(milliseconds(goal) * 6 / 10), Ge(milliseconds(goal) / 2)));
  }
}

TEST(YoungSize, ASurgeInSurvivalMissesTheGoalAtMostOnceInAHundredPauses) {
  for (const int calm : {5, 50, 99, 101}) {
    Program program("-XX:MaxGCPauseMillis=20");
    int missed = 0;
    for (int pause = 0; pause < 1000; ++pause) {
      program.survival_percent = pause % (calm + 1) == calm ? 100 : 1;
      missed += program.Run(1) > milliseconds(20) ? 1 : 0;
    }
    EXPECT_LE(missed, calm < 100 ? 0 : 10) << calm;
  }
}

TEST(YoungSize, DoesNotShrinkForAGoalThatEveryPauseMisses) {
  Program program("-XX:MaxGCPauseMillis=1");
  program.fixed_time = milliseconds(10);
  EXPECT_GE(program.Settle(), milliseconds(19));
}

TEST(YoungSize, FollowsARiseInSurvivalOrInCards) {
  Program program("-XX:MaxGCPauseMillis=50");
  program.Settle();
  program.survival_percent = 80;
  program.Run(1);
  EXPECT_LE(program.Run(3), milliseconds(50));
  program.cards_per_mb = 4000;
  program.Run(1);
  EXPECT_LE(program.Run(3), milliseconds(50));
}

TEST(YoungSize, StaysWithinItsPercentages) {
  Program idle;
  idle.survival_percent = 0;
  idle.Settle();
  EXPECT_EQ(idle.Allowance().eden, 600);

  Program busy("-XX:MaxGCPauseMillis=1 -XX:G1NewSizePercent=5");
  busy.Settle();
  EXPECT_EQ(busy.Allowance().eden, 50);
}

TEST(YoungSize, LeavesTheReserveAndRoomToCopy) {
  Program program;
  program.heap.old = 700;
  program.Settle();
  EXPECT_EQ(program.Allowance().eden, 200);
  program.survival_percent = 100;
  program.nanoseconds_per_byte = 0;
  program.Settle();
  EXPECT_THAT(program.Allowance().eden, AllOf(Le(150), Ge(140)));
}

TEST(YoungSize, ALongIntervalKeepsPausesApart) {
  Program program("-XX:MaxGCPauseMillis=10 -XX:GCPauseIntervalMillis=210");
  program.Settle();
  EXPECT_THAT(program.Allowance().eden, AllOf(Ge(190), Le(210)));
}

TEST(Tenuring, TheThresholdIsTheAgeThatFillsHalfTheSurvivorSpace) {
  Program program;
  program.survival_percent = 0;
  program.Settle();
  ASSERT_EQ(program.policy.survivor_limit(), 75);
  EXPECT_EQ(program.policy.tenuring_threshold(), 15);
  program.policy.RecordEvacuation(
      {.for_allocation = false, .survivor_bytes_by_age = {20 * kMB, 10 * kMB, 10 * kMB, 10 * kMB}});
  EXPECT_EQ(program.policy.tenuring_threshold(), 3);
}

TEST(Tenuring, SurvivorsThatKeepSurvivingGetLessRoom) {
  Program program;
  program.survivors_live = true;
  program.Settle();
  EXPECT_EQ(program.policy.survivor_limit(), 10);
}

TEST(Marking, StartsAtTheInitialOccupancyAndThenAdapts) {
  Program program;
  program.Settle();
  program.heap.old = 450;
  EXPECT_FALSE(program.policy.WantsMarking(program.heap, 0));
  EXPECT_TRUE(program.policy.WantsMarking(program.heap, 1));

  program.policy.RecordCycle(milliseconds(100));
  const uint64_t quick = program.policy.MarkingThresholdBytes(program.heap);
  EXPECT_THAT(quick, AllOf(Ge(600 * kMB), Le(900 * kMB)));
  for (int i = 0; i < 10; ++i) program.policy.RecordCycle(milliseconds(5000));
  EXPECT_LT(program.policy.MarkingThresholdBytes(program.heap), quick - 400 * kMB);
}

TEST(Marking, DoesNotAdaptIfToldNotTo) {
  Program program("-XX:-G1UseAdaptiveIHOP");
  program.Settle();
  program.policy.RecordCycle(milliseconds(100));
  EXPECT_EQ(program.policy.MarkingThresholdBytes(program.heap), 450 * kMB);
}

TEST(Marking, ClearsSoftReferencesOnlyInANearlyFullHeap) {
  Program program;
  program.policy.RecordLiveBytes(700 * kMB);
  EXPECT_FALSE(program.policy.WantsSoftCleared(program.heap));
  program.policy.RecordLiveBytes(800 * kMB);
  EXPECT_TRUE(program.policy.WantsSoftCleared(program.heap));
}

TEST(Candidates, LeaveOutDenseRegionsAndTheAllowedWaste) {
  const Program program;
  EXPECT_TRUE(program.policy.IsWorthCollecting({1, kMB * 8 / 10, 0}, program.heap));
  EXPECT_FALSE(program.policy.IsWorthCollecting({1, kMB * 9 / 10, 0}, program.heap));
  const std::vector<GroupCost> live(260, {1, kMB / 2, 0});
  const std::vector<uint64_t> groups = program.policy.GroupCandidates(live, program.heap, false);
  // The last 100 half-empty regions hold 5% of the heap in garbage.
  EXPECT_EQ(std::reduce(groups.begin(), groups.end()), 160);
  EXPECT_EQ(groups.size(), 8);
}

TEST(Candidates, ComeInSmallerGroupsUnderALowGoal) {
  Program program("-XX:MaxGCPauseMillis=20 -XX:G1HeapWastePercent=0");
  program.Settle();
  std::vector<GroupCost> live(200, {1, kMB / 2, 0});
  EXPECT_THAT(program.policy.GroupCandidates(live, program.heap, false), Each(2));
  live.assign(200, {1, kMB / 2, 5000});
  EXPECT_THAT(program.policy.GroupCandidates(live, program.heap, false), Each(1));
}

TEST(Candidates, OneThatWouldSpoilAPauseWaitsUntilSpaceIsShort) {
  for (const std::string reserve : {"0", "10"}) {
    Program program("-XX:MaxGCPauseMillis=10 -XX:G1ReservePercent=" + reserve);
    program.Settle();
    const GroupCost popular = {1, kMB / 4, 50'000};
    EXPECT_FALSE(program.policy.IsWorthCollecting(popular, program.heap));
    program.heap.old = 800;
    EXPECT_TRUE(program.policy.IsWorthCollecting(popular, program.heap));
  }
}

TEST(Candidates, OneSlowPauseDoesNotRuleThemOutForGood) {
  Program program("-XX:MaxGCPauseMillis=10");
  program.cards_per_mb = 1000;
  const auto is_worth_collecting = [&] {
    program.policy.Allow(program.heap, {}, /*may_start_marking=*/false);
    return program.policy.IsWorthCollecting({1, kMB / 4, 1000}, program.heap);
  };
  program.policy.RecordEvacuation({.sample = {.cards = 1000,
                                              .tracking = true,
                                              .card_time = milliseconds(10),
                                              .total_time = milliseconds(10)}});
  EXPECT_FALSE(is_worth_collecting());
  program.Run(30);
  EXPECT_TRUE(is_worth_collecting());
}

TEST(Candidates, CostCountsAsWellAsGarbage) {
  const Program program;
  EXPECT_GT(program.policy.Efficiency({1, kMB / 2, 0}),
            program.policy.Efficiency({1, kMB / 4, 100'000}));
}

TEST(Candidates, APauseTakesWhatFitsTheGoalButAtLeastOne) {
  Program program("-XX:MaxGCPauseMillis=10");
  program.Settle();
  program.heap.old = 600;
  EXPECT_EQ(program.policy.GroupsToCollect(std::vector<GroupCost>(10, {4, kMB, 0}), program.heap),
            2);
  EXPECT_EQ(
      program.policy.GroupsToCollect(std::vector<GroupCost>(10, {40, 30 * kMB, 0}), program.heap),
      1);
}

TEST(Candidates, WhenSpaceIsShortKeepingUpComesBeforeTheGoal) {
  Program program("-XX:MaxGCPauseMillis=10");
  program.Settle();
  program.heap.old = 800;
  program.heap.eden = 50;  // Of which 6 MB may survive.
  const std::vector<GroupCost> groups(10, {6, 4 * kMB, 0});
  EXPECT_EQ(program.policy.GroupsToCollect(groups, program.heap), 5);
}

TEST(Refinement, RunsOnlyWhenCardsWouldTakeMoreThanTheirShare) {
  Program program("-XX:MaxGCPauseMillis=50");
  program.cards_per_mb = 10;
  program.Settle();
  EXPECT_EQ(program.Allowance().refine_every, 0);
  program.cards_per_mb = 1000;
  program.Settle();
  const Policy::Allowance allowance = program.Allowance();
  EXPECT_THAT(allowance.refine_every, AllOf(Ge(1), Le(allowance.eden / 2)));
}

TEST(HeapSize, GrowsOnlyWhilePausesTakeTooMuchOfTheTime) {
  Program program;
  program.heap = {.max = 1000, .committed = 500, .old = 100};
  program.survival_percent = 1;
  program.Settle();
  EXPECT_EQ(program.policy.GrownSize(program.heap), 500);
  program.survival_percent = 20;
  program.Settle();
  EXPECT_GT(program.policy.GrownSize(program.heap), 500);
}

TEST(HeapSize, KeepsBetweenFortyAndSeventyPercentFree) {
  const Program program("-XX:MinHeapSize=20m");
  EXPECT_EQ(program.policy.SizeForLiveData({.max = 1000, .committed = 1000, .old = 90}), 300);
  EXPECT_EQ(program.policy.SizeForLiveData({.max = 1000, .committed = 200, .old = 90}), 200);
  EXPECT_EQ(program.policy.SizeForLiveData({.max = 1000, .committed = 100, .old = 90}), 150);
  EXPECT_EQ(program.policy.SizeForLiveData({.max = 1000, .committed = 100, .old = 0}), 20);
}

}  // namespace
}  // namespace tenure::fast
