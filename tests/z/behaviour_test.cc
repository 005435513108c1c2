// What Z does beyond the common interface.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenure/fast/z/heap.h"

namespace tenure {
namespace {

using Heap = ZHeap<>;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// The same calls give the same events.
struct World {
  explicit World(const std::string& flags)
      : heap(Heap::Create(
                 Options::Parse(
                     flags + " -XX:+UseFakeClock -XX:-UseBackgroundThreads -XX:ParallelGCThreads=1")
                     .value())
                 .value()) {}

  uint64_t Count(Event event) const { return heap->stats().events[event]; }

  const std::unique_ptr<Heap> heap;
  const Layout bytes = heap->RegisterLayout({.tail = kByteTail}).value();
  const Layout slots = heap->RegisterLayout({.tail = kSlotTail}).value();
  Heap::Mutator mutator{*heap};
};

TEST(Z, ALoadRelocatesItsObjectAndACompareAndSetSeesTheSameOne) {
  World world("-Xmx16m");
  auto& mutator = world.mutator;
  const Local holder(mutator, mutator.Allocate(world.slots, 2));
  const auto before = mutator.Allocate(world.bytes, 8);
  const uint32_t hash = mutator.IdentityHash(before);
  mutator.Fill(holder, 0, 2, before);
  mutator.RunCycleTo(CyclePoint::kRebuilt);

  const auto after = mutator.Load(holder, 0);
  EXPECT_NE(after, before);
  EXPECT_EQ(mutator.IdentityHash(after), hash);
  EXPECT_EQ(mutator.CompareExchange(holder, 1, after, {}), after);
  EXPECT_TRUE(mutator.Load(holder, 1).is_null());
  EXPECT_EQ(world.Count(Event::kRelocatedByMutator), 1);
}

TEST(Z, AnAllocationThatOutrunsTheCycleStallsAndNeedsNoFullCollection) {
  World world("-Xms32m -Xmx32m");
  auto& mutator = world.mutator;
  constexpr size_t kArrays = 30'000;
  const Local table(mutator, mutator.Allocate(world.slots, kArrays));
  for (size_t i = 0; i < kArrays; ++i) {
    const auto array = mutator.Allocate(world.bytes, 1000);
    if (i % 2 == 0) mutator.Store(table, i, array);
  }
  const uint64_t stalls = world.Count(Event::kAllocationStall);
  for (size_t i = 0; i < 200'000; ++i) {
    if (i % 20'000 == 0) mutator.RunCycleTo(CyclePoint::kStarted);
    const auto array = mutator.Allocate(world.bytes, 1000);
    ASSERT_FALSE(array.is_null());
    if (i % 2 == 0) mutator.Store(table, i % kArrays, array);
  }
  EXPECT_GT(world.Count(Event::kAllocationStall), stalls);
  EXPECT_EQ(world.Count(Event::kFullCollection), 0);
}

TEST(Z, GarbageOfAnySizeKeepsALargeHeapSmall) {
  for (const size_t length : {kKB, 3 * kMB}) {
    World world("-Xms64m -Xmx4g");
    uint64_t most = 0;
    for (uint64_t total = 0; total < kGB; total += length) {
      world.mutator.Allocate(world.bytes, length);
      if (total % kMB == 0) most = std::max(most, world.heap->stats().usage.committed);
    }
    EXPECT_LE(most, 256 * kMB) << length;
    EXPECT_LE(world.Count(Event::kMarkStart), 100) << length;
    EXPECT_EQ(world.Count(Event::kAllocationStall), 0) << length;
  }
}

TEST(Z, CyclesGiveMemoryBack) {
  World world("-Xms8m -Xmx256m");
  auto& mutator = world.mutator;
  Local table(mutator, mutator.Allocate(world.slots, 200));
  for (size_t i = 0; i < 200; ++i) {
    const auto array = mutator.Allocate(world.bytes, 900 * kKB);
    mutator.Store(table, i, array);
  }
  table = {};
  for (int i = 0; i < 16; ++i) mutator.RunCycleTo(CyclePoint::kIdle);
  EXPECT_LE(world.heap->stats().usage.committed, 40 * kMB);
}

TEST(Z, WeakReferencesReadAsClearedAtMarkEndAndAreClearedAfterIt) {
  World world("-Xmx16m");
  auto& mutator = world.mutator;
  const Layout weak = world.heap->RegisterLayout({.kind = ObjectKind::kWeak}).value();
  const auto referent = mutator.Allocate(world.bytes, 8);
  const Local reference(mutator, mutator.NewReference(weak, referent));
  mutator.RunCycleTo(CyclePoint::kRemarked);
  EXPECT_TRUE(mutator.Referent(reference).is_null());
  EXPECT_TRUE(mutator.IsCleared(reference));
  EXPECT_EQ(world.Count(Event::kWeakCleared), 0);
  mutator.RunCycleTo(CyclePoint::kIdle);
  EXPECT_EQ(world.Count(Event::kWeakCleared), 1);
}

TEST(Z, MarkEndDoesNotTraceWhatAnEphemeronWithALiveKeyHolds) {
  for (const size_t key_slot : {0, 1}) {
    World world("-Xmx64m");
    auto& mutator = world.mutator;
    const auto chain = [&](Local<Heap::Mutator>& head, size_t length) {
      for (size_t i = 0; i < length; ++i) {
        const auto link = mutator.Allocate(world.slots, 1);
        mutator.Store(link, 0, head);
        head = link;
      }
    };
    const Local root(mutator, mutator.Allocate(world.slots, 2));
    {
      Local value(mutator);
      chain(value, 100'000);
      Local key(mutator, mutator.Allocate(world.bytes, 8));
      const auto ephemeron = mutator.NewEphemeron(
          world.heap->RegisterLayout({.kind = ObjectKind::kEphemeron}).value(), key, value);
      mutator.Store(root, 1 - key_slot, ephemeron);
      chain(key, 100);
      mutator.Store(root, key_slot, key);
    }
    mutator.RunCycleTo(CyclePoint::kIdle);
    EXPECT_LT(world.heap->stats().total_pause(), std::chrono::microseconds(100));
  }
}

TEST(Z, LogsEachPhaseOfACycle) {
  const std::string path = testing::TempDir() + "z.log";
  World("-Xmx16m -Xlog:gc*:file=" + path).mutator.RunCycleTo(CyclePoint::kIdle);
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  EXPECT_THAT(text.str(), HasSubstr("Using The Z Garbage Collector"));
  EXPECT_THAT(text.str(),
              ContainsRegex("Pause Mark Start.*Concurrent Mark .*Pause Mark End.*Select Relocation "
                            "Set.*Pause Relocate Start.*Concurrent Relocate .*"
                            R"(Garbage Collection \(System.gc\(\)\) 0M\(0%\)->0M\(0%\))"));
}

TEST(Z, RefusesAHeapThatWouldReachTheColours) {
  EXPECT_THAT(Heap::Create(Options::Parse("-Xmx1t").value()).error().message, HasSubstr("-Xmx"));
}

}  // namespace
}  // namespace tenure
