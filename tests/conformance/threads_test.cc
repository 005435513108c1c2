// Several threads in one heap.

#include <atomic>
#include <cstring>
#include <set>
#include <thread>

#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

constexpr size_t kThreads = 4;

TEST_P(SmallHeap, ThreadsPushOntoOneStackAndLoseNothing) {
  constexpr size_t kEach = 400;
  const Handle stack = m_->NewHandle(m_.NewCell(0));
  m_.RunThreads(kThreads, [&](const Program& m, size_t thread) {
    for (size_t i = 0; i < kEach; ++i) {
      const Value cell = m.NewCell(thread * kEach + i);
      Value top;
      do {
        top = m->Load(m->Get(stack), 0);
        m->Store(cell, 0, top);
      } while (m->CompareExchange(m->Get(stack), 0, top, cell) != top);
      m.Churn(2 * kKB);
      if (i == 80 * thread) m.CollectEveryWay([] {});
    }
  });
  std::multiset<uint64_t> numbers;
  for (Value cell = m_->Get(stack); (cell = m_->Load(cell, 0)) != Value();) {
    numbers.insert(m_.NumberOf(cell));
  }
  ASSERT_EQ(numbers.size(), kThreads * kEach);
  for (size_t i = 0; i < numbers.size(); ++i) ASSERT_EQ(numbers.count(i), 1) << i;
}

TEST_P(SmallHeap, ThreadsAgreeOnHeadersThatTheyRaceToWrite) {
  constexpr size_t kObjects = 500;
  const Handle all = m_->NewHandle(m_->Allocate(rt_.array, kObjects));
  for (size_t i = 0; i < kObjects; ++i) {
    const Value object = m_->Allocate(i % 2 == 0 ? rt_.cell : rt_.bytes);
    m_->Store(m_->Get(all), i, object);
  }
  std::vector<std::vector<uint32_t>> hashes(kThreads);
  std::atomic<size_t> arrived = 0;
  std::atomic<size_t> registered = 0;
  m_.RunThreads(kThreads, [&](const Program& m, size_t thread) {
    for (++arrived; arrived < kThreads; std::this_thread::yield()) m->Poll();
    for (size_t i = 0; i < kObjects; ++i) {
      const Value object = m->Load(m->Get(all), i);
      if (i % kThreads == thread) m->SetRuntimeBits(object, 5);
      if (m->RegisterFinalizer(object)) ++registered;
      hashes[thread].push_back(m->IdentityHash(object));
    }
  });
  EXPECT_EQ(registered.load(), kObjects);
  for (const std::vector<uint32_t>& seen : hashes) EXPECT_EQ(seen, hashes.front());
  for (size_t i = 0; i < kObjects; ++i) ASSERT_EQ(m_->RuntimeBits(m_->Load(m_->Get(all), i)), 5);
}

TEST_P(SmallHeap, AThreadThatOnlyPollsLetsOthersCollect) {
  std::atomic<bool> polling = false;
  std::atomic<bool> collected = false;
  m_.RunThreads(2, [&](const Program& m, size_t thread) {
    const Local kept(*m, m.NewCell(thread));
    if (thread == 0) {
      for (polling = true; !collected; std::this_thread::yield()) m->Poll();
    } else {
      for (; !polling; std::this_thread::yield()) m->Poll();
      m.CollectEveryWay([] {});
      collected = true;
    }
    EXPECT_EQ(m.NumberOf(kept), thread);
  });
}

TEST_P(SmallHeap, APinnedPayloadCanBeUsedOutsideTheHeapWhileOthersCollect) {
  m_.Churn(100 * kKB);
  const Pin pin = m_->NewPin(m_.NewCell(0));
  auto* const number =
      reinterpret_cast<uint64_t*>(m_->Payload(m_->Get(pin), rt_.cell.FixedBytes()));
  uint64_t increments = 0;
  std::atomic<bool> collected = false;
  m_.RunThreads(2, [&](const Program& m, size_t thread) {
    if (thread == 0) {
      const Blocking outside(*m);
      for (; !collected; std::this_thread::yield(), ++increments) ++*number;
    } else {
      m.CollectEveryWay([] {});
      collected = true;
    }
  });
  EXPECT_EQ(m_.NumberOf(m_->Get(pin)), increments);
}

