// What a user of a 64 MB heap can count on.

#include <algorithm>
#include <vector>

#include "gmock/gmock.h"
#include "tests/g1/fixture.h"

namespace tenure {
namespace {

using ::testing::Contains;
using Value = G1World::Value;

const std::string kHeap = "-Xms64m -Xmx64m";

TEST(Acceptance, HasSixtyFourRegionsAndTheDocumentedDefaults) {
  const G1World world(kHeap);
  const Options& options = world.heap->options();
  EXPECT_EQ(options.region_bytes, kMB);
  EXPECT_EQ(world.heap->stats().usage.committed, 64 * options.region_bytes);
  EXPECT_EQ(options.tlab_refill_waste_fraction, 64);
  EXPECT_EQ(options.max_tenuring_threshold, 15);
  EXPECT_EQ(options.target_survivor_percent, 50);
  EXPECT_EQ(options.initiating_occupancy_percent, 45);
  EXPECT_TRUE(options.adaptive_ihop);
  EXPECT_EQ(options.reserve_percent, 10);
  EXPECT_EQ(options.mixed_live_threshold_percent, 85);
  EXPECT_EQ(options.mixed_count_target, 8);
  EXPECT_EQ(options.heap_waste_percent, 5);
  EXPECT_EQ(options.max_pause_ms, 200);
  EXPECT_EQ(options.pause_interval_ms, 201);
  EXPECT_EQ(options.max_young_percent, 60);
  EXPECT_EQ(options.min_heap_free_percent, 40);
  EXPECT_EQ(options.max_heap_free_percent, 70);
}

TEST(Acceptance, HumongousIsStrictlyMoreThanHalfARegion) {
  G1World world(kHeap);
  const size_t half = kMB / 2 - world.bytes.base_size;
  ASSERT_EQ(world.bytes.SizeOf(half), kMB / 2);
  world.mutator.Allocate(world.bytes, half);
  EXPECT_EQ(world.Used(Pool::kOld), 0);
  world.mutator.Allocate(world.bytes, half + 8);
  EXPECT_EQ(world.Used(Pool::kOld), kMB);
  world.mutator.Allocate(world.bytes, kMB);
  EXPECT_EQ(world.Used(Pool::kOld), 3 * kMB);
}

TEST(Acceptance, GarbageNeedsOnlyYoungPauses) {
  G1World world(kHeap);
  for (int i = 0; i < 1'000'000; ++i) world.mutator.Allocate(world.bytes, 256);
  EXPECT_GE(world.Count(Event::kYoungPause), 4);
  EXPECT_EQ(world.Count(Event::kConcurrentStart), 0);
  EXPECT_EQ(world.Count(Event::kFullCollection), 0);
}

TEST(Acceptance, OldObjectsKeepTheirYoungValues) {
  constexpr uint64_t kHolders = 10'000;
  constexpr uint64_t kRounds = 50;
  G1World world(kHeap);
  auto& mutator = world.mutator;
  const Local holders(mutator, mutator.Allocate(world.slots, kHolders));
  for (size_t i = 0; i < kHolders; ++i) {
    const Value holder = mutator.Allocate(world.pair);
    mutator.Store(holders, i, holder);
  }
  mutator.Collect(Collection::kFull);
  ASSERT_EQ(world.Used(Pool::kEden) + world.Used(Pool::kSurvivor), 0);

  for (uint64_t round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < kHolders; ++i) {
      const Value fresh = world.Stamped(round * kHolders + i, 64);
      mutator.Store(mutator.Load(holders, i), 0, fresh);
      world.Churn(256);
    }
  }
  world.Churn(128 * kMB);
  EXPECT_GE(world.Count(Event::kYoungPause), 5);
  EXPECT_EQ(world.Count(Event::kFullCollection), 1);
  for (size_t i = 0; i < kHolders; ++i) {
    ASSERT_EQ(world.StampOf(mutator.Load(mutator.Load(holders, i), 0)),
              (kRounds - 1) * kHolders + i);
  }
}

TEST(Acceptance, AQueueThatTurnsOverIsReclaimedWithoutFullCollections) {
  G1World world(kHeap + kRepeatable);
  auto& mutator = world.mutator;
  uint64_t reclaimed_from_old = 0;
  world.heap->AddListener([&](const Notification& pause) {
    const uint64_t before = pause.before.pools[Pool::kOld];
    reclaimed_from_old += before - std::min(before, pause.after.pools[Pool::kOld]);
  });

  Local oldest(mutator, mutator.Allocate(world.pair));  // Its successor holds the first array.
  Local newest(mutator, oldest.get());
  uint64_t length = 0;
  for (uint64_t i = 0; i < 400'000; ++i) {
    const Local array(mutator, world.Stamped(i, kKB));
    if (i % 4 != 0) continue;
    const Value node = mutator.Allocate(world.pair);
    mutator.Store(node, 0, array);
    mutator.Store(newest, 1, node);
    newest = node;
    if (++length <= 30'000) continue;
    for (int dropped = 0; dropped < 15'000; ++dropped, --length) oldest = mutator.Load(oldest, 1);
  }

  uint64_t found = 0;
  for (Value node = mutator.Load(oldest, 1); !node.is_null(); node = mutator.Load(node, 1)) {
    ASSERT_EQ(world.StampOf(mutator.Load(node, 0)), 300'000 + 4 * found++);
  }
  EXPECT_EQ(found, 25'000);
  EXPECT_GE(world.Count(Event::kCleanup), 2);
  EXPECT_GE(world.Count(Event::kYoungPauseDuringMarking), 1);
  EXPECT_GE(reclaimed_from_old, 32 * kMB);
  EXPECT_EQ(world.Count(Event::kFullCollection), 0);
}

// The mean size of eden at a pause, while everything lives for the next 8 MB of allocation.
uint64_t MeanEdenUnderSurvival(int goal_ms) {
  G1World world(kHeap + kRepeatable + " -XX:MaxGCPauseMillis=" + std::to_string(goal_ms));
  uint64_t eden = 0;
  uint64_t pauses = 0;
  world.heap->AddListener([&](const Notification& pause) {
    if (CollectorOf(pause.kind) != CollectorKind::kYoung) return;
    eden += pause.before.pools[Pool::kEden];
    ++pauses;
  });
  constexpr size_t kRing = 8192;
  const Local ring(world.mutator, world.mutator.Allocate(world.slots, kRing));
  for (size_t i = 0; i < 200'000; ++i) {
    const Value array = world.Stamped(i, kKB);
    world.mutator.Store(ring, i % kRing, array);
  }
  return eden / pauses;
}

TEST(Acceptance, ALowerPauseGoalGivesASmallerYoungGeneration) {
  EXPECT_EQ(G1World(kHeap + " -XX:MaxGCPauseMillis=20").heap->options().pause_interval_ms, 21);
  EXPECT_LT(2 * MeanEdenUnderSurvival(4), MeanEdenUnderSurvival(200));
}

TEST(Acceptance, RefusesOnlyWhenNearlyFullAndRecovers) {
  G1World world(kHeap);
  auto& mutator = world.mutator;
  const Local held(mutator, mutator.Allocate(world.slots, 1024));
  size_t count = 0;
  for (Value array; !(array = mutator.Allocate(world.bytes, 64 * kKB)).is_null(); ++count) {
    mutator.Store(held, count, array);
  }
  EXPECT_GT(count * 64 * kKB, 48 * kMB);
  EXPECT_GE(world.Count(Event::kFullCollection), 2);
  EXPECT_LE(world.Count(Event::kFullCollection), 8);

  mutator.Fill(held, 0, count, {});
  world.Churn(128 * kMB);
  EXPECT_FALSE(mutator.Allocate(world.bytes, 40 * kMB).is_null());
  EXPECT_EQ(world.Count(Event::kAllocationRefused), 1);
}

TEST(Acceptance, AListenerSeesBothKindsOfCollectionAndTheThreshold) {
  std::vector<std::string_view> actions;
  int crossings = 0;
  {
    G1World world(kHeap);
    world.heap->SetUsageThreshold(Pool::kOld, 16 * kMB);
    world.heap->AddListener([&](const Notification& pause) {
      actions.push_back(ActionOf(pause.kind));
      crossings += pause.threshold_crossed[Pool::kOld] ? 1 : 0;
    });
    constexpr size_t kArrays = 24 * 1024;
    const Local held(world.mutator, world.mutator.Allocate(world.slots, kArrays));
    for (size_t i = 0; i < kArrays; ++i) {
      const Value array = world.Stamped(i, kKB);
      world.mutator.Store(held, i, array);
    }
    world.Churn(64 * kMB);
    world.mutator.Collect(Collection::kFull);
    EXPECT_EQ(world.heap->stats().threshold_crossings[Pool::kOld], 1);
  }
  EXPECT_THAT(actions, Contains("end of minor GC"));
  EXPECT_THAT(actions, Contains("end of major GC"));
  EXPECT_EQ(crossings, 1);
}

}  // namespace
}  // namespace tenure
