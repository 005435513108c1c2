// What Parallel and Serial do beyond the common interface.

#include <filesystem>
#include <iterator>
#include <string>
#include <type_traits>

#include "gtest/gtest.h"
#include "tenure/fast/choose.h"

namespace tenure {
namespace {

Options Flags(const std::string& flags) {
  return Options::Parse("-Xms64m -Xmx64m -XX:+UseFakeClock " + flags).value();
}

int64_t CountThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// Allocates 200 MB of 1 KB arrays, of which every `keep_every`th replaces the oldest in a ring.
template <class Heap>
Stats TurnOver(Heap& heap, size_t ring_size, size_t keep_every) {
  const Layout bytes = heap.RegisterLayout({.tail = kByteTail}).value();
  typename Heap::Mutator mutator(heap);
  const Local ring(mutator,
                   mutator.Allocate(heap.RegisterLayout({.tail = kSlotTail}).value(), ring_size));
  for (size_t i = 0; i < 200'000; ++i) {
    const auto array = mutator.Allocate(bytes, kKB);
    EXPECT_FALSE(array.is_null());
    if (i % keep_every == 0) mutator.Store(ring, i / keep_every % ring_size, array);
  }
  return heap.stats();
}

TEST(Parallel, ShortLivedObjectsNeedFewYoungPausesAndNoFullOne) {
  const auto heap = ParallelHeap<>::Create(Flags("")).value();
  const Stats stats = TurnOver(*heap, 100, 1);
  EXPECT_GE(stats.events[Event::kYoungPause], 3);
  EXPECT_LE(stats.events[Event::kYoungPause], 7);
  EXPECT_EQ(stats.events[Event::kFullCollection], 0);
}

TEST(Parallel, CompactsWhenOldIsFullAndBeforeAnyCopyFails) {
  const auto heap = ParallelHeap<>::Create(Flags("")).value();
  const Stats stats = TurnOver(*heap, 20'000, 2);
  EXPECT_GE(stats.events[Event::kFullCollection], 1);
  EXPECT_LT(stats.events[Event::kFullCollection], stats.events[Event::kYoungPause]);
  EXPECT_EQ(stats.events[Event::kEvacuationFailure], 0);
  EXPECT_EQ(stats.events[Event::kLastResortCollection], 0);
  EXPECT_EQ(stats.collectors[CollectorKind::kConcurrent].count, 0);
}

TEST(Parallel, CompactsAfterAPauseThatCouldNotCopy) {
  const auto heap = ParallelHeap<>::Create(Flags("-XX:InjectCopyFailureEvery=10")).value();
  const Stats stats = TurnOver(*heap, 100, 1);
  EXPECT_GE(stats.events[Event::kEvacuationFailure], 1);
  EXPECT_EQ(stats.events[Event::kFullCollection], stats.events[Event::kEvacuationFailure]);
}

TEST(Serial, StartsNoThreadWhereParallelDoes) {
  const std::string workers = "-XX:ParallelGCThreads=4 -XX:-UseDynamicNumberOfGCThreads";
  const int64_t before = CountThreads();
  const auto by_type = SerialHeap<>::Create(Flags(workers)).value();
  const auto by_flag = ParallelHeap<>::Create(Flags(workers + " -XX:+UseSerialGC")).value();
  EXPECT_GE(TurnOver(*by_type, 20'000, 2).events[Event::kFullCollection], 1);
  TurnOver(*by_flag, 20'000, 2);
  EXPECT_LE(CountThreads(), before);

  const auto parallel = ParallelHeap<>::Create(Flags(workers)).value();
  TurnOver(*parallel, 100, 1);
  EXPECT_GE(CountThreads(), 4);
}

TEST(Choice, FollowsTheFlag) {
  const auto is_g1 = [](const std::string& flag) {
    return WithChosenHeap(Flags(flag), []<class Heap>() { return std::is_same_v<Heap, G1Heap<>>; });
  };
  EXPECT_TRUE(is_g1(""));
  EXPECT_TRUE(is_g1("-XX:+UseG1GC"));
  EXPECT_FALSE(is_g1("-XX:+UseParallelGC"));
  EXPECT_FALSE(is_g1("-XX:+UseSerialGC"));
  EXPECT_FALSE(is_g1("-XX:+UseZGC"));
}

}  // namespace
}  // namespace tenure
