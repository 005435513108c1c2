// What is particular to G1, seen through the interface, with the verifier on.

#include <algorithm>
#include <fstream>
#include <iterator>
#include <vector>

#include "gmock/gmock.h"
#include "tests/g1/fixture.h"

namespace tenure {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using Value = G1World::Value;

constexpr uint64_t kRegion = 64 * kKB;

G1World SmallWorld(const std::string& flags = "") {
  return G1World("-Xms8m -Xmx8m -XX:G1HeapRegionSize=64k -XX:+VerifyHeap " + flags + kRepeatable);
}

Pool PoolOf(G1World& world, Value object) {
  Pool pool = Pool::kCount;
  world.mutator.Inspect([&](const Inspector& view) {
    pool = view.Find(object.word()).value_or(ObjectInfo{.pool = Pool::kCount}).pool;
  });
  return pool;
}

TEST(Allocation, KeepsATlabWithRoomUntilTheWasteLimitHasRisen) {
  G1World world = SmallWorld("-XX:TLABSize=4k");
  world.mutator.Allocate(world.bytes, 3 * kKB);
  int beside = 0;
  for (uint64_t before = 0; beside < 100; ++beside) {
    world.mutator.Allocate(world.bytes, 2 * kKB);
    if (std::exchange(before, world.Count(Event::kAllocationOutsideTlab)) == before) break;
  }
  // 1,008 bytes are left; the limit starts at 4096 / 64 and rises by 32.
  EXPECT_EQ(beside, 30);
}

TEST(Allocation, WorksWithoutTlabs) {
  G1World world = SmallWorld("-XX:-UseTLAB");
  const Local kept(world.mutator, world.Stamped(7));
  world.Churn(16 * kMB, kKB);
  EXPECT_EQ(world.Count(Event::kAllocationOutsideTlab), 1 + 16 * kKB);
  EXPECT_EQ(world.StampOf(kept), 7);
}

TEST(Tenuring, AnObjectIsPromotedAtTheThreshold) {
  G1World world = SmallWorld("-XX:MaxTenuringThreshold=3");
  const Local object(world.mutator, world.Stamped(1));
  std::vector<Pool> pools;
  for (int pause = 0; pause < 4; ++pause) {
    world.mutator.Collect(Collection::kYoung);
    pools.push_back(PoolOf(world, object));
  }
  EXPECT_THAT(pools, ElementsAre(Pool::kSurvivor, Pool::kSurvivor, Pool::kSurvivor, Pool::kOld));
}

TEST(Humongous, DeadArraysOfEitherKindGoAtAYoungPause) {
  G1World world = SmallWorld();
  auto& mutator = world.mutator;
  const Local kept(mutator, mutator.Allocate(world.slots, kRegion / 4));
  {
    // Only a dead humongous array refers to these.
    const Local dead(mutator, mutator.Allocate(world.slots, kRegion / 4));
    const Value inner = mutator.Allocate(world.bytes, kRegion);
    mutator.Store(dead, 0, inner);
    const Value young = world.Stamped(1);
    mutator.Store(dead, 1, young);
  }
  mutator.Collect(Collection::kYoung);
  EXPECT_EQ(world.Count(Event::kEagerReclaim), 2);
  EXPECT_EQ(world.Used(Pool::kOld), 2 * kRegion);
  EXPECT_EQ(world.Used(Pool::kSurvivor), 0);
}

TEST(Humongous, WhileMarkingOneWithSlotsGoesEagerlyOnlyIfItIsNew) {
  G1World world = SmallWorld();
  auto& mutator = world.mutator;
  {
    const Local with_slots(mutator, mutator.Allocate(world.slots, kRegion / 5));
    const Local without(mutator, mutator.Allocate(world.bytes, kRegion / 2));
    mutator.RunCycleTo(CyclePoint::kStarted);
  }
  mutator.Allocate(world.slots, kRegion / 5);
  mutator.Collect(Collection::kYoung);
  EXPECT_EQ(world.Count(Event::kEagerReclaim), 2);
  EXPECT_EQ(world.Used(Pool::kOld), kRegion);
  mutator.RunCycleTo(CyclePoint::kRemarked);
  mutator.Collect(Collection::kYoung);
  EXPECT_EQ(world.Used(Pool::kOld), 0);
}

TEST(Humongous, AVeryLargeObjectInUsedRegionsStartsZeroed) {
  constexpr size_t kLength = 65 * kMB;
  G1World world("-Xms80m -Xmx80m" + kRepeatable);
  const auto allocate = [&] {
    return world.mutator.Payload(world.mutator.Allocate(world.bytes, kLength),
                                 world.bytes.TailBytes());
  };
  std::fill_n(allocate(), kLength, std::byte{1});
  const std::byte* second = allocate();
  EXPECT_EQ(std::count(second, second + kLength, std::byte{0}), kLength);
}

TEST(Humongous, AllocationStartsMarking) {
  G1World world = SmallWorld();
  const Local first(world.mutator, world.mutator.Allocate(world.bytes, 2 * kMB));
  EXPECT_EQ(world.Count(Event::kConcurrentStart), 0);
  world.mutator.Allocate(world.bytes, 2 * kMB);
  EXPECT_EQ(world.Count(Event::kConcurrentStart), 1);
}

TEST(Humongous, MovesOnlyAsALastResort) {
  G1World world = SmallWorld();
  auto& mutator = world.mutator;
  Local low(mutator, mutator.Allocate(world.bytes, 3 * kMB));
  const Local middle(mutator, world.Stamped(5, kMB));
  const Value before = middle;
  low = Value();
  mutator.Collect(Collection::kFull);
  EXPECT_EQ(middle.get(), before);
  EXPECT_FALSE(mutator.Allocate(world.bytes, 6 * kMB).is_null());
  EXPECT_EQ(world.Count(Event::kHumongousMoved), 1);
  EXPECT_EQ(world.StampOf(middle), 5);
}

TEST(EvacuationFailure, TheRegionBecomesOldAndTheNextPauseCollectsIt) {
  G1World world = SmallWorld();
  auto& mutator = world.mutator;
  const Local object(mutator, world.Stamped(9));
  const Value before = object;
  mutator.InjectCopyFailure(1);
  mutator.Collect(Collection::kYoung);
  EXPECT_EQ(object.get(), before);
  EXPECT_EQ(PoolOf(world, object), Pool::kOld);

  mutator.InjectCopyFailure(0);
  while (object.get() == before && world.Count(Event::kYoungPause) == 1) world.Churn(kKB);
  EXPECT_EQ(world.Count(Event::kMixedPause), 1);
  EXPECT_NE(object.get(), before);
  EXPECT_EQ(world.StampOf(object), 9);
}

TEST(Pinning, NeverDelaysACollection) {
  G1World world = SmallWorld();
  const Value object = world.Stamped(3);
  const Pin pin = world.mutator.NewPin(object);
  world.Churn(64 * kMB);
  EXPECT_EQ(world.mutator.Get(pin), object);
  EXPECT_EQ(world.StampOf(object), 3);
  EXPECT_GE(world.Count(Event::kYoungPause), 8);
  EXPECT_LE(world.Count(Event::kMixedPause), 1);
  EXPECT_EQ(world.Count(Event::kFullCollection), 0);
}

// Gives them in address order.
std::vector<Value> FillWithOldArrays(G1World& world, const auto& table, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const Value array = world.Stamped(i, 1000);
    world.mutator.Store(table, i, array);
  }
  world.mutator.Collect(Collection::kFull);
  std::vector<Value> order(count);
  for (size_t i = 0; i < count; ++i) order[i] = world.mutator.Load(table, i);
  std::ranges::sort(order, {}, &Value::word);
  return order;
}

