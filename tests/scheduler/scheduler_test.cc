#include "props/scheduler/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <stdexcept>

#include "tenure/fast/sync/threads.h"

namespace tenure::props {
namespace {

using fast::Atomic;
using fast::kRelaxed;
using fast::Lock;
using fast::Mutex;
using ::testing::HasSubstr;

constexpr uint64_t kSeeds = 40;

class SchedulerTest : public testing::TestWithParam<Strategy> {
 protected:
  static Schedule Seeded(uint64_t seed) {
    return {seed, {.strategy = GetParam(), .longest_turn = 16}, 10'000};
  }

  // The totals that two threads can leave when each calls `increment` twice.
  static std::set<int> Totals(const std::function<void(Atomic<int>&)>& increment) {
    std::set<int> totals;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      Atomic<int> total;
      const auto twice = [&] {
        increment(total);
        increment(total);
      };
      EXPECT_FALSE(RunScheduled(Seeded(seed), [&] { RunTogether({twice, twice}); }).failure);
      totals.insert(total.Load(kRelaxed));
    }
    return totals;
  }
};

void IncrementInTwoSteps(Atomic<int>& total) { total.Store(total.Load(kRelaxed) + 1, kRelaxed); }

TEST_P(SchedulerTest, FindsEveryOutcomeOfARace) {
  EXPECT_EQ(Totals(IncrementInTwoSteps), std::set({2, 3, 4}));
}

TEST_P(SchedulerTest, FindsNoRaceUnderALock) {
  Mutex mutex;
  const auto locked = [&](Atomic<int>& total) {
    const Lock lock(mutex);
    IncrementInTwoSteps(total);
  };
  EXPECT_EQ(Totals(locked), std::set({4}));
}

TEST_P(SchedulerTest, ReplaysASeed) {
  const auto run = [](uint64_t seed) {
    std::string order;
    Atomic<int> steps;
    const auto writer = [&](char letter) {
      return [&, letter] {
        while (steps.FetchAdd(1, kRelaxed) < 60) order += letter;
      };
    };
    const ScheduleReport report =
        RunScheduled(Seeded(seed), [&] { RunTogether({writer('a'), writer('b'), writer('c')}); });
    return std::pair(order, report.fingerprint);
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1).first, run(2).first);
  EXPECT_NE(run(1).second, run(2).second);
}

[[gnu::noinline]] void LockBoth(Mutex& first, Mutex& second) {
  const Lock outer(first);
  const Lock inner(second);
}

TEST_P(SchedulerTest, FindsADeadlockAndShowsWhere) {
  const auto run = [](uint64_t seed) {
    return RunScheduled(Seeded(seed), [] {
      Mutex a;
      Mutex b;
      RunTogether({[&] { LockBoth(a, b); }, [&] { LockBoth(b, a); }});
    });
  };
  uint64_t seed = 0;
  while (!run(seed).failure) ASSERT_LT(++seed, kSeeds);
  const std::string message = run(seed).failure->message;
  EXPECT_THAT(message, HasSubstr("deadlock with schedule seed " + std::to_string(seed)));
  EXPECT_THAT(message, HasSubstr("thread 2 is blocked"));
  EXPECT_THAT(message, HasSubstr("LockBoth"));
  EXPECT_THAT(message, HasSubstr("thread 1 locks #"));
}

TEST_P(SchedulerTest, FindsAThreadLeftWaiting) {
  const ScheduleReport report = RunScheduled(Seeded(1), [] {
    fast::Scheduler& scheduler = *fast::Scheduler::Current();
    scheduler.Spawn([&] { scheduler.Block(&scheduler); });
    for (Atomic<int> steps; steps.FetchAdd(1, kRelaxed) < 100;) NoteProgress();
  });
  ASSERT_TRUE(report.failure);
  EXPECT_THAT(report.failure->message, HasSubstr("thread 1 is blocked"));
}

TEST_P(SchedulerTest, TellsALivelockFromWaitingAndFromLongWork) {
  const auto run = [](uint64_t seed, int work, bool finish) {
    return RunScheduled(Seeded(seed), [=] {
      Atomic<bool> done;
      const auto spin = [&] {
        while (!done.Load(kRelaxed)) {
        }
      };
      const auto worker = [&] {
        for (Atomic<int> steps; steps.FetchAdd(1, kRelaxed) < work;) NoteProgress();
        done.Store(finish, kRelaxed);
      };
      RunTogether({spin, worker});
    });
  };
  for (uint64_t seed = 0; seed < 4; ++seed) EXPECT_FALSE(run(seed, 10, true).failure);
  const ScheduleReport long_work = run(0, 6000, true);
  EXPECT_FALSE(long_work.failure);
  EXPECT_GT(long_work.steps, Seeded(0).patience);
  EXPECT_THAT(run(0, 10, false).failure.value().message, HasSubstr("livelock"));
}

TEST_P(SchedulerTest, PassesAnExceptionOn) {
  EXPECT_THROW(RunScheduled(Seeded(0), [] { RunTogether({[] { throw std::range_error("x"); }}); }),
               std::range_error);
}

// Whether some schedule lets `first` and `second`, on two words that start at 0, both give true.
using Litmus = std::function<bool(Atomic<int>&, Atomic<int>&)>;
bool BothCanHold(Strategy strategy, Buffering buffering, const Litmus& first,
                 const Litmus& second) {
  for (uint64_t seed = 0; seed < 50 * kSeeds; ++seed) {
    int held = 0;
    RunScheduled({seed, {strategy, 16, buffering, 64}}, [&] {
      Atomic<int> x;
      Atomic<int> y;
      Atomic<int> ended;
      // A thread that ended would empty its buffer.
      const auto run = [&](const Litmus& litmus) {
        const bool holds = litmus(x, y);
        held += holds ? 1 : 0;
        for (ended.FetchAdd(1, kRelaxed); ended.Load(kRelaxed) != 2;) {
        }
      };
      RunTogether({[&] { run(first); }, [&] { run(second); }});
    });
    if (held == 2) return true;
  }
  return false;
}

TEST_P(SchedulerTest, BuffersLetALoadPassAStore) {
  const Litmus misses_other = [](Atomic<int>& mine, Atomic<int>& other) {
    mine.Store(1, fast::kRelease);
    return other.Load(fast::kAcquire) == 0;
  };
  const Litmus mirrored = [&](Atomic<int>& x, Atomic<int>& y) { return misses_other(y, x); };
  EXPECT_FALSE(BothCanHold(GetParam(), Buffering::kNone, misses_other, mirrored));
  EXPECT_TRUE(BothCanHold(GetParam(), Buffering::kTotalOrder, misses_other, mirrored));
  EXPECT_TRUE(BothCanHold(GetParam(), Buffering::kPartialOrder, misses_other, mirrored));
}

TEST_P(SchedulerTest, OnlyARelaxedStoreUnderPartialOrderPassesAnother) {
  const auto flag_can_come_first = [](Buffering buffering, std::memory_order order) {
    return BothCanHold(
        GetParam(), buffering,
        [&](Atomic<int>& data, Atomic<int>& flag) {
          data.Store(1, kRelaxed);
          flag.Store(1, order);
          return true;
        },
        [](Atomic<int>& data, Atomic<int>& flag) {
          return flag.Load(fast::kAcquire) == 1 && data.Load(kRelaxed) == 0;
        });
  };
  EXPECT_TRUE(flag_can_come_first(Buffering::kPartialOrder, kRelaxed));
  EXPECT_FALSE(flag_can_come_first(Buffering::kPartialOrder, fast::kRelease));
  EXPECT_FALSE(flag_can_come_first(Buffering::kTotalOrder, kRelaxed));
}

INSTANTIATE_TEST_SUITE_P(Each, SchedulerTest,
                         testing::Values(Strategy::kRandom, Strategy::kPriorities));

}  // namespace
}  // namespace tenure::props
