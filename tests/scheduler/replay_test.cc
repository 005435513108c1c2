// The checked G1 under the scheduler, with racing mutators, workers, markers and refiner.

#include <gtest/gtest.h>

#include "props/scheduler/scheduler.h"
#include "props/stress/round.h"

namespace tenure::props {
namespace {

struct Outcome {
  StressReport stress;
  ScheduleReport schedule;
};

// The mutators' own random choices are the same in each run; only the schedule differs.
Outcome RunWith(const Schedule& schedule) {
  const StressRound round = {
      .options = Options::Parse("-Xmx512k -XX:G1HeapRegionSize=4k -XX:ParallelGCThreads=2 "
                                "-XX:ConcGCThreads=2 -XX:-UseDynamicNumberOfGCThreads "
                                "-XX:G1MaxNewSizePercent=15 -XX:MaxTenuringThreshold=1 "
                                "-XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=10 "
                                "-XX:G1RSetUpdatingPauseTimePercent=0")
                     .value(),
      .threads = 3,
      .seed = 1,
      .operations = 6'000};
  Outcome outcome;
  outcome.schedule =
      RunScheduled(schedule, [&] { outcome.stress = checked::Stress(round).value(); });
  EXPECT_FALSE(outcome.schedule.failure) << outcome.schedule.failure->message;
  EXPECT_FALSE(outcome.stress.violation) << outcome.stress.violation->message;
  return outcome;
}

class ReplayTest : public testing::TestWithParam<Strategy> {};

TEST_P(ReplayTest, OneSeedGivesTheSameEventsAndAnotherDiffers) {
  const auto run = [](uint64_t seed) { return RunWith({seed, {.strategy = GetParam()}}); };
  const Outcome first = run(1);
  const Outcome again = run(1);
  const Outcome other = run(2);
  EXPECT_EQ(again.stress.events.values, first.stress.events.values);
  EXPECT_EQ(again.schedule.steps, first.schedule.steps);
  EXPECT_EQ(again.schedule.fingerprint, first.schedule.fingerprint);
  EXPECT_NE(other.stress.events.values, first.stress.events.values);
  for (const Event event : {Event::kYoungPause, Event::kRemark, Event::kCardTableSwap}) {
    EXPECT_GT(first.stress.events[event], 0) << NameOf(event);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ReplayTest,
                         testing::Values(Strategy::kRandom, Strategy::kPriorities));

}  // namespace
}  // namespace tenure::props
