// Locals, handles, pins, root sources, and heaps as objects.

#include <atomic>
#include <cstring>
#include <deque>
#include <string>

#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

TEST_P(SmallHeap, ALocalIsARootForItsScope) {
  Local outer(*m_, m_.NewCell(1));
  {
    const Local empty(*m_);
    const Local inner(*m_, m_.NewCell(2));
    const Local same(*m_, inner.get());
    m_.CollectEveryWay([&] {
      EXPECT_EQ(empty.get(), Value());
      EXPECT_EQ(m_.NumberOf(inner), 2);
      EXPECT_EQ(same.get(), inner.get());
    });
    EXPECT_EQ(m_.CountSurvivors(), 2);
    outer = inner.get();
  }
  EXPECT_EQ(m_.CountSurvivors(), 1);
  EXPECT_EQ(m_.NumberOf(outer), 2);
}

TEST_P(SmallHeap, HandlesAreRootsUntilReleasedInAnyOrder) {
  constexpr size_t kCount = 1500;
  std::vector<Handle> handles(kCount);
  for (Handle& handle : handles) handle = m_->NewHandle(m_.NewCell(0));
  for (size_t i = 0; i < kCount; i += 3) m_->Release(handles[i]);
  EXPECT_EQ(m_.CountSurvivors(), kCount / 3 * 2);
  for (size_t i = 0; i < kCount; ++i) {
    if (i % 3 == 0) handles[i] = m_->NewHandle(Value());
    m_->Set(handles[i], m_.NewCell(i));
  }
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(m_.NumberOf(m_->Get(handles[i])), i);
  });
  EXPECT_EQ(m_.CountSurvivors(), kCount);
}

TEST_P(SmallHeap, AWeakHandleFollowsItsObjectAndDoesNotKeepIt) {
  Local object(*m_, m_.NewCell(1));
  const WeakHandle handle = m_->NewWeakHandle(object);
  m_.CollectEveryWay([&] { EXPECT_EQ(m_->Get(handle), object.get()); });
  object = Value();
  EXPECT_EQ(m_.CountSurvivors(), 0);
  EXPECT_EQ(m_->Get(handle), Value());
  m_->Release(handle);
}

TEST_P(SmallHeap, APinnedObjectLivesWhereItIsUntilItsLastPinGoes) {
  m_.Churn(100 * kKB);
  const Value object = m_.NewCell(1);
  const Pin first = m_->NewPin(object);
  const Pin second = m_->NewPin(object);
  const std::byte* const payload = m_->Payload(object, rt_.cell.FixedBytes());
  m_.StoreNewCell(object, 0, 2);
  m_->Release(first);
  m_.CollectEveryWay([&] {
    ASSERT_EQ(m_->Get(second), object);
    EXPECT_EQ(m_->Payload(object, rt_.cell.FixedBytes()), payload);
    EXPECT_EQ(m_.NumberAt(object, 0), 2);
  });
  EXPECT_EQ(m_.CountSurvivors(), 2);
  m_->Release(second);
  EXPECT_EQ(m_.CountSurvivors(), 0);
}

TEST_P(SmallHeap, PinsHoldThroughTheLastResort) {
  m_.Churn(100 * kKB);
  const Value small = m_.NewCell(1);
  const Pin small_pin = m_->NewPin(small);
  const Value large = m_->Allocate(rt_.bytes, 100 * kKB);
  const Pin large_pin = m_->NewPin(large);
  Local list(*m_);
  m_.FillHeap(list, 50 * kKB);
  EXPECT_GT(rt_.Count(Event::kLastResortCollection), 0);
  EXPECT_EQ(m_->Get(small_pin), small);
  EXPECT_EQ(m_->Get(large_pin), large);
}

TEST_P(SmallHeap, ARootSourceIsUsedUntilItIsRemoved) {
  constexpr size_t kCount = 100;
  std::atomic<int> calls = 0;
  auto table = rt_.heap->NewRootTable({.size = kCount, .visits = 2, .on_call = [&] { ++calls; }});
  const auto other = rt_.heap->NewRootTable({.size = 2});
  m_.Churn(100 * kKB);
  for (size_t i = 0; i < kCount; ++i) table->Set(i, m_.NewCell(i));
  other->Set(1, table->Get(7));
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(m_.NumberOf(table->Get(i)), i);
    EXPECT_EQ(other->Get(0), Value());
    EXPECT_EQ(other->Get(1), table->Get(7));
  });
  EXPECT_GT(calls.load(), 0);

  table.reset();
  calls = 0;
  EXPECT_EQ(m_.CountSurvivors(), 1);
  EXPECT_EQ(calls.load(), 0);
}

