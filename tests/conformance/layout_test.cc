#include "tenure/spec/layout.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

namespace tenure {
namespace {

constexpr SlotFormat kNarrow = Narrow<>::kFormat;
constexpr SlotFormat kWide = Wide<>::kFormat;

static_assert(Geometry({.slots = 1, .bytes = 4}, kNarrow).FixedBytes() == 12,
              "offsets can be compiled into a runtime");

TEST(Geometry, GivesCommonObjectsTheirSizes) {
  EXPECT_EQ(Geometry({}, kNarrow).SizeOf(0), 8);
  EXPECT_EQ(Geometry({.slots = 2}, kNarrow).SizeOf(0), 16);
  EXPECT_EQ(Geometry({.slots = 2}, kWide).SizeOf(0), 24);
  EXPECT_EQ(Geometry({.slots = 1, .bytes = 8}, kNarrow).SizeOf(0), 24);
  EXPECT_EQ(Geometry({.tail = kByteTail}, kNarrow).SizeOf(4), 16);
  EXPECT_EQ(Geometry({.tail = kByteTail}, kNarrow).SizeOf(5), 24);
  EXPECT_EQ(Geometry({.tail = kSlotTail}, kNarrow).SizeOf(3), 24);
  EXPECT_EQ(Geometry({.tail = kSlotTail}, kWide).SizeOf(3), 40);
  EXPECT_EQ(Geometry({.kind = ObjectKind::kWeak}, kNarrow).SizeOf(0), 16);
  EXPECT_EQ(Geometry({.kind = ObjectKind::kEphemeron}, kWide).SizeOf(0), 32);
}

TEST(Geometry, NumbersSlotsFromTheHeader) {
  EXPECT_EQ(Geometry({.tail = kSlotTail}, kNarrow).TailSlot(7), 7);
  EXPECT_EQ(Geometry({.slots = 3, .tail = kSlotTail}, kWide).TailSlot(0), 3);
  EXPECT_EQ(Geometry({.slots = 1, .kind = ObjectKind::kSoft}, kWide).FixedSlot(0), 2);
  EXPECT_EQ(Geometry({.slots = 1, .kind = ObjectKind::kEphemeron}, kWide).FixedSlot(0), 3);
}

// Lays one object out byte by byte.
class Drawing {
 public:
  Drawing(const Shape& shape, SlotFormat format, size_t length)
      : geometry_(shape, format), length_(length), taken_(geometry_.SizeOf(length)) {
    Take(0, header::kBytes);
    for (size_t slot = 0; slot < geometry_.first_slot; ++slot) TakeSlot(slot);
    for (size_t i = 0; i < shape.slots; ++i) slots_.insert(TakeSlot(geometry_.FixedSlot(i)));
    Take(geometry_.FixedBytes(), shape.bytes);
    if (!geometry_.has_tail()) return;
    for (size_t element = 0; element < length; ++element) {
      for (size_t i = 0; i < shape.tail.slots; ++i) {
        slots_.insert(TakeSlot(geometry_.TailSlot(element, i)));
      }
      Take(geometry_.TailBytes(element), shape.tail.bytes);
    }
    Take(taken_.size() - header::kTailHashBytes, header::kTailHashBytes);
    EXPECT_TRUE(shape.tail.slots > 0 || geometry_.TailBytes() % 8 == 0);
  }

  void ExpectHasSlotsAgrees() const {
    for (size_t first = 0; first <= taken_.size() / geometry_.slot_bytes; ++first) {
      bool all = true;
      for (size_t count = 0; count < 10; all = all && slots_.contains(first + count), ++count) {
        ASSERT_EQ(geometry_.HasSlots(length_, first, count), all) << first << "+" << count;
      }
      ASSERT_FALSE(geometry_.HasSlots(length_, first, SIZE_MAX));
      ASSERT_FALSE(geometry_.HasSlots(length_, SIZE_MAX - first, 2));
    }
  }

 private:
  size_t TakeSlot(size_t slot) {
    Take(header::kBytes + slot * geometry_.slot_bytes, geometry_.slot_bytes);
    return slot;
  }

  void Take(size_t offset, size_t size) {
    if (size == 0) return;
    ASSERT_EQ(offset % std::gcd(size, 8), 0) << "misaligned: " << offset;
    ASSERT_LE(offset + size, taken_.size());
    for (size_t i = offset; i < offset + size; ++i) {
      ASSERT_FALSE(taken_[i]) << "overlap at " << i;
      taken_[i] = true;
    }
  }

