// Graphs and objects that defeat recursion, quadratic work or 32-bit arithmetic, and giving memory
// back. Times are printed and never asserted.

#include <malloc.h>

#include <chrono>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/limits/limits.h"

namespace tenure::test {
namespace {

double Megabytes(int64_t bytes) { return static_cast<double>(bytes) / kMB; }

// Prints what a step took, and gives how far resident memory rose during it.
int64_t Measure(const char* step, const std::function<void()>& run) {
  ResetPeakResident();
  const int64_t before = ResidentBytes();
  const auto start = std::chrono::steady_clock::now();
  run();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  absl::PrintF("  %-18s %7.2f s   resident %5.0f MB before, %5.0f at the peak, %5.0f after\n", step,
               time.count(), Megabytes(before), Megabytes(PeakResidentBytes()),
               Megabytes(ResidentBytes()));
  return PeakResidentBytes() - before;
}

std::string HeapOf(uint64_t bytes) { return absl::StrCat("-Xmx", bytes / kMB + 16, "m"); }

// Runs each tracing algorithm over the heap, and `check` after each. A young pause may need room
// for copies; the others may use a quarter of the heap's size on the side.
void TraceEveryWay(const Runtime& rt, const Program& m, const std::function<void()>& check) {
  const auto side_limit = static_cast<int64_t>(rt.heap->options().max_heap_bytes / 4);
  Measure("young collection", [&] { m->Collect(Collection::kYoung); });
  check();
  const int64_t marking = Measure("marking cycle", [&] { m->RunCycleTo(CyclePoint::kIdle); });
  check();
  const int64_t full = Measure("full collection", [&] { m->Collect(Collection::kFull); });
  check();
  if (!kSanitized) EXPECT_LE(std::max(marking, full), side_limit + int64_t{16 * kMB});
  EXPECT_EQ(rt.Count(Event::kLastResortCollection), 0);
}

TEST_P(Limits, ALongList) {
  const uint64_t nodes = Scaled(1'000'000, 50'000'000);
  const Runtime rt(GetParam(), HeapOf(nodes * 64));
  const Program m(rt);
  Local head(*m);
  Measure("building", [&] {
    for (uint64_t i = 0; i < nodes; ++i) {
      const Value node = m.NewCell(i);
      m->Store(node, 1, head);
      head = node;
    }
  });
  TraceEveryWay(rt, m, [&] {
    uint64_t left = nodes;
    for (Value node = head; !node.is_null() && m.NumberOf(node) == left - 1; --left) {
      node = m->Load(node, 1);
    }
    EXPECT_EQ(left, 0);
  });
  head = Value();
  EXPECT_EQ(m.CountSurvivors(), 0);
}

TEST_P(Limits, AHugeArrayOfReferences) {
  constexpr uint64_t kRun = 10;  // Slots that share one object.
  const uint64_t length = Scaled(2'000'000, 100'000'000);
  const Runtime rt(GetParam(), HeapOf(length * 20));
  const Program m(rt);
  const Local array(*m, m->Allocate(rt.array, length));
  ASSERT_NE(array.get(), Value());
  Measure("building", [&] {
    for (uint64_t i = 0; i < length; i += kRun) {
      const Value cell = m.NewCell(i);
      m->Fill(array, i, kRun, cell);
    }
  });
  TraceEveryWay(rt, m, [&] {
    uint64_t right = 0;
    while (right < length && m.NumberAt(array, right) == right - right % kRun) ++right;
    EXPECT_EQ(right, length);
  });
  EXPECT_EQ(m.CountSurvivors(), 1 + length / kRun);
}

// Each ephemeron's value is the next one's key, so a collector that looks at them in rounds needs
// as many rounds as there are links, in one order or the other.
void ExpectEphemeronChainWorks(const HeapType& type, bool reversed) {
  const uint64_t links = Scaled(200'000, 1'000'000);
  const Runtime rt(type, HeapOf(links * 512));
  const Program m(rt);
  const Local table(*m, m->Allocate(rt.array, links));
  const Local keys(*m, m->Allocate(rt.array, links + 1));
  const auto place_of = [&](uint64_t link) { return reversed ? links - 1 - link : link; };
  Measure("building", [&] {
    for (uint64_t i = 0; i <= links; ++i) m.StoreNewCell(keys, i, i);
    for (uint64_t place = 0; place < links; ++place) {
      const uint64_t link = place_of(place);
      const Value made =
          m->NewEphemeron(rt.ephemeron, m->Load(keys, link), m->Load(keys, link + 1));
      m->Store(table, place, made);
    }
  });
  m->Fill(keys, 1, links, Value());
  TraceEveryWay(rt, m, [&] {
    uint64_t link = 0;
    while (link < links &&
           m.NumberOf(m->EphemeronValue(m->Load(table, place_of(link)))) == link + 1) {
      ++link;
    }
    EXPECT_EQ(link, links);
  });
  m->Store(keys, 0, Value());
  Measure("clearing", [&] { m->Collect(Collection::kFull); });
  EXPECT_EQ(rt.Count(Event::kEphemeronCleared), links);
  EXPECT_EQ(m.CountSurvivors(), 2 + links);
}

TEST_P(Limits, AChainOfEphemerons) { ExpectEphemeronChainWorks(GetParam(), false); }
TEST_P(Limits, AChainOfEphemeronsInReverse) { ExpectEphemeronChainWorks(GetParam(), true); }

TEST_P(Limits, AHugeObject) {
  const uint64_t size = Scaled(40 * kMB, 4 * kGB + 256 * kMB);
  const Runtime rt(GetParam(), HeapOf(size + size / 4));
  const Program m(rt);
  // In the first the length is huge, and in the second the offset of a slot.
  for (const Element element : {kByteTail, Element{.slots = 1, .bytes = 4088}}) {
    const Layout layout = rt.Register({.slots = 1, .tail = element});
    const uint64_t last = size / layout.stride;
    const size_t slot = element.slots > 0 ? layout.TailSlot(last) : 0;
    Local object(*m);
    Measure("allocating", [&] { object = m->Allocate(layout, last + 1); });
    ASSERT_NE(object.get(), Value());
    const uint32_t hash = m->IdentityHash(object);
    *m->Payload(object, layout.TailBytes(last)) = std::byte{1};
    m.StoreNewCell(object, slot, 2);
    TraceEveryWay(rt, m, [&] {
      EXPECT_EQ(m->Length(object), last + 1);
      EXPECT_EQ(m->IdentityHash(object), hash);
      EXPECT_EQ(*m->Payload(object, layout.TailBytes(last)), std::byte{1});
      EXPECT_EQ(*m->Payload(object, layout.TailBytes(last / 17)), std::byte{0});
      EXPECT_EQ(m.NumberAt(object, slot), 2);
      EXPECT_GT(rt.heap->stats().usage.used(), size);
    });
  }
  EXPECT_EQ(m.CountSurvivors(), 0);
}

// Gives the number of full collections that ran after the data was dropped.
uint64_t ExpectMemoryIsGivenBack(const HeapType& type, void (*collect)(AnyMutator&)) {
  constexpr size_t kBytes = 1000;
  const uint64_t live = Scaled(160 * kMB, kGB);
  malloc_trim(0);
  // What the process holds without a heap differs between systems by tens of megabytes.
  const auto resident = [without = ResidentBytes()] { return ResidentBytes() - without; };
  const Runtime rt(type, HeapOf(2 * live));
  const Program m(rt);
  Local list(*m);
  for (uint64_t held = 0; held < live; held += kBytes) {
    const Value object = m->Allocate(rt.link, kBytes);
    std::memset(m->Payload(object, rt.link.TailBytes()), 1, kBytes);
    m->Store(object, 0, list);
    list = object;
  }
  m->Collect(Collection::kFull);
  const int64_t holding = resident();
  EXPECT_GE(holding, live);

  list = Value();
  const uint64_t full = rt.Count(Event::kFullCollection);
  for (int i = 0; i < 3 && resident() > holding / 5; ++i) {
    Measure("collecting", [&] { collect(*m); });
  }
  EXPECT_LE(resident(), holding / 5);
  EXPECT_GT(rt.Count(Event::kHeapShrunk), 0);
  const uint64_t full_since = rt.Count(Event::kFullCollection) - full;
  EXPECT_NE(m->Allocate(rt.bytes, live), Value()) << "the heap grows again";
  return full_since;
}

TEST_P(Limits, FullCollectionsGiveMemoryBack) {
  if (kSanitized) GTEST_SKIP() << "resident memory is the sanitizer's";
  ExpectMemoryIsGivenBack(GetParam(), [](AnyMutator& m) { m.Collect(Collection::kFull); });
}

TEST_P(Limits, ConcurrentCyclesGiveMemoryBack) {
  if (kSanitized) GTEST_SKIP() << "resident memory is the sanitizer's";
  if (GetParam().collector != "G1") GTEST_SKIP() << "it has no concurrent cycle";
  const auto cycle = [](AnyMutator& m) { m.RunCycleTo(CyclePoint::kIdle); };
  EXPECT_EQ(ExpectMemoryIsGivenBack(GetParam(), cycle), 0);
}

}  // namespace
}  // namespace tenure::test