TEST_P(SmallHeap, ARootSourceCanPinWhatOtherRootsReachFirst) {
  const auto earlier = rt_.heap->NewRootTable({.size = 1});
  const auto pinning = rt_.heap->NewRootTable({.size = 3, .pinned = 2});
  m_.Churn(100 * kKB);
  const Value object = m_.NewCell(1);
  const Local local(*m_, object);
  earlier->Set(0, object);
  pinning->Set(0, object);
  m_.StoreNewCell(object, 0, 2);
  m_.CollectEveryWay([&] {
    for (const Value root : {local.get(), earlier->Get(0), pinning->Get(0)})
      ASSERT_EQ(root, object);
    EXPECT_EQ(m_.NumberAt(object, 0), 2);
  });
}

TEST_P(SmallHeap, ARootSourceCanKeepAnObjectByPinningAlone) {
  const auto table = rt_.heap->NewRootTable({.size = 1, .pinned = 1, .visits = 0});
  m_.Churn(100 * kKB);
  table->Set(0, m_.NewCell(1));
  m_.StoreNewCell(table->Get(0), 1, 2);
  m_.CollectEveryWay([&] { EXPECT_EQ(m_.NumberAt(table->Get(0), 1), 2); });
  table->Set(0, Value());
  EXPECT_EQ(m_.CountSurvivors(), 0);
}

TEST_P(SmallHeap, MutatorsOnOneThreadTakeTurnsAndKeepTheirLocals) {
  const Local local(*m_, m_.NewCell(1));
  Handle handle;
  {
    const Blocking outside(*m_);
    const Program other(rt_);
    handle = other->NewHandle(other.NewCell(2));
    other.CollectEveryWay([] {});
  }
  EXPECT_EQ(m_.NumberOf(local), 1);
  EXPECT_EQ(m_.NumberOf(m_->Get(handle)), 2);
}

TEST_P(SmallHeap, AMutatorThatHasLeftCanBeDestroyedWhileAnotherIsInTheHeap) {
  m_->Leave();
  auto other = rt_.heap->Attach();
  other->Allocate(rt_.cell);
  other->Leave();
  m_->Enter();
  other.reset();
  EXPECT_EQ(m_.CountSurvivors(), 0);
}

TEST_P(AnyCollector, ManyHeapsOnOneThreadAreIndependent) {
  std::deque<Runtime> runtimes;
  std::deque<Program> programs;
  std::vector<Handle> handles;
  for (size_t i = 0; i < 8; ++i) {
    const Program& m = programs.emplace_back(runtimes.emplace_back(GetParam(), "-Xmx256k"));
    handles.push_back(m->NewHandle(m.NewCell(i)));
  }
  for (size_t i = 0; i < handles.size(); ++i) {
    EXPECT_EQ(runtimes[i].Pauses(), 0);
    programs[i].Churn(300 * kKB);
    EXPECT_GT(runtimes[i].Pauses(), 0);
  }
  for (size_t i = 0; i < handles.size(); ++i) {
    EXPECT_EQ(programs.front().NumberOf(programs.front()->Get(handles[i])), i);
    programs.pop_front();
    runtimes.pop_front();
  }
}

TEST_P(AnyCollector, TheSmallestHeapWorks) {
  const Runtime rt(GetParam(), "-Xmx64k -XX:+VerifyHeap");
  const Program m(rt);
  const Local kept(*m, m.NewCell(1));
  m.Churn(200 * kKB);
  m.CollectEveryWay([&] { EXPECT_EQ(m.NumberOf(kept), 1); });
}

TEST_P(AnyCollector, AHeapCanBeDestroyedInTheMiddleOfACycle) {
  for (const bool held : {true, false}) {
    const Runtime rt(GetParam(), kSmallHeap);
    const Program m(rt);
    const Pin pin = m->NewPin(m.NewCell(1));
    m->RunCycleTo(CyclePoint::kStarted);
    if (!held) m->ReleaseCycle();
    EXPECT_EQ(m.NumberOf(m->Get(pin)), 1);
  }
}

TEST_P(AnyCollector, OptionsAreResolved) {
  const Runtime rt(GetParam(), "-Xmx64m");
  const uint64_t threads = GetParam().collector == "Serial" ? 1 : 0;
  const Options asked = {.max_heap_bytes = 64 * kMB, .parallel_threads = threads};
  EXPECT_EQ(rt.heap->options(), asked.Resolve(GetParam().format).value());
  EXPECT_EQ(rt.heap->options().region_bytes, kMB);
}

TEST_P(AnyCollector, ABadOptionIsAnErrorThatNamesItsFlag) {
  const auto error_of = [](const Options& options) {
    const Result<std::unique_ptr<AnyHeap>> heap = GetParam().create(options);
    return heap.ok() ? "" : heap.error().message;
  };
  EXPECT_NE(error_of({.region_bytes = kGB}).find("G1HeapRegionSize"), std::string::npos);
  EXPECT_NE(error_of({.max_heap_bytes = 2 * GetParam().format.reach()}), "");
}

}  // namespace
}  // namespace tenure::test
