// Layouts, allocation, slots, payloads and headers.

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>
#include <span>

#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

constexpr Shape kShapes[] = {
    {},
    {.slots = 1},
    {.bytes = 1},
    {.slots = 1, .bytes = 4},
    {.slots = 3, .bytes = 8},
    {.slots = 70, .bytes = 13},
    {.tail = kByteTail},
    {.tail = kSlotTail},
    {.slots = 1, .tail = kSlotTail},
    {.slots = 1, .bytes = 3, .tail = kSlotTail},
    {.slots = 1, .bytes = 2, .tail = {.bytes = 8}},
    {.tail = {.slots = 2}},
    {.bytes = 1, .tail = {.slots = 1, .bytes = 1}},
    {.slots = 2, .bytes = 4, .tail = {.slots = 1, .bytes = 8}},
    {.slots = 1, .tail = {.slots = 3, .bytes = 6}},
};

// One object of any shape, seen as the shape describes it.
class Parts {
 public:
  Parts(const Shape& shape, const Layout& layout, size_t length) {
    for (size_t i = 0; i < shape.slots; ++i) slots_.push_back(layout.FixedSlot(i));
    if (shape.bytes != 0) blocks_.emplace_back(layout.FixedBytes(), shape.bytes);
    for (size_t element = 0; element < length; ++element) {
      for (size_t i = 0; i < shape.tail.slots; ++i) slots_.push_back(layout.TailSlot(element, i));
      if (shape.tail.bytes != 0) blocks_.emplace_back(layout.TailBytes(element), shape.tail.bytes);
    }
  }

  void Write(const Program& m, const Local<AnyMutator>& object) const {
    for (const size_t slot : slots_) m.StoreNewCell(object, slot, slot);
    for (const auto [offset, size] : blocks_) {
      std::memset(m->Payload(object, offset), PatternAt(offset), size);
    }
  }

  void ExpectZero(const Program& m, Value object) const {
    for (const size_t slot : slots_) ASSERT_EQ(m->Load(object, slot), Value()) << slot;
    ExpectBytes(m, object, [](size_t) { return 0; });
  }

  void ExpectWritten(const Program& m, Value object) const {
    for (const size_t slot : slots_) ASSERT_EQ(m.NumberAt(object, slot), slot);
    ExpectBytes(m, object, &PatternAt);
  }

 private:
  static int PatternAt(size_t offset) { return static_cast<int>(offset % 255 + 1); }

  void ExpectBytes(const Program& m, Value object, int (*pattern)(size_t)) const {
    for (const auto [offset, size] : blocks_) {
      const std::byte* const bytes = m->Payload(object, offset);
      ASSERT_EQ(reinterpret_cast<uintptr_t>(bytes) % std::gcd(size, 8), 0) << offset;
      ASSERT_EQ(std::count(bytes, bytes + size, static_cast<std::byte>(pattern(offset))), size);
    }
  }

  std::vector<size_t> slots_;
  std::vector<std::pair<size_t, size_t>> blocks_;
};

void ExpectShapeWorks(const Runtime& rt, const Program& m, const Shape& shape, size_t length) {
  const Layout layout = rt.Register(shape);
  SCOPED_TRACE(testing::Message() << "layout " << layout.id() << ", length " << length);
  const Parts parts(shape, layout, length);
  const Local object(*m, layout.has_tail() ? m->Allocate(layout, length) : m->Allocate(layout));
  parts.ExpectZero(m, object);
  const size_t end = layout.has_tail() ? layout.TailBytes(length) : layout.base_size;
  EXPECT_EQ(m->Payload(object, end) - m->Payload(object, layout.FixedBytes()),
            end - layout.FixedBytes());
  parts.Write(m, object);
  const uint32_t hash = m->IdentityHash(object);
  const Local copy(*m, m->Clone(object));
  m.CollectEveryWay([&] {
    ASSERT_NE(object.get(), copy.get());
    EXPECT_EQ(m->IdentityHash(object), hash);
    for (const Value either : {object.get(), copy.get()}) {
      parts.ExpectWritten(m, either);
      EXPECT_EQ(m->LayoutOf(either), layout.id());
      EXPECT_EQ(layout.has_tail() ? m->Length(either) : 0, length);
    }
  });
}

TEST_P(SmallHeap, EveryShapeKeepsItsSlotsBytesAndAlignment) {
  for (const Shape& shape : kShapes) {
    ExpectShapeWorks(rt_, m_, shape, 0);
    if (shape.tail != Element()) ExpectShapeWorks(rt_, m_, shape, 5);
  }
}