TEST(MixedPauses, TakeTheMostGarbageFirstAndSpreadTheRest) {
  G1World world =
      SmallWorld("-XX:G1HeapWastePercent=0 -XX:G1MixedGCCountTarget=4 -XX:-G1UseAdaptiveIHOP");
  auto& mutator = world.mutator;
  constexpr size_t kArrays = 3000;
  const Local arrays(mutator, mutator.Allocate(world.slots, 4 * kArrays));
  // In address order: a third stays nearly whole, a third half empties, a third nearly empties.
  const std::vector<Value> order = FillWithOldArrays(world, arrays, kArrays);
  mutator.Fill(arrays, 0, kArrays, {});
  for (size_t i = 0; i < kArrays; ++i) {
    const bool keep = i < 1000 ? i % 20 != 0 : i % (i < 2000 ? 2 : 20) == 0;
    if (keep) mutator.Store(arrays, i, order[i]);
  }
  const auto moved = [&](size_t from, size_t to) {
    size_t count = 0;
    for (size_t i = from; i < to; ++i) {
      const Value now = mutator.Load(arrays, i);
      count += !now.is_null() && now != order[i] ? 1 : 0;
    }
    return count;
  };

  mutator.RunCycleTo(CyclePoint::kIdle);
  mutator.Collect(Collection::kMixed);
  EXPECT_EQ(world.Count(Event::kPrepareMixed), 1);
  EXPECT_GT(moved(2000, 3000), 0);
  EXPECT_EQ(moved(0, 1900), 0);
  for (int i = 0; i < 8; ++i) mutator.Collect(Collection::kMixed);
  EXPECT_THAT(world.Count(Event::kMixedPause), testing::AllOf(testing::Ge(3), testing::Le(5)));
  EXPECT_EQ(moved(1100, 2000), 450);
  EXPECT_EQ(moved(0, 900), 0);
}

