// The state-machine properties: every collector holds under the oracle on generated scenarios.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <ostream>
#include <vector>

#include "props/check/campaign.h"
#include "props/check/coverage.h"
#include "props/check/failure.h"
#include "props/generate/machine.h"
#include "props/oracle/oracle.h"
#include "props/subject/targets.h"

namespace tenure::props {

// How RapidCheck prints a counterexample.
std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
  return out << Print(scenario);
}

namespace {

std::vector<Target> TargetsOf(std::string_view collector) {
  std::vector<Target> targets = ProductionTargets();
  std::ranges::move(CheckedTargets(), std::back_inserter(targets));
  std::erase_if(targets, [&](const Target& target) { return target.collector != collector; });
  return targets;
}

void ExpectPropertyHolds(const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    EXPECT_TRUE(rc::check(target.Name(), [&] {
      const Scenario scenario = *Scenarios(target.features);
      Tally tally;
      const Verdict verdict = RunScenario(scenario, target, {}, tally);
      if (verdict.outcome != Outcome::kHeld) RC_FAIL(Describe("case", scenario, target, verdict));
    }));
  }
}

// These are the first cases of `tenure check --seed=1`, and a small part of its default run.
void ExpectEverythingReached(const std::vector<Target>& targets, uint64_t cases) {
  const CampaignResult result = RunCampaign({.targets = targets, .seed = 1, .cases = cases});
  if (const std::optional<Case>& failed = result.failed_case) {
    FAIL() << Describe("case", failed->scenario, *failed->target, result.verdict);
  }
  EXPECT_EQ(result.tally.cases, cases);
  for (const auto& rows : {PropertyCoverage(result.tally, targets[0], true),
                           EventCoverage(result.tally, targets[0])}) {
    for (const Coverage& row : rows) EXPECT_NE(row.status(), "never reached") << row.name;
  }
}

TEST(Generated, ReachesEveryPropertyAndEventOfRef) { ExpectEverythingReached(RefTargets(), 200); }

TEST(Generated, ReachesEveryPropertyAndEventOfG1) { ExpectEverythingReached(TargetsOf("g1"), 600); }

TEST(Generated, ReachesEveryPropertyAndEventOfParallel) {
  ExpectEverythingReached(TargetsOf("parallel"), 600);
}

TEST(Generated, ReachesEveryPropertyAndEventOfSerial) {
  ExpectEverythingReached(TargetsOf("serial"), 600);
}

TEST(Generated, ReachesEveryPropertyAndEventOfZ) { ExpectEverythingReached(TargetsOf("z"), 600); }

TEST(Generated, RefHolds) { ExpectPropertyHolds(RefTargets()); }

TEST(Generated, G1Holds) { ExpectPropertyHolds(TargetsOf("g1")); }

TEST(Generated, TextParsesBackToTheSameScenario) {
  EXPECT_TRUE(rc::check([] {
    const Scenario scenario = *Scenarios(Features::All());
    const std::string text = Print(scenario);
    const Scenario parsed = ParseScenario(text, "").value();
    RC_ASSERT(parsed.ops.size() == scenario.ops.size());
    RC_ASSERT(Print(parsed) == text);
  }));
}

TEST(Generated, ACollectorIsAskedOnlyForWhatItHas) {
  const Features least = Features().With(Feature::kObjects);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_EQ(least.FirstMissing(Features::NeededBy(GenerateScenario(seed, least))), "");
  }
}

TEST(Generated, OnlyTheCheckedBuildRunsUnderTheScheduler) {
  const Scenario scenario =
      ParseScenario("options -XX:+UseBackgroundThreads\nmark idle", "").value();
  for (Target target : TargetsOf("g1")) {
    const bool checked = std::exchange(target.schedulable, true);
    Tally tally;
    EXPECT_EQ(RunScenario(scenario, target, {}, tally).outcome, Outcome::kHeld);
    EXPECT_EQ(tally.switches > 1, checked) << target.Name();
  }
}

TEST(Generated, OneScenarioGivesOneSequenceOfEvents) {
  const Target target = CheckedTargets().front();
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Scenario scenario = GenerateScenario(
        seed, target.features, {seed % 4 == 0 ? Threading::kStepped : Threading::kScheduled});
    Tally first;
    Tally second;
    RunScenario(scenario, target, {}, first);
    RunScenario(scenario, target, {}, second);
    EXPECT_EQ(first.events.values, second.events.values) << Print(scenario);
    EXPECT_EQ(first.switches, second.switches) << seed;
  }
}

}  // namespace
}  // namespace tenure::props
