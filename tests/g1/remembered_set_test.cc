#include "tenure/fast/regions/remembered_set.h"

#include <random>
#include <set>

#include "gtest/gtest.h"

namespace tenure::fast {
namespace {

constexpr uint64_t kCardsPerRegion = 128;

class RememberedSetTest : public testing::Test {
 protected:
  std::set<uint64_t> Cards() const {
    std::set<uint64_t> cards;
    set_.ForEachRun([&](uint64_t first, uint64_t count) {
      for (uint64_t card = first; card < first + count; ++card) cards.insert(card);
    });
    return cards;
  }
  // Adds the first `count` even cards of a region.
  void AddEven(uint64_t region, uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) set_.Add(0, region * kCardsPerRegion + 2 * i);
  }

  EventCounts events_;
  RememberedSet set_{{.cards_per_region = kCardsPerRegion,
                      .array_cards = 4,
                      .max_bitmaps = 2,
                      .buffer_cards = 2,
                      .workers = 2,
                      .events = &events_}};
};

TEST_F(RememberedSetTest, AFewCardsNeedNoBitmap) {
  for (uint64_t region = 0; region < 10; ++region) AddEven(region, 4);
  EXPECT_EQ(Cards().size(), 40);
  EXPECT_EQ(set_.bitmap_count(), 0);
}

TEST_F(RememberedSetTest, TheFullestBitmapIsCoarsenedAtTheCap) {
  AddEven(1, 10);
  AddEven(2, 40);
  AddEven(3, 10);
  EXPECT_EQ(set_.bitmap_count(), 2);
  EXPECT_EQ(events_.Get(Event::kRemsetCoarsened), 1);
  EXPECT_EQ(Cards().size(), 10 + kCardsPerRegion + 10);
  EXPECT_TRUE(set_.Contains(2 * kCardsPerRegion + 1));
  EXPECT_FALSE(set_.Contains(kCardsPerRegion + 1));
}

TEST_F(RememberedSetTest, RepeatsAreDroppedUntilTheSetIsCleared) {
  for (int i = 0; i < 100; ++i) set_.Add(1, 7);
  EXPECT_EQ(set_.CardCount(), 1);
  set_.Clear();
  EXPECT_TRUE(Cards().empty());
  set_.Add(1, 7);
  EXPECT_EQ(Cards(), std::set<uint64_t>{7});
}

TEST_F(RememberedSetTest, CardsThatAgreeInTheirLow32BitsAreDistinct) {
  const std::set<uint64_t> cards = {0, 0xffff'ffff, uint64_t{1} << 32, 0x1'ffff'ffff};
  for (const uint64_t card : cards) set_.Add(0, card);
  EXPECT_EQ(Cards(), cards);
}

TEST_F(RememberedSetTest, NeverLosesACard) {
  std::mt19937_64 random(1);
  std::set<uint64_t> added;
  for (int i = 0; i < 600; ++i) {
    const uint64_t card = random() % (6 * kCardsPerRegion);
    set_.Add(random() % 2, card);
    added.insert(card);
    const std::set<uint64_t> held = Cards();
    ASSERT_TRUE(std::ranges::includes(held, added));
    ASSERT_GE(set_.CardCount(), held.size());
    ASSERT_LE(set_.bitmap_count(), 2);
    if (events_.Get(Event::kRemsetCoarsened) == 0) ASSERT_EQ(held, added);
  }
  EXPECT_EQ(events_.Get(Event::kRemsetCoarsened), 4);
}

}  // namespace
}  // namespace tenure::fast
