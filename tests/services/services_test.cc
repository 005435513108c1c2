// What a runtime may ask of a heap beyond objects and roots. The oracle checks that each is safe;
// these check what it leaves open.

#include <array>
#include <atomic>
#include <set>
#include <thread>
#include <vector>

#include "tests/services/fixture.h"

namespace tenure::test {
namespace {

template <class Heap>
class Services : public testing::Test {};
TYPED_TEST_SUITE(Services, HeapTypes);

TYPED_TEST(Services, ExternalMemoryStaysBoundedThoughTheHeapIsIdle) {
  constexpr uint64_t kEach = kMB;
  for (const size_t window : {1, 40}) {
    TypeParam* heap = nullptr;
    Runtime<TypeParam> rt("-XX:ExternalMemoryStep=8m -XX:MaxTenuringThreshold=0");
    heap = rt.heap.get();
    const Layout buffer =
        rt.Register({}, {.destroy = [heap](auto) { heap->RemoveExternalBytes(kEach); }});
    const Local recent(rt.m, rt.m.Allocate(rt.Register({.tail = kSlotTail}), window));
    uint64_t most = 0;
    for (size_t i = 0; i < 1000; ++i) {
      const auto object = rt.m.Allocate(buffer);
      rt.m.Store(recent, i % window, object);
      rt.m.AddExternalBytes(kEach);
      most = std::max(most, heap->stats().external_bytes);
    }
    EXPECT_LE(most, 4 * std::max<uint64_t>(window * kEach, 8 * kMB));
    EXPECT_LE(rt.Pauses(), 1000);
  }
}

TYPED_TEST(Services, TryAllocateFillsTheHeapWithoutCollecting) {
  Runtime<TypeParam> rt;
  const auto first = rt.New(rt.cell, 7);
  uint64_t allocated = 0;
  while (!rt.m.TryAllocate(rt.bytes, 1000).is_null()) allocated += rt.bytes.SizeOf(1000);
  EXPECT_GT(allocated, 3500 * kKB);
  EXPECT_EQ(rt.Pauses(), 0);
  EXPECT_EQ(rt.NumberOf(first), 7);
  EXPECT_TRUE(rt.m.TryAllocate(rt.bytes, SIZE_MAX).is_null());
  EXPECT_FALSE(rt.m.Allocate(rt.bytes, 1000).is_null());
}

// One in a hundred stays, so without the holes being used again they would need 10 MB.
TYPED_TEST(Services, ImmovableObjectsShareRegionsAndReuseHoles) {
  Runtime<TypeParam> rt;
  const Layout block = rt.Register({.slots = 1, .bytes = 8, .tail = kByteTail, .immovable = true});
  Local list(rt.m);
  std::vector<const std::byte*> addresses;
  for (size_t i = 0; i < 50'000; ++i) {
    const auto object = rt.m.Allocate(block, 100 + i % 7 * 24);
    ASSERT_FALSE(object.is_null()) << i;
    if (i % 100 != 0) continue;
    rt.m.Store(object, 0, list);
    list = object;
    addresses.push_back(rt.m.Payload(object, block.FixedBytes()));
  }
  rt.CollectEveryWay();
  for (auto at = list.get(); !at.is_null(); at = rt.m.Load(at, 0), addresses.pop_back()) {
    ASSERT_EQ(rt.m.Payload(at, block.FixedBytes()), addresses.back());
  }
  EXPECT_TRUE(addresses.empty());
}

TYPED_TEST(Services, AWeakTableFollowsItsObjectsAndLosesTheDead) {
  Runtime<TypeParam> rt;
  std::vector<typename TypeParam::Value> table;
  const RootSourceId source = rt.heap->AddWeakSource([&](const auto& whereabouts) {
    std::erase_if(table, [&](auto& entry) { return (entry = whereabouts(entry)).is_null(); });
  });
  const Local kept(rt.m, rt.New(rt.cell, 1));
  table.push_back(kept);
  const auto dead = rt.New(rt.cell, 2);
  table.push_back(dead);
  rt.CollectEveryWay();
  EXPECT_EQ(table, std::vector{kept.get()});

  rt.heap->RemoveRootSource(source);
  table.emplace_back();
  rt.CollectEveryWay();
  EXPECT_EQ(table.size(), 2);
}

TYPED_TEST(Services, ADestructorRunsOnceAfterItsFinalizerOrWithTheHeap) {
  std::multiset<uint64_t> destroyed;
  {
    Runtime<TypeParam> rt;
    const Layout owner = rt.Register({.slots = 1, .bytes = 8}, {.destroy = [&](auto bytes) {
                                       destroyed.insert(Runtime<TypeParam>::NumberIn(bytes));
                                     }});
    rt.New(owner, 1);
    rt.m.RegisterFinalizer(rt.New(owner, 2));
    rt.m.NewHandle(rt.New(owner, 3));
    rt.CollectEveryWay();
    EXPECT_EQ(destroyed, (std::multiset<uint64_t>{1}));
    EXPECT_EQ(rt.NumberOf(rt.m.TakeFinalizable()), 2);
    rt.CollectEveryWay();
    EXPECT_EQ(destroyed, (std::multiset<uint64_t>{1, 2}));
  }
  EXPECT_EQ(destroyed, (std::multiset<uint64_t>{1, 2, 3}));
}

TYPED_TEST(Services, AReferenceObjectHasNeitherHooksNorAFixedPlace) {
  const Runtime<TypeParam> rt;
  EXPECT_FALSE(rt.heap->RegisterLayout({.kind = ObjectKind::kWeak, .immovable = true}).ok());
  EXPECT_FALSE(rt.heap->RegisterLayout({.kind = ObjectKind::kWeak}, {.destroy = [](auto) {}}).ok());
}

// Each fiber's stack holds the fiber itself precisely, and the next one ambiguously.
TYPED_TEST(Services, AChainOfFibersLivesAndDiesTogether) {
  using Value = typename TypeParam::Value;
  constexpr uint64_t kFibers = 200;
  struct Stack {
    Value self;
    const std::byte* next = nullptr;
  };
  std::vector<Stack> stacks(kFibers + 1);
  std::atomic<uint64_t> destroyed = 0;
  Runtime<TypeParam> rt;
  const Layout fiber =
      rt.Register({.slots = 1, .bytes = 8},
                  {.destroy = [&](auto) { ++destroyed; },
                   .trace =
                       [&](auto bytes, auto& visitor) {
                         Stack& stack = stacks[Runtime<TypeParam>::NumberIn(bytes)];
                         visitor.Visit(stack.self);
                         visitor.VisitAmbiguous(std::as_bytes(std::span(&stack.next, 1)));
                       }});
  Local first(rt.m);
  for (uint64_t i = 1; i <= kFibers; ++i) {
    const Value added = rt.New(fiber, i);
    stacks[i] = {added, i == 1 ? nullptr : rt.m.Payload(first, fiber.FixedBytes())};
    first = added;
  }
  rt.CollectEveryWay();
  EXPECT_EQ(destroyed, 0);
  for (uint64_t i = 2; i <= kFibers; ++i) {
    ASSERT_EQ(rt.NumberOf(stacks[i].self), i);
    ASSERT_EQ(stacks[i].next, rt.m.Payload(stacks[i - 1].self, fiber.FixedBytes()));
  }
  first = Value();
  EXPECT_EQ(rt.CountLive(), 0);
  EXPECT_EQ(destroyed, kFibers);
}

TYPED_TEST(Services, AnAmbiguousRangeKeepsAndPinsWhatItPointsAt) {
  Runtime<TypeParam> rt;
  struct {
    typename TypeParam::Value word;
    const std::byte* interior = nullptr;
    std::array<uint64_t, 3> noise = {UINT64_MAX, 1, 0xdead'beef'dead'beef};
  } stack = {};
  rt.heap->AddRootSource(
      [&](auto& visitor) { visitor.VisitAmbiguous(std::as_bytes(std::span(&stack, 1))); });
  stack.word = rt.New(rt.cell, 1);
  const WeakHandle small = rt.m.NewWeakHandle(stack.word);
  const auto humongous = rt.m.Allocate(rt.bytes, 100 * kKB);
  const WeakHandle large = rt.m.NewWeakHandle(humongous);
  stack.interior = rt.m.Payload(humongous, rt.bytes.TailBytes(90 * kKB));
  rt.CollectEveryWay();
  EXPECT_TRUE(rt.m.Allocate(rt.bytes, 4 * kMB - kKB).is_null());  // After the last resort.
  EXPECT_EQ(rt.m.Get(small), stack.word);
  EXPECT_EQ(rt.m.Get(large), humongous);
  stack.word = {};
  stack.interior = nullptr;
  EXPECT_EQ(rt.CountLive(), 0);
}

// As a deep recursion does, whose frames each hold one small object and make much garbage.
TYPED_TEST(Services, APinInEveryRegionDoesNotFillTheHeap) {
  std::vector<typename TypeParam::Value> stack;
  Runtime<TypeParam> rt("-XX:-VerifyHeap -Xmx1m");
  rt.heap->AddRootSource(
      [&](auto& visitor) { visitor.VisitAmbiguous(std::as_bytes(std::span(stack))); });
  for (uint64_t depth = 0; depth < 300; ++depth) {
    for (int i = 0; i < 32; ++i) ASSERT_FALSE(rt.m.Allocate(rt.bytes, 1000).is_null()) << depth;
    const auto held = rt.New(depth % 100 == 99 ? rt.fixed_cell : rt.cell, depth);
    stack.push_back(held);
  }
  for (uint64_t depth = 0; depth < stack.size(); ++depth)
    ASSERT_EQ(rt.NumberOf(stack[depth]), depth);
  stack.clear();
  EXPECT_FALSE(rt.m.Allocate(rt.bytes, 700 * kKB).is_null());
}

TYPED_TEST(Services, DestructorsRunOnTheProgramsThreadsAndLastOfAll) {
  std::atomic<int> destroyed = 0;
  std::atomic<bool> ending = false;
  std::atomic<int> destroyed_at_end = 0;
  Runtime<TypeParam> rt("-XX:-VerifyHeap -XX:MaxTenuringThreshold=0");
  const auto destroy = [&, self = std::this_thread::get_id()](auto /*bytes*/) {
    EXPECT_EQ(std::this_thread::get_id(), self);
    ++(ending ? destroyed_at_end : destroyed);
  };
  const Layout owner = rt.Register({.bytes = 500}, {.destroy = destroy});
  rt.heap->AddWeakSource([&](const auto& /*whereabouts*/) { EXPECT_EQ(destroyed_at_end, 0); });
  const Handle recent = rt.m.NewHandle(rt.m.Allocate(rt.Register({.tail = kSlotTail}), 2000));
  for (size_t i = 0; i < 50'000; ++i) {
    const auto object = rt.m.Allocate(owner);
    rt.m.Store(rt.m.Get(recent), i % 2000, object);
  }
  EXPECT_GT(destroyed, 40'000);
  rt.m.RunCycleTo(CyclePoint::kStarted);
  rt.m.ReleaseCycle();
  ending = true;
}

TYPED_TEST(Services, TheWalkVisitsEachLiveObjectOnce) {
  Runtime<TypeParam> rt;
  for (uint64_t i = 0; i < 300; ++i) {
    const auto object = rt.New(i % 2 == 0 ? rt.cell : rt.fixed_cell, i);
    if (i % 3 == 0) rt.m.NewHandle(object);
  }
  std::multiset<uint64_t> seen;
  rt.m.ForEachLiveObject([&](auto object) {
    seen.insert(rt.NumberOf(object));
    rt.m.Store(object, 0, object);
    rt.heap->RemoveRootSource(rt.heap->AddRootSource([](auto& /*visitor*/) {}));
  });
  std::multiset<uint64_t> expected;
  for (uint64_t i = 0; i < 300; i += 3) expected.insert(i);
  EXPECT_EQ(seen, expected);
  EXPECT_EQ(rt.CountLive(), expected.size());
}

// With the background threads marking and refining, for TSan.
TYPED_TEST(Services, ThreadsAllocateImmovableObjectsWithDestructors) {
  constexpr uint64_t kThreads = 3;
  constexpr uint64_t kEach = 6000;
  std::atomic<uint64_t> destroyed = 0;
  {
    Runtime<TypeParam> rt(
        "-XX:-VerifyHeap -Xmx1m -XX:G1HeapRegionSize=8k -XX:G1RSetUpdatingPauseTimePercent=0");
    const Layout owner = rt.Register({.slots = 1, .tail = kByteTail, .immovable = true},
                                     {.destroy = [&](auto) { ++destroyed; }});
    const Handle table = rt.m.NewHandle(rt.m.Allocate(rt.Register({.tail = kSlotTail}), 257));
    const Blocking outside(rt.m);
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        typename TypeParam::Mutator m(*rt.heap);
        for (uint64_t i = 0; i < kEach; ++i) {
          const Local object(m, m.Allocate(owner, i % 300));
          const auto child = m.Allocate(rt.bytes, i % 300);
          m.Store(object, 0, child);
          const auto before = m.Exchange(m.Get(table), i * 31 % 257, object);
          if (before.is_null()) continue;
          EXPECT_EQ(m.Length(before), m.Length(m.Load(before, 0)));
        }
      });
    }
  }
  EXPECT_EQ(destroyed, kThreads * kEach);
}

}  // namespace
}  // namespace tenure::test
