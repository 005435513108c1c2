#include "props/stress/stress.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "absl/strings/numbers.h"

namespace tenure::props {
namespace {

using ::testing::HasSubstr;

StressReport RunCleanly(const StressPlan& plan) {
  StressReport report = RunStress(plan).value();
  std::cout << Summary(report);
  EXPECT_FALSE(report.violation) << report.violation->message;
  return report;
}

StressReport RunEightThreads(CollectorChoice collector, uint64_t rounds) {
  StressPlan plan = {.collector = collector, .threads = 8, .rounds = rounds, .operations = 16'000};
  if (const char* text = std::getenv("TENURE_STRESS_SECONDS")) {
    uint32_t seconds = 0;
    EXPECT_TRUE(absl::SimpleAtoi(text, &seconds)) << "TENURE_STRESS_SECONDS is '" << text << "'";
    plan.time = std::chrono::seconds(seconds);
  }
  return RunCleanly(plan);
}

TEST(Stress, ParallelAndSerialLoseNothing) {
  for (const CollectorChoice collector : {CollectorChoice::kParallel, CollectorChoice::kSerial}) {
    const StressReport report = RunEightThreads(collector, kRoundsInAPass / 2);
    EXPECT_GT(report.events[Event::kYoungPause], 0);
    EXPECT_GT(report.events[Event::kFullCollection], 0);
    EXPECT_EQ(report.events[Event::kConcurrentStart], 0);
  }
}

TEST(Stress, ZLosesNothing) {
  const StressReport report = RunEightThreads(CollectorChoice::kZ, kRoundsInAPass / 2);
  for (const Event event : {Event::kRelocateStart, Event::kRegionRelocated, Event::kWeakCleared,
                            Event::kAllocationStall}) {
    EXPECT_GT(report.events[event], 0) << NameOf(event);
  }
}

TEST(Stress, G1LosesNothing) {
  const StressReport report = RunEightThreads(CollectorChoice::kG1, kRoundsInAPass);
  // Each of these comes by the dozen, however the system runs the threads.
  for (const Event event :
       {Event::kYoungPause, Event::kMixedPause, Event::kRemark, Event::kCleanup,
        Event::kFullCollection, Event::kYoungPauseDuringMarking, Event::kSatbBufferFlushed,
        Event::kHumongousAllocation, Event::kEagerReclaim, Event::kEvacuationFailure,
        Event::kPinnedRegionKept, Event::kWeakCleared, Event::kPhantomCleared,
        Event::kEphemeronCleared, Event::kFinalizerDue, Event::kAllocationRefused,
        Event::kSoftCleared}) {
    EXPECT_GT(report.events[event], 0) << NameOf(event);
  }
}

TEST(Stress, SixtyFourThreadsAllFinish) {
  EXPECT_EQ(RunCleanly({.threads = 64, .seed = 0, .rounds = 2, .operations = 20'000}).operations,
            40'000);
}

TEST(Stress, FailsIfNothingWasCollected) {
  const StressReport report =
      RunStress({.threads = 1, .seed = 0, .rounds = 1, .operations = 1}).value();
  EXPECT_THAT(report.violation.value().message, HasSubstr("no collection"));
}

TEST(Stress, RefusesABadPlan) {
  EXPECT_THAT(RunStress({.threads = 0}).error().message, HasSubstr("from 1 to 1024"));
  EXPECT_THAT(RunStress({.flags = {"-Xmx1"}}).error().message, HasSubstr("-Xmx"));
}

}  // namespace
}  // namespace tenure::props
