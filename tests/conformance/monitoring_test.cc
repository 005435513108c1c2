// Counters, listeners, thresholds, sampling, the pause observer and the inspector.

#include <map>
#include <set>

#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

// Without background threads every pause, and so every call of a listener, is on the test's thread.
constexpr std::string_view kOneThread =
    "-Xmx4m -XX:G1HeapRegionSize=32k -XX:-UseBackgroundThreads -XX:+UseFakeClock "
    "-XX:ParallelGCThreads=1 -XX:ConcGCThreads=1";

std::vector<Notification> RecordARun(const HeapType& type) {
  std::vector<Notification> seen;
  size_t seen_by_second = 0;
  const Runtime rt(type, kOneThread);
  rt.heap->AddListener([&](const Notification& pause) {
    seen.push_back(pause);
    EXPECT_GE(rt.Pauses(), seen.size());
  });
  rt.heap->AddListener([&](const Notification&) { ++seen_by_second; });
  const Program m(rt);
  const Local kept(*m, m->Allocate(rt.bytes, kMB));
  m.Churn(5 * kMB);
  m.CollectEveryWay([] {});
  EXPECT_EQ(seen_by_second, seen.size());

  EnumArray<CollectorKind, CollectorStats> totals;
  for (const Notification& pause : seen) {
    ++totals[CollectorOf(pause.kind)].count;
    totals[CollectorOf(pause.kind)].time += pause.duration;
  }
  const Stats stats = rt.heap->stats();
  for (size_t i = 0; i < totals.kSize; ++i) {
    EXPECT_EQ(stats.collectors.values[i].count, totals.values[i].count);
    EXPECT_EQ(stats.collectors.values[i].time, totals.values[i].time);
  }
  return seen;
}

TEST_P(AnyCollector, ListenersHearOfEveryPauseInOrder) {
  const std::vector<Notification> seen = RecordARun(GetParam());
  ASSERT_GT(seen.size(), 5);
  EXPECT_EQ(seen.front().id, 0);
  EXPECT_EQ(seen.front().cause, Cause::kAllocation);
  EXPECT_EQ(seen.back().kind, PauseKind::kFull);
  EXPECT_EQ(seen.back().cause, Cause::kRequested);
  const auto first = std::ranges::find_if(seen, [](const Notification& pause) {
    return pause.kind != PauseKind::kMarkStart && pause.kind != PauseKind::kMarkEnd;
  });
  EXPECT_LT(first->after.used(), first->before.used());
  Duration previous_end = {};
  for (const Notification& pause : seen) {
    EXPECT_GE(pause.start, previous_end);
    previous_end = pause.start + pause.duration;
    EXPECT_LE(pause.after.used(), pause.after.committed);
    EXPECT_LE(pause.after.committed, 4 * kMB);
  }
  EXPECT_GE(seen.back().after.pools[Pool::kOld], kMB);
  EXPECT_LT(seen.back().after.used(), kMB + 128 * kKB);
}

TEST_P(AnyCollector, TheSameCallsGiveTheSameEventsOnTheFakeClock) {
  EXPECT_TRUE(RecordARun(GetParam()) == RecordARun(GetParam()));
}

TEST_P(AnyCollector, AThresholdIsCrossedOnTheWayUpOnly) {
  int notified = 0;
  const Runtime rt(GetParam(), kOneThread);
  rt.heap->AddListener([&](const Notification& pause) {
    notified += pause.threshold_crossed[Pool::kOld] ? 1 : 0;
    EXPECT_FALSE(pause.threshold_crossed[Pool::kEden] || pause.threshold_crossed[Pool::kSurvivor]);
  });
  const Program m(rt);
  Local held(*m);
  const auto crossings_after_holding = [&](size_t bytes) {
    held = Value();
    held = m->Allocate(rt.bytes, bytes);
    m->Collect(Collection::kFull);
    m->Collect(Collection::kFull);
    EXPECT_EQ(rt.heap->stats().threshold_crossings[Pool::kOld], notified);
    return notified;
  };
  rt.heap->SetUsageThreshold(Pool::kOld, 512 * kKB);
  EXPECT_EQ(crossings_after_holding(100), 0);
  EXPECT_EQ(crossings_after_holding(kMB), 1);
  EXPECT_EQ(crossings_after_holding(100), 1);
  EXPECT_EQ(crossings_after_holding(kMB), 2);
  EXPECT_EQ(crossings_after_holding(100), 2);
  rt.heap->SetUsageThreshold(Pool::kOld, 0);
  EXPECT_EQ(crossings_after_holding(kMB), 2);
}

TEST_P(SmallHeap, UsageRisesWithAllocationAndFallsWithCollection) {
  {
    const Local kept(*m_, m_->Allocate(rt_.bytes, kMB));
    EXPECT_GE(rt_.heap->stats().usage.used(), kMB);
  }
  const uint64_t full = rt_.Count(Event::kFullCollection);
  m_->Collect(Collection::kFull);
  const Stats stats = rt_.heap->stats();
  EXPECT_EQ(stats.usage.used(), 0);
  EXPECT_EQ(stats.events[Event::kFullCollection], full + 1);
  EXPECT_GT(stats.total_pause(), Duration());
}

