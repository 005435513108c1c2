// Runs spec/arithmetic.h and spec/header.h on bit-vectors, which covers every input.

#include "tenure/spec/arithmetic.h"

#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include "tenure/spec/colours.h"
#include "tenure/spec/header.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/proofs/machine/bits.h"
#include "tenure/spec/slots.h"

namespace tenure::proofs {
namespace {

// Too wide to overflow, for saying what an answer should be.
using Exact = Bits<128>;

constexpr uint64_t kSmallestRegionShift = 12;
constexpr uint64_t kLargestRegionShift = 29;

std::optional<std::string> FindInputs(const Term& condition) {
  z3::solver solver = NewSolver(Theory::kFinite);
  solver.add(condition);
  if (!Satisfiable(solver)) return std::nullopt;
  const z3::model found = solver.get_model();
  std::string text;
  for (unsigned i = 0; i < found.num_consts(); ++i) {
    const Symbol input = found.get_const_decl(i);
    text += " " + input.name().str() + "=" + found.get_const_interp(input).to_string();
  }
  return text;
}

// `claim` follows from `given` and `limit`. As a check on the theorem itself, some inputs must meet
// both, and without `limit` the claim must be false.
testing::AssertionResult Theorem(const Term& given, const Term& limit, const Term& claim) {
  if (!FindInputs(given && limit)) return testing::AssertionFailure() << "no inputs qualify";
  if (const std::optional<std::string> inputs = FindInputs(given && limit && !claim)) {
    return testing::AssertionFailure() << "false for" << *inputs;
  }
  const std::optional<std::string> beyond = FindInputs(given && !claim);
  if (!beyond) return testing::AssertionFailure() << "it holds even beyond its limit";
  std::cout << "Beyond the limit, false for" << *beyond << "\n";
  return testing::AssertionSuccess();
}

Term IsMultiple(const Word& word, const Word& power_of_two) {
  return (word & (power_of_two - 1)) == 0;
}

Term IsRegionShift(const Word& shift) {
  return shift >= kSmallestRegionShift && shift <= kLargestRegionShift;
}

Word A() { return Word::Unknown("a"); }
Word B() { return Word::Unknown("b"); }

template <class Slots>
class References : public testing::Test {
 protected:
  static constexpr SlotFormat kFormat = Slots::kFormat;
  using SlotWord = Bits<8 * sizeof(typename Slots::Word)>;