TEST_P(SmallHeap, ObjectsLargerThanARegionWork) {
  ExpectShapeWorks(rt_, m_, {.slots = 1, .tail = {.slots = 1, .bytes = 24}}, 1500);
  ExpectShapeWorks(rt_, m_, {.slots = 5, .bytes = 70'000}, 0);
}

TEST_P(SmallHeap, TheHashOfAByteArrayIsOutsideItsBytes) {
  for (size_t length = 0; length <= 17; ++length) {
    const Value object = m_->Allocate(rt_.bytes, length);
    const uint32_t hash = m_->IdentityHash(object);
    std::byte* const bytes = m_->Payload(object, rt_.bytes.TailBytes());
    EXPECT_EQ(std::count(bytes, bytes + length, std::byte{0}), length);
    std::memset(bytes, 0xff, length);
    EXPECT_EQ(m_->IdentityHash(object), hash);
  }
}

TEST_P(SmallHeap, ReusedMemoryStartsZeroed) {
  constexpr size_t kLengths[] = {1, 12, 100, 1000, 9000, 20'000, 100'000};
  for (uint64_t total = 0; total < 3 * rt_.heap->options().max_heap_bytes;) {
    for (const size_t length : kLengths) {
      static constexpr std::byte kZeros[100'000] = {};
      const Value object = m_->Allocate(rt_.bytes, length);
      std::byte* const bytes = m_->Payload(object, rt_.bytes.TailBytes());
      ASSERT_EQ(std::memcmp(bytes, kZeros, length), 0) << length;
      ASSERT_EQ(m_->RuntimeBits(object), 0);
      std::memset(bytes, 0xff, length);
      m_->SetRuntimeBits(object, 7);
      total += length;
    }
  }
  EXPECT_GT(rt_.Pauses(), 0);
}

TEST_P(SmallHeap, BytesThatLookLikeReferencesAreLeftAlone) {
  const Local holder(*m_, m_.NewCell(0));
  const uint64_t word = m_.NewCell(1).word();
  std::memcpy(m_->Payload(holder, rt_.cell.FixedBytes()), &word, sizeof(word));
  m_.CollectEveryWay([&] { EXPECT_EQ(m_.NumberOf(holder), word); });
  EXPECT_EQ(m_.CountSurvivors(), 1);
}

TEST_P(SmallHeap, CyclesLiveAndDieTogether) {
  Local first(*m_, m_.NewCell(1));
  m_.StoreNewCell(first, 0, 2);
  m_->Store(m_->Load(first, 0), 1, first);
  m_->Store(first, 1, first);
  m_.CollectEveryWay([&] {
    EXPECT_EQ(m_->Load(first, 1), first.get());
    EXPECT_EQ(m_->Load(m_->Load(first, 0), 1), first.get());
  });
  EXPECT_EQ(m_.CountSurvivors(), 2);
  first = Value();
  EXPECT_EQ(m_.CountSurvivors(), 0);
}

TEST_P(SmallHeap, ExchangesGiveWhatTheSlotHeld) {
  const Local holder(*m_, m_.NewCell(0));
  const Local a(*m_, m_.NewCell(1));
  const Local b(*m_, m_.NewCell(2));
  m_.CollectEveryWay([&] {
    EXPECT_EQ(m_->Exchange(holder, 1, a), Value());
    EXPECT_EQ(m_->CompareExchange(holder, 1, b, holder), a.get());
    EXPECT_EQ(m_->CompareExchange(holder, 1, Value(), holder), a.get());
    EXPECT_EQ(m_->CompareExchange(holder, 1, a, b), a.get());
    EXPECT_EQ(m_->Exchange(holder, 1, Value()), b.get());
    EXPECT_EQ(m_->Load(holder, 0), Value());
  });
}

TEST_P(SmallHeap, CopyIsAMemmoveOfSlots) {
  constexpr size_t kLength = 6;
  const Local original(*m_, m_->Allocate(rt_.array, kLength));
  for (size_t i = 0; i < kLength; ++i) m_.StoreNewCell(original, i, i);
  for (size_t count = 0; count <= kLength; ++count) {
    for (size_t from = 0; from + count <= kLength; ++from) {
      for (size_t to = 0; to + count <= kLength; ++to) {
        const Value array = m_->Clone(original);
        m_->Copy(array, from, array, to, count);
        for (size_t i = 0; i < kLength; ++i) {
          ASSERT_EQ(m_.NumberAt(array, i), i >= to && i < to + count ? i - to + from : i);
        }
      }
    }
  }
}

TEST_P(SmallHeap, FillWritesItsRangeOnly) {
  const Local array(*m_, m_->Allocate(rt_.array, 1000));
  const Value cell = m_.NewCell(7);
  m_->Fill(array, 1, 998, cell);
  m_->Fill(array, 500, 2, Value());
  m_->Fill(array, 1000, 0, cell);
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < 1000; ++i) {
      const bool filled = i != 0 && i != 500 && i != 501 && i != 999;
      ASSERT_EQ(m_.NumberAt(array, i), filled ? 7 : UINT64_MAX) << i;
    }
  });
}