TEST(MixedPauses, SpendTheAllowedWasteOnWhatIsDearestToCollect) {
  G1World world = SmallWorld("-XX:G1HeapWastePercent=5 -XX:-G1UseAdaptiveIHOP");
  auto& mutator = world.mutator;
  constexpr size_t kArrays = 1200;
  constexpr size_t kPopular = 300;  // These hold 3% of the heap in garbage, and the rest 5.5%.
  constexpr size_t kSlotsOfACard = kCardBytes / sizeof(Value);
  constexpr size_t kCards = 4000;
  const Local arrays(mutator, mutator.Allocate(world.slots, kArrays));
  const Local fan(mutator, mutator.Allocate(world.slots, kCards * kSlotsOfACard));
  const std::vector<Value> order = FillWithOldArrays(world, arrays, kArrays);
  for (size_t i = 0; i < kArrays; ++i)
    mutator.Store(arrays, i, i % (i < kPopular ? 4 : 2) == 0 ? order[i] : Value());
  for (size_t card = 0; card < kCards; ++card)
    mutator.Store(fan, card * kSlotsOfACard, order[4 * card % kPopular]);

  mutator.RunCycleTo(CyclePoint::kIdle);
  for (int i = 0; i < 10; ++i) mutator.Collect(Collection::kMixed);
  size_t popular_moved = 0;
  size_t others_moved = 0;
  for (size_t i = 0; i < kArrays; i += 4)
    (i < kPopular ? popular_moved : others_moved) += mutator.Load(arrays, i) != order[i] ? 1 : 0;
  EXPECT_EQ(popular_moved, 0);
  EXPECT_GT(others_moved, 0);
}

TEST(Marking, SurvivesAStackThatOverflowsAgainAndAgain) {
  G1World world = SmallWorld("-XX:MarkStackSize=2");
  auto& mutator = world.mutator;
  Local comb(mutator);
  for (int i = 0; i < 2000; ++i) {
    const Local tooth(mutator, mutator.Allocate(world.pair));
    const Value node = mutator.Allocate(world.slots, 40);
    mutator.Store(node, 20, comb);
    comb = node;
    for (size_t slot = 0; slot < 20; ++slot) {
      const Value leaf = mutator.Allocate(world.pair);
      mutator.Store(leaf, 0, tooth);
      mutator.Store(comb, slot, leaf);
    }
  }
  mutator.Collect(Collection::kFull);
  const uint64_t live = world.Used(Pool::kOld);
  const uint64_t overflows = world.Count(Event::kMarkStackOverflow);
  mutator.RunCycleTo(CyclePoint::kIdle);
  EXPECT_GT(world.Count(Event::kMarkStackOverflow), overflows + 100);
  EXPECT_EQ(world.Used(Pool::kOld), live);
}

TEST(Marking, OverflowCostsWorkInProportionToTheHeap) {
  const auto marking_time = [](size_t nodes) {
    G1World world("-Xms64m -Xmx64m -XX:G1HeapRegionSize=4m -XX:MarkStackSize=2" + kRepeatable);
    auto& mutator = world.mutator;
    // All the payloads lie before all the nodes, so each overflow spans the nodes so far.
    const Local payloads(mutator, mutator.Allocate(world.slots, 3 * nodes));
    for (size_t i = 0; i < 3 * nodes; ++i) {
      const Value payload = mutator.Allocate(world.pair);
      mutator.Store(payloads, i, payload);
    }
    Local list(mutator);
    for (size_t i = 0; i < nodes; ++i) {
      const Value node = mutator.Allocate(world.slots, 4);
      mutator.Copy(payloads, 3 * i, node, 1, 3);
      mutator.Store(node, 0, mutator.Exchange(node, 1, list));
      list = node;
    }
    mutator.Fill(payloads, 0, 3 * nodes, {});
    mutator.Collect(Collection::kFull);
    EXPECT_GT(world.Count(Event::kMarkStackOverflow), nodes / 4);
    return world.heap->stats().total_pause();  // The fake clock counts work.
  };
  EXPECT_LT(marking_time(8000), 5 * marking_time(2000));
}