TEST_P(SmallHeap, SamplesComeAtTheRateAskedAndAtRandomDistances) {
  constexpr size_t kMean = 2048;
  constexpr size_t kExpected = 1000;
  const size_t objects = kMean * kExpected / rt_.cell.empty_size;
  size_t allocated = 0;
  size_t last_sample = 0;
  std::multiset<size_t> distances;
  m_->SampleAllocations(kMean, [&](Value object, uint64_t size) {
    EXPECT_EQ(m_->LayoutOf(object), rt_.cell.id());
    EXPECT_EQ(size, rt_.cell.empty_size);
    distances.insert(allocated - std::exchange(last_sample, allocated));
  });
  for (; allocated < objects; ++allocated) m_->Allocate(rt_.cell);
  ASSERT_NEAR(distances.size(), kExpected, 0.2 * kExpected);
  EXPECT_GT(std::set(distances.begin(), distances.end()).size(), 20);

  m_->SampleAllocations(0, [](Value, uint64_t) { ADD_FAILURE() << "sampling is off"; });
  distances.clear();
  m_.Churn(100 * kKB);
  EXPECT_TRUE(distances.empty());
}

TEST_P(SmallHeap, ASampleIsTheObjectThatIsReturned) {
  const Layout weak = rt_.Register({.bytes = 1000, .kind = ObjectKind::kWeak});
  std::vector<Value> samples;
  m_->SampleAllocations(8, [&](Value object, uint64_t) { samples.push_back(object); });
  for (const size_t length : {1000, 12'000, 100'000}) {
    const Value array = m_->Allocate(rt_.bytes, length);
    const Value copy = m_->Clone(array);
    const Value reference = m_->NewReference(weak, copy);
    EXPECT_EQ(std::exchange(samples, {}), std::vector({array, copy, reference}));
  }
  EXPECT_EQ(m_->Allocate(rt_.bytes, kGB), Value());
  EXPECT_TRUE(samples.empty());
  m_->SampleAllocations(0, {});
}

TEST_P(AnyCollector, TheObserverSeesEveryPauseWithTheHeapConsistent) {
  uint64_t observed = 0;
  Handle handle;
  const Runtime rt(GetParam(), kOneThread);
  rt.heap->SetPauseObserver([&](PauseKind, Cause, const Inspector& heap) {
    ++observed;
    EXPECT_EQ(heap.Verify().value_or(Error()).message, "");
    EXPECT_EQ(heap.Find(heap.PeekCell(handle.cell)).value_or(ObjectInfo()).layout, rt.cell.id());
  });
  const Program m(rt);
  handle = m->NewHandle(m.NewCell(1));
  m.Churn(5 * kMB);
  m.CollectEveryWay([&] { EXPECT_EQ(observed, rt.Pauses()); });
  m->Inspect([](const Inspector&) {});
  EXPECT_EQ(observed, rt.Pauses());
  EXPECT_GT(observed, 5);
}

TEST_P(SmallHeap, TheInspectorDescribesEachObjectAndSlot) {
  const QueueId queue = rt_.heap->NewQueue();
  const Local array(*m_, m_->Allocate(rt_.array, 3));
  m_.StoreNewCell(array, 2, 77);
  const Local weak(*m_, m_->NewReference(rt_.weak, array, queue));
  const uint32_t hash = m_->IdentityHash(array);
  m_->Collect(Collection::kFull);
  m_->Inspect([&](const Inspector& heap) {
    std::map<uint64_t, ObjectInfo> objects;
    heap.ForEachObject([&](const ObjectInfo& object) { objects[object.word] = object; });
    ASSERT_EQ(objects.size(), 3);
    const ObjectInfo& info = objects[array.get().word()];
    EXPECT_EQ(info.layout, rt_.array.id());
    EXPECT_EQ(info.length, 3);
    EXPECT_EQ(info.size, rt_.array.SizeOf(3));
    EXPECT_EQ(info.hash, hash);
    EXPECT_EQ(info.pool, Pool::kOld);
    EXPECT_EQ(heap.PeekSlot(weak.get().word(), kReferentSlot), info.word);
    EXPECT_EQ(heap.PeekSlot(weak.get().word(), kQueueSlot), static_cast<uint64_t>(queue));

    const ObjectInfo cell = heap.Find(heap.PeekSlot(info.word, 2)).value_or(ObjectInfo());
    ASSERT_EQ(cell.layout, rt_.cell.id());
    EXPECT_EQ(cell.length, 0);
    EXPECT_EQ(cell.hash, 0);
    EXPECT_EQ(*reinterpret_cast<const uint64_t*>(cell.address + rt_.cell.FixedBytes()), 77);
  });
}

TEST_P(SmallHeap, FindIsSafeForAnyWord) {
  const uint64_t dead = m_.NewCell(1).word();
  m_->Collect(Collection::kFull);
  m_->Inspect([&](const Inspector& heap) {
    EXPECT_FALSE(heap.Find(dead));
    for (uint64_t bit = 1; bit != 0; bit <<= 1) {
      for (const uint64_t word : {bit - 1, bit, ~bit, dead + bit}) EXPECT_FALSE(heap.Find(word));
    }
  });
}

}  // namespace
}  // namespace tenure::test