// Each puts slot 0 of `from` into the slot of `to`.
using Write = void (*)(AnyMutator& m, Value to, size_t slot, Value from);
constexpr Write kWrites[] = {
    [](AnyMutator& m, Value to, size_t slot, Value from) { m.Store(to, slot, m.Load(from, 0)); },
    [](AnyMutator& m, Value to, size_t slot, Value from) { m.Exchange(to, slot, m.Load(from, 0)); },
    [](AnyMutator& m, Value to, size_t slot, Value from) {
      m.CompareExchange(to, slot, m.Load(to, slot), m.Load(from, 0));
    },
    [](AnyMutator& m, Value to, size_t slot, Value from) { m.Copy(from, 0, to, slot, 1); },
    [](AnyMutator& m, Value to, size_t slot, Value from) { m.Fill(to, slot, 1, m.Load(from, 0)); },
};

TEST_P(SmallHeap, EveryWriteKeepsANewObjectInAnOldOne) {
  constexpr size_t kApart = 300;  // So that no write shares a card with another.
  const Local old(*m_, m_->Allocate(rt_.array, kApart * std::size(kWrites)));
  m_->Collect(Collection::kFull);
  for (size_t i = 0; i < std::size(kWrites); ++i) {
    const Local from(*m_, m_.NewCell(0));
    m_.StoreNewCell(from, 0, i);
    kWrites[i](*m_, old, i * kApart, from);
    if (i == 1) m_->StepRefinement(100);
  }
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < std::size(kWrites); ++i) EXPECT_EQ(m_.NumberAt(old, i * kApart), i);
  });
}

TEST_P(SmallHeap, EveryWriteMayRemoveTheOnlyPathDuringMarking) {
  for (const Write write : kWrites) {
    const Local outer(*m_, m_.NewCell(0));
    const Local empty(*m_, m_.NewCell(0));
    m_.StoreNewCell(outer, 0, 1);
    m_.StoreNewCell(m_->Load(outer, 0), 0, 2);
    m_->Collect(Collection::kFull);
    m_->RunCycleTo(CyclePoint::kStarted);
    const Local moved(*m_, m_->Load(m_->Load(outer, 0), 0));
    write(*m_, m_->Load(outer, 0), 0, empty);
    m_->StepCycle(1);
    for (const CyclePoint point :
         {CyclePoint::kTraced, CyclePoint::kRemarked, CyclePoint::kRebuilt, CyclePoint::kIdle}) {
      m_->RunCycleTo(point);
      m_->Inspect([&](const Inspector& heap) { EXPECT_TRUE(heap.Find(moved.get().word())); });
    }
    EXPECT_EQ(m_.NumberOf(moved), 2);
  }
}

TEST_P(SmallHeap, ACloneHasNoHashFinalizerOrRuntimeBits) {
  for (const Layout& layout : {rt_.cell, rt_.array}) {
    const Local object(*m_, m_->Allocate(layout));
    m_->IdentityHash(object);
    m_->SetRuntimeBits(object, 5);
    ASSERT_TRUE(m_->RegisterFinalizer(object));
    const Local copy(*m_, m_->Clone(object));
    m_->Inspect([&](const Inspector& heap) {
      EXPECT_EQ(heap.Find(copy.get().word()).value_or(ObjectInfo{.hash = 1}).hash, 0);
    });
    EXPECT_EQ(m_->RuntimeBits(copy), 0);
    EXPECT_TRUE(m_->RegisterFinalizer(copy));
  }
}

TEST_P(SmallHeap, CloneKeepsItsArgumentThroughItsOwnPause) {
  const Layout large = rt_.Register({.slots = 1, .bytes = 2000});
  Value object = m_->Allocate(large);
  {
    const Local kept(*m_, object);
    m_.StoreNewCell(kept, 0, 9);
    object = kept;
  }
  while (rt_.Pauses() < 3) object = m_->Clone(object);
  EXPECT_EQ(m_.NumberAt(object, 0), 9);
}