TEST(Marking, StoresCannotQueueWorkWithoutBound) {
  G1World world = SmallWorld();
  auto& mutator = world.mutator;
  const Local holder(mutator, mutator.Allocate(world.pair));
  for (size_t slot = 0; slot < 2; ++slot) {
    const Value child = world.Stamped(slot);
    mutator.Store(holder, slot, child);
  }
  mutator.Collect(Collection::kFull);
  mutator.RunCycleTo(CyclePoint::kStarted);
  for (int i = 0; i < 1'000'000; ++i) mutator.Store(holder, 0, mutator.Load(holder, 0));
  const Local hidden(mutator, mutator.Exchange(holder, 1, {}));
  for (int i = 0; i < 10'000; ++i) mutator.Store(holder, 0, mutator.Load(holder, 0));
  EXPECT_LT(world.Count(Event::kSatbBufferFlushed), 70);
  mutator.RunCycleTo(CyclePoint::kIdle);
  EXPECT_EQ(world.StampOf(hidden), 1);
}

TEST(Pinning, AtEveryPauseDoesNotStarveMixedCollection) {
  G1World world("-Xms64m -Xmx64m -XX:MaxGCPauseMillis=1 -XX:G1NewSizePercent=5" + kRepeatable);
  auto& mutator = world.mutator;
  constexpr size_t kArrays = 16'000;
  const Local table(mutator, mutator.Allocate(world.slots, kArrays));
  Pin pin = mutator.NewPin(table);
  uint64_t random = 1;
  for (size_t i = 0; i < 600'000; ++i) {
    const Value array = world.Stamped(i, kKB);
    random = random * 6364136223846793005 + 1442695040888963407;
    if (i % 3 == 0) mutator.Store(table, (random >> 33) % kArrays, array);
    mutator.Release(std::exchange(pin, mutator.NewPin(array)));
  }
  EXPECT_GE(world.Count(Event::kCleanup), 5);
  EXPECT_EQ(world.Count(Event::kFullCollection), 0);
}

TEST(HeapSize, GrowsForLiveDataAndShrinksWithinTheFreeRatios) {
  G1World world("-XX:InitialHeapSize=1m -XX:MinHeapSize=1m -Xmx64m -XX:G1HeapRegionSize=64k" +
                kRepeatable);
  auto& mutator = world.mutator;
  constexpr size_t kArrays = 20'000;
  const Local arrays(mutator, mutator.Allocate(world.slots, kArrays));
  for (size_t i = 0; i < kArrays; ++i) {
    const Value array = world.Stamped(i, 1000);
    mutator.Store(arrays, i, array);
  }
  const auto free_percent = [&] {
    mutator.Collect(Collection::kFull);
    const Usage usage = world.heap->stats().usage;
    return 100 - static_cast<double>(100 * usage.used()) / static_cast<double>(usage.committed);
  };
  EXPECT_THAT(free_percent(), testing::DoubleNear(55, 16));
  mutator.Fill(arrays, 0, kArrays * 9 / 10, {});
  EXPECT_THAT(free_percent(), testing::DoubleNear(70, 2));
}

TEST(Log, HasALineForEachPauseAndPhaseOfARealRun) {
  const std::string path = testing::TempDir() + "/behaviour.log";
  {
    G1World world = SmallWorld("-Xlog:gc*:file=" + path);
    world.Churn(2 * kMB);
    world.mutator.RunCycleTo(CyclePoint::kIdle);
    world.mutator.Collect(Collection::kFull);
  }
  std::ifstream file(path);
  const std::string log(std::istreambuf_iterator<char>(file), {});
  EXPECT_THAT(log,
              ContainsRegex(R"(GC\(0\) Pause Young \(Normal\) \(G1 Evacuation Pause\) [0-9]+K->)"
                            R"(.*Pause Young \(Concurrent Start\).*Concurrent Mark Cycle)"
                            R"(.*Pause Remark.*Concurrent Rebuild.*Pause Cleanup)"
                            R"(.*Concurrent Mark Cycle [0-9.]+ms.*Pause Full \(System.gc\(\)\))"));
}

}  // namespace
}  // namespace tenure