  static SlotWord Encode(const Word& offset) {
    return SlotWord(Compress<Word>(offset, kFormat.shift));
  }
  static Word Decode(const SlotWord& word) { return Decompress<Word>(Word(word), kFormat.shift); }
  static Term IsReference(const SlotWord& word) {
    return IsReferenceWord<SlotWord>(word, kFormat.immediate_mask);
  }
  static Term IsObject(const Word& offset) { return offset != 0 && offset < kFormat.reach(); }
};

using Formats = testing::Types<Narrow<0>, Narrow<1>, Narrow<2>, Narrow<3>, Wide<0>, Wide<1>,
                               Wide<2>, Wide<3>, NanBoxed>;
TYPED_TEST_SUITE(References, Formats);

TYPED_TEST(References, EachObjectHasAWordThatLeadsBackToIt) {
  const auto word = this->Encode(A());
  EXPECT_TRUE(Theorem(IsMultiple(A(), kGranuleBytes), this->IsObject(A()),
                      this->IsReference(word) && this->Decode(word) == A()));
}

TYPED_TEST(References, NullAndImmediatesAreNotReferences) {
  const auto word = TestFixture::SlotWord::Unknown("word");
  EXPECT_TRUE(Theorem(True(), word == 0 || (word & TestFixture::kFormat.immediate_mask) != 0,
                      !this->IsReference(word)));
}

// The barrier compares words at the slot's own width; the collector indexes regions by offset.
TYPED_TEST(References, BarrierFilterAgreesWithRegionIndex) {
  const Word shift = Word::Unknown("region_shift");
  const Term objects =
      this->IsObject(A()) && this->IsObject(B()) && IsMultiple(A() | B(), kGranuleBytes);
  const Term filter =
      InDifferentRegions(this->Encode(A()), this->Encode(B()), this->Encode(Word(1) << shift));
  EXPECT_TRUE(Theorem(objects, IsRegionShift(shift),
                      filter == (RegionIndexOf(A(), shift) != RegionIndexOf(B(), shift))));
}

TEST(Regions, IndexNamesTheRegionThatHoldsTheOffset) {
  const Word shift = Word::Unknown("region_shift");
  const Word bottom = RegionIndexOf(A(), shift) << shift;
  EXPECT_TRUE(
      Theorem(True(), IsRegionShift(shift), bottom <= A() && A() - bottom < Word(1) << shift));
}

TEST(Cards, IndexNamesTheCardThatHoldsTheOffset) {
  const Word card = CardIndexOf(A());
  EXPECT_TRUE(Theorem(True(), A() < Wide<>::kFormat.reach(),
                      CardStart(card) <= A() && A() < CardStart(card + 1) &&
                          CardStart(card + 1) - CardStart(card) == kCardBytes));
}

TEST(Cards, EachLiesInOneRegion) {
  const Word shift = Word::Unknown("region_shift");
  EXPECT_TRUE(Theorem(CardIndexOf(A()) == CardIndexOf(B()), IsRegionShift(shift),
                      RegionIndexOf(A(), shift) == RegionIndexOf(B(), shift)));
}

// So a bulk operation may dirty the cards from its first slot's to its last slot's.
TEST(Cards, AreInTheOrderOfTheirOffsets) {
  EXPECT_TRUE(Theorem(True(), A() <= B(), CardIndexOf(A()) <= CardIndexOf(B())));
}

TEST(Bitmap, EachGranuleHasItsOwnBitInTheWordOfItsCard) {
  const Term same_bit =
      BitmapWordOf(A()) == BitmapWordOf(B()) && BitmapBitOf(A()) == BitmapBitOf(B());
  EXPECT_TRUE(Theorem(
      True(), IsMultiple(A() | B(), kGranuleBytes),
      same_bit == (A() == B()) && BitmapBitOf(A()) < 64 && BitmapWordOf(A()) == CardIndexOf(A())));
}

TEST(Bitmap, BitsAreInTheOrderOfTheirGranules) {
  EXPECT_TRUE(Theorem(True(), IsMultiple(A(), kGranuleBytes),
                      (BitmapWordOf(A()) * 64 + BitmapBitOf(A())) * kGranuleBytes == A()));
}

// Each field reads back what was set, and setting it changes none of the others.
template <class Field, class... Others>
void ExpectIndependent() {
  const Word value = Word::Unknown("value");
  const Word changed = Field::Set(A(), value);
  const Term rest_unchanged =
      All({(std::is_same_v<Field, Others> ? True() : Others::Get(changed) == Others::Get(A()))...});
  EXPECT_TRUE(
      Theorem(True(), value <= Field::kMax, Field::Get(changed) == value && rest_unchanged));
}

template <class... Fields>
void ExpectAllIndependent() {
  (ExpectIndependent<Fields, Fields...>(), ...);
}

// The length and the hash share their bits.
template <class Last>
void ExpectHeaderFieldsIndependent() {
  ExpectAllIndependent<header::Kept, header::Forwarded, header::Age, header::HasFinalizer,
                       header::RuntimeBits, header::LayoutId, Last>();
}

TEST(Header, FieldsWithALengthAreIndependent) { ExpectHeaderFieldsIndependent<header::Length>(); }

TEST(Header, FieldsWithAHashAreIndependent) { ExpectHeaderFieldsIndependent<header::Hash>(); }

// The allocation path joins the layout's empty header and the length with an `or`.
TEST(Header, NewHeaderHasItsLayoutAndLengthAndNothingElse) {
  const Word layout = Word::Unknown("layout");
  const Word length = Word::Unknown("length");
  const Word made = header::Make(layout, length);
  const Word flags = header::Kept::Get(made) | header::Forwarded::Get(made) |
                     header::Age::Get(made) | header::HasFinalizer::Get(made) |
                     header::RuntimeBits::Get(made);
  EXPECT_TRUE(Theorem(layout <= kLastLayoutId, length <= header::kMaxLength,
                      header::LayoutId::Get(made) == layout &&
                          header::Length::Get(made) == length && flags == 0 &&
                          made == (header::Make<Word>(layout, 0) | header::Make<Word>(0, length))));
}

TEST(Header, ForwardingIsRecognisedAndLeadsToTheCopy) {
  const Word forwarded = header::ForwardTo(A());
  EXPECT_TRUE(Theorem(True(), IsMultiple(A(), kGranuleBytes),
                      header::Forwarded::Get(forwarded) == 1 && header::Kept::Get(forwarded) == 0 &&
                          header::Forwardee(forwarded) == A()));
}

TEST(Sizes, AlignUpGivesTheNextMultiple) {
  const Word alignment = Word(1) << Word::Unknown("alignment_shift");
  const Word aligned = AlignUp(A(), alignment);
  EXPECT_TRUE(
      Theorem(alignment != 0, A() <= ~(alignment - 1),
              aligned >= A() && aligned - A() < alignment && IsMultiple(aligned, alignment)));
}

// A stride is an element and its padding, and a base size is any 32-bit number.
TEST(Sizes, ObjectSizeDoesNotOverflow) {
  static_assert(2 * kMaxElementBytes <= uint64_t{1} << 18);
  const Word base(Bits<32>::Unknown("base_size"));
  const Word stride(Bits<18>::Unknown("stride"));
  const Word length = Word::Unknown("length");
  const Exact needed = Exact(base) + Exact(stride) * Exact(length);
  const Word size = ObjectSize(base, stride, length);
  EXPECT_TRUE(Theorem(True(), length <= header::kMaxLength,
                      Exact(size) >= needed && Exact(size) < needed + kGranuleBytes &&
                          IsMultiple(size, kGranuleBytes) && size < uint64_t{1} << 55));
}

// The relocation proof takes a word to be an address and whether it is stale.
TEST(Colours, LeaveValuesAloneAndGoStaleOnlyOnReferences) {
  for (const uint64_t mask : {Wide<>::kFormat.immediate_mask, Wide<3>::kFormat.immediate_mask,
                              NanBoxed::kFormat.immediate_mask}) {
    const Word value = A();
    const Word good = B();
    const Word word = colour::Colour<Word>(value, good, mask);
    const Term is_reference = IsReferenceWord<Word>(value, mask);
    EXPECT_TRUE(Theorem(good == colour::kFirst || good == 2 * colour::kFirst,
                        !is_reference || value < colour::kFirst,
                        colour::Uncolour<Word>(word, mask) == value &&
                            !colour::IsStale<Word>(word, good ^ colour::kBoth, mask) &&
                            colour::IsStale<Word>(word, good, mask) == is_reference));
  }
}

}  // namespace
}  // namespace tenure::proofs