TEST_P(SmallHeap, HashesAndRuntimeBitsAreKeptApartAndForLife) {
  constexpr size_t kCount = 400;
  const Local all(*m_, m_->Allocate(rt_.array, kCount));
  std::vector<uint32_t> hashes;
  std::set<uint32_t> low_bytes;
  for (size_t i = 0; i < kCount; ++i) {
    const Value object = i % 3 == 0 ? m_->Allocate(rt_.bytes, i) : m_.NewCell(i);
    m_->Store(all, i, object);
    m_->SetRuntimeBits(object, 7);
    hashes.push_back(m_->IdentityHash(object));
    m_->SetRuntimeBits(object, i % 8);
    ASSERT_NE(hashes.back(), 0);
    low_bytes.insert(hashes.back() % 256);
  }
  EXPECT_GT(low_bytes.size(), 150);
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < kCount; ++i) {
      ASSERT_EQ(m_->IdentityHash(m_->Load(all, i)), hashes[i]);
      ASSERT_EQ(m_->RuntimeBits(m_->Load(all, i)), i % 8);
    }
  });
}

TEST_P(SmallHeap, ImmediatesAreNeitherFollowedNorChanged) {
  const std::vector<Value> immediates = ImmediatesLike(m_.NewCell(1), GetParam().format);
  const size_t count = immediates.size();
  const Local array(*m_, m_->Allocate(rt_.array, 2 * count));
  const auto table = rt_.heap->NewRootTable({.size = count, .pinned = count / 2});
  const Local local(*m_, count > 0 ? immediates.front() : Value());
  std::vector<std::pair<Handle, WeakHandle>> handles;
  for (size_t i = 0; i < count; ++i) {
    m_->Store(array, i, immediates[i]);
    const Value weak = m_->NewReference(rt_.weak, immediates[i]);
    m_->Store(array, count + i, weak);
    table->Set(i, immediates[i]);
    handles.emplace_back(m_->NewHandle(immediates[i]), m_->NewWeakHandle(immediates[i]));
  }
  m_.CollectEveryWay([&] {
    for (size_t i = 0; i < count; ++i) {
      for (const Value kept : {m_->Exchange(array, i, immediates[i]), table->Get(i),
                               m_->Referent(m_->Load(array, count + i)), m_->Get(handles[i].first),
                               m_->Get(handles[i].second)}) {
        ASSERT_EQ(kept, immediates[i]);
      }
      ASSERT_EQ(local.get(), immediates.front());
    }
  });
  EXPECT_EQ(m_.CountSurvivors(), 1 + count);
}

TEST_P(SmallHeap, AnImpossibleAllocationIsNullAtOnce) {
  const Local kept(*m_, m_.NewCell(1));
  const Layout record = rt_.Register({.tail = {.bytes = kMaxElementBytes}});
  const uint64_t pauses = rt_.Pauses();
  for (const Layout& layout : {rt_.bytes, rt_.array, record}) {
    // The powers of two wrap to a small size or length somewhere in careless arithmetic.
    for (uint64_t length = rt_.heap->options().max_heap_bytes; length != 0; length *= 2) {
      for (const uint64_t near : {length, length + 1, 2 * length - 1, 2 * length - 8}) {
        ASSERT_EQ(m_->Allocate(layout, near), Value()) << near;
      }
    }
  }
  EXPECT_EQ(m_->Allocate(rt_.Register({.bytes = kMaxFixedBytes})), Value());
  const Layout huge_weak = rt_.Register({.bytes = kMaxFixedBytes, .kind = ObjectKind::kWeak});
  EXPECT_EQ(m_->NewReference(huge_weak, kept), Value());
  EXPECT_EQ(rt_.Pauses(), pauses);

  m_.StoreNewCell(kept, 0, 2);
  m_.CollectEveryWay([&] { EXPECT_EQ(m_.NumberAt(kept, 0), 2); });
}

TEST_P(SmallHeap, AShapePastItsLimitsIsAnErrorThatTakesNoId) {
  const LayoutId before = rt_.Register({}).id();
  for (const Shape& shape : {Shape{.slots = UINT32_MAX}, Shape{.bytes = kMaxFixedBytes + 1},
                             Shape{.tail = {.slots = 1, .bytes = kMaxElementBytes}}}) {
    const Result<Layout> layout = rt_.heap->RegisterLayout(shape);
    ASSERT_FALSE(layout.ok());
    EXPECT_NE(layout.error().message.find("limit"), std::string::npos);
  }
  EXPECT_EQ(rt_.Register({}).id(), before + 1);
}

}  // namespace
}  // namespace tenure::test
