// Running out of heap, of memory and of threads, and having very many threads and heaps.

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <barrier>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/limits/limits.h"

namespace tenure::test {
namespace {

void Meet(std::barrier<>& barrier, const Program& m) {
  const Blocking outside(*m);
  barrier.arrive_and_wait();
}

void ExpectHeapWorks(const Program& m) {
  const Local kept(*m, m.NewCell(1));
  m.Churn(2 * kMB);
  m.CollectEveryWay([&] { EXPECT_EQ(m.NumberOf(kept), 1); });
}

void ExpectThreadsRunOutTogether(const HeapType& type, size_t bytes) {
  constexpr size_t kThreads = 4;
  constexpr size_t kRetries = 5;
  const Runtime rt(type, "-Xmx8m -XX:G1HeapRegionSize=64k");
  const Program main(rt);
  std::barrier barrier(kThreads);
  std::atomic<size_t> held = 0;
  std::atomic<uint64_t> full_while_filling = 0;
  main.RunThreads(kThreads, [&](const Program& m, size_t) {
    Local list(*m);
    Meet(barrier, m);
    size_t links = m.FillHeap(list, bytes);
    Meet(barrier, m);
    full_while_filling = rt.Count(Event::kFullCollection);
    Meet(barrier, m);
    for (size_t i = 0; i < kRetries; ++i) links += m.FillHeap(list, bytes);
    Meet(barrier, m);
    held += links * bytes;
    for (Value link = list; !link.is_null(); link = m->Load(link, 0)) --links;
    EXPECT_EQ(links, 0);
  });
  EXPECT_GT(held.load(), 6 * kMB);
  EXPECT_EQ(rt.Count(Event::kAllocationRefused), kThreads * (1 + kRetries));
  EXPECT_GT(rt.Count(Event::kLastResortCollection), 0);
  // A refusal costs two. The last few allocations that succeed may each have cost some as well.
  EXPECT_LE(full_while_filling.load(), 2 * kThreads + 20);
  EXPECT_LE(rt.Count(Event::kFullCollection) - full_while_filling, 2 * kThreads * kRetries + 4);

  main.RunThreads(kThreads, [](const Program& m, size_t) { ExpectHeapWorks(m); });
  EXPECT_NE(main->Allocate(rt.bytes, 6 * kMB), Value());
}

TEST_P(Limits, ThreadsRunOutOfHeapTogetherOnSmallObjects) {
  ExpectThreadsRunOutTogether(GetParam(), 1000);
}

TEST_P(Limits, ThreadsRunOutOfHeapTogetherOnLargeObjects) {
  ExpectThreadsRunOutTogether(GetParam(), 120 * kKB);
}

// No thread stops until the slowest has had its share, so one that starves hangs the test.
TEST_P(Limits, SixtyFourThreadsAllMakeProgress) {
  constexpr size_t kThreads = 64;
  const size_t rounds = IsFullSize() ? 1000 : 20;
  const Runtime rt(GetParam(), "-Xmx4m -XX:G1HeapRegionSize=64k");
  std::barrier barrier(kThreads);
  std::atomic<size_t> satisfied = 0;
  Program(rt).RunThreads(kThreads, [&](const Program& m, size_t thread) {
    const Local own(*m, m.NewCell(thread));
    Meet(barrier, m);
    for (size_t round = 1; satisfied < kThreads; ++round) {
      m.StoreNewCell(own, 0, round);
      m.Churn(8 * kKB);
      EXPECT_EQ(m.NumberAt(own, 0), round);
      if (round == rounds) ++satisfied;
    }
    EXPECT_EQ(m.NumberOf(own), thread);
  });
  EXPECT_GE(rt.Pauses(), kThreads * rounds * 8 * kKB / (4 * kMB));
  EXPECT_EQ(rt.Count(Event::kAllocationRefused), 0);
}

void CreateAndDestroyHeaps(const HeapType& type, size_t count) {
  const std::string logged = absl::StrCat("-Xmx1m -Xlog:gc:file=", testing::TempDir(), "gc.log");
  for (size_t i = 0; i < count; ++i) {
    const bool busy = i % 20 == 0;
    const Runtime rt(type, busy ? logged : "-Xmx1m");
    const Program m(rt);
    const Value object = m->Get(m->NewPin(m.NewCell(i)));
    m->RegisterFinalizer(object);
    m->NewHandle(m->NewReference(rt.weak, object, rt.heap->NewQueue()));
    if (busy) m.CollectEveryWay([] {});
    if (busy) m->RunCycleTo(CyclePoint::kStarted);
  }
}

TEST_P(Limits, TenThousandHeapsLeakNothing) {
  // The C library keeps arenas and a few thread stacks, which is not a leak.
  mallopt(M_ARENA_MAX, 1);
  CreateAndDestroyHeaps(GetParam(), 100);
  const int64_t threads = Threads(kSanitized ? 2 : 1);
  const int64_t descriptors = Descriptors();
  const int64_t mappings = Mappings();
  const int64_t mapped = MappedBytes();
  const int64_t allocated = MallocBytes();

  CreateAndDestroyHeaps(GetParam(), Scaled(10'000, 10'000));

  EXPECT_LE(Threads(threads), threads);
  EXPECT_EQ(Descriptors(), descriptors);
  if (kSanitized) return;  // ASan looks for leaks itself.
  EXPECT_LE(Mappings(), mappings + 4);
  EXPECT_LT(MappedBytes(), mapped + int64_t{kMB});  // A page from each busy heap is more.
  EXPECT_LT(MallocBytes(), allocated + 10'000);     // A byte from each heap is as much.
}

TEST_P(Limits, LayoutIdsCountUpToTheirLimit) {
  const Runtime rt(GetParam(), kSmallHeap);
  const Program m(rt);
  EXPECT_EQ(rt.cell.id(), kFirstLayoutId);
  Layout last = rt.ephemeron;
  for (LayoutId id = last.id() + 1; id <= kLastLayoutId; ++id) {
    last = rt.Register({.slots = 1});
    ASSERT_EQ(last.id(), id);
  }
  EXPECT_FALSE(rt.heap->RegisterLayout({}).ok());
  const Local object(*m, m->Allocate(last));
  m.StoreNewCell(object, 0, 3);
  m.CollectEveryWay([&] {
    EXPECT_EQ(m->LayoutOf(object), kLastLayoutId);
    EXPECT_EQ(m.NumberAt(object, 0), 3);
  });
}

class G1Limits : public AnyCollector {
 protected:
  static Result<std::unique_ptr<AnyHeap>> Create(std::string_view flags) {
    return GetParam().create(Options::Parse(flags).value());
  }
};

TEST_P(G1Limits, ARefusedCommitIsAnErrorAtCreationAndALimitLater) {
  const auto flags = [](int nth) {
    return absl::StrCat("-Xms1m -Xmx64m -XX:G1HeapRegionSize=64k -XX:+VerifyHeap ",
                        "-XX:InjectCommitFailureFrom=", nth);
  };
  int first_after_creation = 1;
  for (; !Create(flags(first_after_creation)).ok(); ++first_after_creation) {
    ASSERT_NE(Create(flags(first_after_creation)).error().message, "");
    ASSERT_LT(first_after_creation, 100);
  }
  EXPECT_GT(first_after_creation, 1);

  for (int nth = first_after_creation; nth < first_after_creation + 3; ++nth) {
    const Runtime rt(GetParam(), flags(nth));
    const Program m(rt);
    for (const size_t bytes : {kKB, 120 * kKB}) {
      Local list(*m);
      EXPECT_GT(m.FillHeap(list, bytes) * bytes, 512 * kKB) << nth;
    }
    EXPECT_GT(rt.Count(Event::kCommitFailed), 0);
    EXPECT_LT(rt.heap->stats().usage.committed, 64 * kMB);
    ExpectHeapWorks(m);
  }
}

TEST_P(G1Limits, ARefusedThreadIsAnErrorAtCreationAndHarmlessLater) {
  const int64_t threads = Threads(kSanitized ? 2 : 1);
  for (int nth = 1; nth <= 8; ++nth) {
    const std::string flags = absl::StrCat(
        "-Xmx4m -XX:ParallelGCThreads=4 -XX:ConcGCThreads=2 -XX:-UseDynamicNumberOfGCThreads ",
        "-XX:+VerifyHeap -XX:InjectThreadFailureFrom=", nth);
    if (const auto heap = Create(flags); !heap.ok()) {
      EXPECT_NE(heap.error().message.find("thread"), std::string::npos) << heap.error().message;
      EXPECT_LT(nth, 8);
      continue;
    }
    EXPECT_GT(nth, 1);
    const Runtime rt(GetParam(), flags);
    ExpectHeapWorks(Program(rt));
  }
  EXPECT_LE(Threads(threads), threads + (kSanitized ? 1 : 0));
}

// Exits with 0 if creation says that it cannot have its memory, or the heap lives within what it
// can have.
[[noreturn]] void RunWithLittleAddressSpace(const HeapType& type) {
  const rlim_t allowed = MappedBytes() + 128 * kMB;
  const rlimit limit = {allowed, allowed};
  setrlimit(RLIMIT_AS, &limit);
  const bool refused = !type.create({.max_heap_bytes = 16 * kGB}).ok();
  EXPECT_EQ(refused, type.build != Build::kRef) << "fast/ reserves its addresses at creation";
  const Runtime rt(type, refused ? "-Xmx16m -XX:ParallelGCThreads=1" : "-Xmx16g");
  const Program m(rt);
  {
    Local list(*m);
    EXPECT_GT(m.FillHeap(list, kMB), 2);
  }
  ExpectHeapWorks(m);
  std::_Exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST_P(Limits, TheSystemRefusesAddressSpace) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer needs the address space";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(RunWithLittleAddressSpace(GetParam()), testing::ExitedWithCode(0), "");
}

// Slot formats are the conformance suite's matter. The full sizes are for the production build.
bool IsCovered(const HeapType& type) {
  if (type.collector == "Serial") return false;  // It is Parallel with one worker.
  if (type.build == Build::kChecked) return type.slots == "Wide" && !IsFullSize();
  return type.slots == (type.collector == "Z" ? "Wide" : "Narrow");
}

INSTANTIATE_TEST_SUITE_P(On, G1Limits, testing::ValuesIn(HeapTypesWhere([](const HeapType& type) {
                           return type.collector == "G1" && IsCovered(type);
                         })),
                         testing::PrintToStringParamName());

}  // namespace

INSTANTIATE_TEST_SUITE_P(On, Limits, testing::ValuesIn(HeapTypesWhere(&IsCovered)),
                         testing::PrintToStringParamName());

}  // namespace tenure::test