  const Geometry geometry_;
  const size_t length_;
  std::vector<bool> taken_;
  std::set<size_t> slots_;
};

std::vector<Element> SmallElements() {
  std::vector<Element> elements;
  for (uint32_t slots = 0; slots <= 3; ++slots) {
    for (const uint32_t bytes : {0, 1, 2, 3, 4, 6, 8, 12, 16}) elements.push_back({slots, bytes});
  }
  return elements;
}

void ExpectEveryLengthFits(const Shape& shape, SlotFormat format) {
  for (size_t length = 0; length <= (shape.tail == Element() ? 0 : 3); ++length) {
    Drawing(shape, format, length).ExpectHasSlotsAgrees();
  }
}

TEST(Geometry, PartsAreAlignedAndApartAndHasSlotsKnowsThem) {
  for (const ObjectKind kind : {ObjectKind::kPlain, ObjectKind::kWeak, ObjectKind::kEphemeron}) {
    for (const Element fixed : SmallElements()) {
      for (const Element tail : SmallElements()) {
        ExpectEveryLengthFits({fixed.slots, fixed.bytes, tail, kind}, kNarrow);
        ExpectEveryLengthFits({fixed.slots, fixed.bytes, tail, kind}, kWide);
        ASSERT_FALSE(HasFailure()) << "fixed " << fixed.slots << "+" << fixed.bytes << ", tail "
                                   << tail.slots << "+" << tail.bytes;
      }
    }
  }
}

TEST(Geometry, TheLargestObjectDoesNotOverflow) {
  const Shape largest = {.bytes = kMaxFixedBytes, .tail = {.bytes = kMaxElementBytes}};
  EXPECT_EQ(Geometry(largest, kWide).SizeOf(header::kMaxLength),
            8 + kMaxFixedBytes + kMaxElementBytes * header::kMaxLength + 8);
}

TEST(CheckShape, AcceptsEachLimitAndNothingPastIt) {
  EXPECT_FALSE(CheckShape({.slots = 1, .bytes = kMaxFixedBytes - 4}, kNarrow));
  EXPECT_TRUE(CheckShape({.slots = 1, .bytes = kMaxFixedBytes - 4}, kWide));
  EXPECT_TRUE(CheckShape({.slots = 1U << 30}, kNarrow));
  EXPECT_FALSE(CheckShape({.tail = {.slots = 2, .bytes = kMaxElementBytes - 8}}, kNarrow));
  EXPECT_TRUE(CheckShape({.tail = {.slots = 2, .bytes = kMaxElementBytes - 7}}, kNarrow));
  EXPECT_TRUE(CheckShape({.tail = {.slots = 1U << 29}}, kWide));
}

TEST(Layout, KeepsItsIdInItsHeader) {
  const Layout layout(kLastLayoutId, Geometry({.slots = 3, .tail = kByteTail}, kNarrow));
  EXPECT_EQ(layout.id(), kLastLayoutId);
  EXPECT_EQ(header::Length::Get(layout.empty_header), 0);
  EXPECT_EQ(layout.empty_size, 32);
}

TEST(Value, IsExactlyOneOfNullImmediateAndReference) {
  const auto kind_of = []<class Slots>(Slots, typename Slots::Word word) {
    const auto value = Value<Slots>::FromWord(word);
    return std::string(value.is_null() ? "null" : "") + (value.is_immediate() ? "immediate" : "") +
           (value.is_reference() ? "reference" : "");
  };
  EXPECT_EQ(kind_of(Narrow<>(), 0), "null");
  EXPECT_EQ(kind_of(Narrow<>(), 1), "reference");
  EXPECT_EQ(kind_of(Narrow<2>(), 2), "immediate");
  EXPECT_EQ(kind_of(Narrow<2>(), 4), "reference");
  EXPECT_EQ(kind_of(Wide<1>(), 9), "immediate");
  EXPECT_EQ(kind_of(NanBoxed(), uint64_t{1} << 47), "reference");
  EXPECT_EQ(kind_of(NanBoxed(), uint64_t{1} << 48), "immediate");
  EXPECT_EQ(kind_of(NanBoxed(), 4), "immediate");
}

}  // namespace
}  // namespace tenure