TEST_P(SmallHeap, AMutatorMayEnterOnAnotherThread) {
  Local kept(*m_, m_.NewCell(1));
  {
    const Blocking outside(*m_);
    std::thread([&] {
      m_->Enter();
      m_.StoreNewCell(kept, 0, 2);
      m_->Collect(Collection::kYoung);
      m_->Leave();
    }).join();
  }
  EXPECT_EQ(m_.NumberAt(kept, 0), 2);
}

TEST_P(SmallHeap, ThreadsAttachAndDetachWhileOthersCollect) {
  m_.RunThreads(kThreads, [&](const Program& m, size_t thread) {
    const Blocking outside(*m);
    for (size_t i = 0; i < 20; ++i) {
      const Program brief(rt_);
      const Local kept(*brief, brief.NewCell(i));
      brief->NewHandle(kept);
      thread == 0 ? brief->Collect(Collection::kYoung) : brief.Churn(20 * kKB);
      ASSERT_EQ(brief.NumberOf(kept), i);
    }
  });
  EXPECT_EQ(m_.CountSurvivors(), kThreads * 20);
}

TEST_P(SmallHeap, EachClearedReferenceAndFinalizerGoesToOneThread) {
  constexpr size_t kCount = 500;
  const QueueId queue = rt_.heap->NewQueue();
  for (size_t i = 0; i < kCount; ++i) {
    const Value object = m_.NewCell(i);
    m_->RegisterFinalizer(object);
    m_->NewHandle(m_->NewReference(rt_.weak, object, queue));
  }
  m_->Collect(Collection::kFull);
  std::atomic<size_t> references = 0;
  std::atomic<size_t> sum = 0;
  m_.RunThreads(kThreads, [&](const Program& m, size_t) {
    for (Value object; (object = m->TakeFinalizable()) != Value(); m->Poll()) {
      sum += m.NumberOf(object) + 1;
      if (m->TakeCleared(queue) != Value()) ++references;
    }
  });
  EXPECT_EQ(references.load(), kCount);
  EXPECT_EQ(sum.load(), kCount * (kCount + 1) / 2);
}

TEST_P(AnyCollector, TheHeapsOwnOperationsWorkOnAnUnattachedThreadDuringPauses) {
  std::atomic<int> listening = 0;
  std::atomic<uint64_t> heard = 0;
  std::atomic<bool> done = false;
  const Runtime rt(GetParam(), kSmallHeap);
  rt.heap->AddListener([&](const Notification&) {
    EXPECT_EQ(++listening, 1);
    std::this_thread::yield();
    ++heard;
    --listening;
  });
  std::thread unattached([&] {
    for (int i = 0; i < 2000 && !done; ++i, std::this_thread::yield()) {
      rt.Register({.slots = 1});
      EXPECT_NE(rt.heap->NewQueue(), QueueId::kNone);
      rt.heap->NewRootTable({.size = 4});
      rt.heap->SetUsageThreshold(Pool::kOld, i);
      if (i % 500 == 0) rt.heap->AddListener([](const Notification&) {});
      EXPECT_LE(rt.heap->stats().usage.committed, 4 * kMB);
    }
  });
  Program(rt).RunThreads(kThreads, [&](const Program& m, size_t) {
    for (size_t i = 0; i < 5; ++i) {
      const Layout fresh = rt.Register({.slots = 2});
      const Local object(*m, m->Allocate(fresh));
      m.StoreNewCell(object, 1, i);
      m->Collect(Collection::kYoung);
      EXPECT_EQ(m.NumberAt(object, 1), i);
    }
  });
  done = true;
  unattached.join();
  EXPECT_GE(heard.load(), 5);
}

TEST_P(AnyCollector, HeapsOnDifferentThreadsShareNothing) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (size_t i = 0; i < kThreads; ++i) {
    threads.emplace_back([i] {
      const Runtime rt(GetParam(), "-Xmx1m");
      const Program m(rt);
      const Local kept(*m, m.NewCell(i));
      const uint32_t hash = m->IdentityHash(kept);
      m.CollectEveryWay([&] { EXPECT_EQ(m.NumberOf(kept), i); });
      EXPECT_EQ(m->IdentityHash(kept), hash);
    });
  }
}

}  // namespace
}  // namespace tenure::test
