#include "tests/ref/model.h"

#include <gmock/gmock.h>

#include <set>

namespace tenure::ref {
namespace {

using enum ObjectKind;
using testing::ElementsAre;

constexpr std::nullopt_t kEmpty = std::nullopt;

TEST(Definition, GivesAChainItsWeakestLink) {
  const AbstractHeap heap = {{{kSoft, Strength::kStrong, {kEmpty, 1}},
                              {kWeak, Strength::kNone, {kEmpty, 2}},
                              {kPhantom, Strength::kNone, {kEmpty, 3, 4}},
                              {kSoft, Strength::kNone, {kEmpty, kEmpty}},
                              {kPlain, Strength::kFinal, {}},
                              {kPlain, Strength::kFinal, {6}},
                              {kPlain, Strength::kNone, {}},
                              {kPlain, Strength::kNone, {7, 0}}}};
  EXPECT_THAT(StrengthsOf(heap),
              ElementsAre(Strength::kStrong, Strength::kSoft, Strength::kWeak, Strength::kPhantom,
                          Strength::kWeak, Strength::kFinal, Strength::kFinal, Strength::kNone));
}

TEST(Definition, GivesAValueTheWeakerOfItsEphemeronAndKey) {
  const AbstractHeap heap = {{{kEphemeron, Strength::kStrong, {kEmpty, 1, 2}},
                              {kEphemeron, Strength::kFinal, {kEmpty, 0, 3}},
                              {kPlain, Strength::kNone, {}},
                              {kPlain, Strength::kNone, {}}}};
  EXPECT_THAT(StrengthsOf(heap),
              ElementsAre(Strength::kStrong, Strength::kFinal, Strength::kFinal, Strength::kFinal));
}

TEST(Definition, DoesNotLetAValueKeepItsOwnKey) {
  const AbstractHeap heap = {{{kEphemeron, Strength::kStrong, {kEmpty, 1, 2}},
                              {kPlain, Strength::kNone, {}},
                              {kPlain, Strength::kNone, {1}}}};
  EXPECT_THAT(StrengthsOf(heap),
              ElementsAre(Strength::kStrong, Strength::kPhantom, Strength::kPhantom));
}

ObjectSet IntersectionOfClosedSets(const AbstractHeap& heap, Strength strength) {
  const size_t count = heap.objects.size();
  ObjectSet intersection(count, true);
  for (size_t bits = 0; bits < size_t{1} << count; ++bits) {
    ObjectSet set(count);
    for (size_t i = 0; i < count; ++i) set[i] = (bits >> i) % 2 != 0;
    const ObjectSet demanded = Demanded(heap, strength, set);
    if (!std::ranges::equal(demanded, set, std::less_equal<bool>())) continue;
    for (size_t i = 0; i < count; ++i) intersection[i] = intersection[i] && set[i];
  }
  return intersection;
}

TEST(Definition, IterationFindsTheLeastClosedSet) {
  ForEachHeap({2, 0}, [](const AbstractHeap& heap) {
    for (const Strength strength : kStrongestFirst) {
      ObjectSet iterated;
      for (const Strength found : StrengthsOf(heap)) iterated.push_back(found >= strength);
      EXPECT_EQ(iterated, IntersectionOfClosedSets(heap, strength));
    }
    return !HasFailure();
  });
}

// With v values for a slot there are 1 + v + v^2 plain objects, and (3v + v^2) times 1 + v + ...
// others. Four strengths of root can be given to 1, 2 and 3 objects in 4, 10 and 20 ordered ways.
TEST(SmallHeaps, AreAllVisited) {
  const auto count = [](Bound bound) {
    return ForEachHeap(bound, [](const AbstractHeap&) { return true; });
  };
  EXPECT_EQ(count(kSmallHeaps[0]), 4 * (7 + 10 * 7));
  EXPECT_EQ(count(kSmallHeaps[1]), 10 * (13 + 18 * 4) * (13 + 18 * 4));
  EXPECT_EQ(count(kSmallHeaps[2]), 20 * (21 + 28) * (21 + 28) * (21 + 28));
}

TEST(Trace, MatchesTheDefinitionOnEverySmallHeap) {
  EXPECT_EQ(DisagreementOnSmallHeaps(&Graph::Trace).value_or(""), "");
}

TEST(Trace, MatchesTheDefinitionOnRandomHeaps) {
  EXPECT_EQ(DisagreementOnRandomHeaps(&Graph::Trace).value_or(""), "");
}

TEST(Graph, ReusesAFreedWordOnlyAfterManyOthers) {
  Graph graph;
  std::set<Word> words;
  for (int i = 0; i < 100'000; ++i) {
    const Word word = graph.Add(kPlain, 1);
    ASSERT_TRUE(words.insert(word).second || i > 4000);
    ASSERT_EQ(std::exchange(graph.SlotsOf(word)[0], word), 0);
    graph.Sweep([](Word) { return true; });
    ASSERT_FALSE(graph.Contains(word));
  }
  EXPECT_LT(words.size(), 5000);
}

TEST(Graph, RefusesSizesThatOverflow) {
  Graph graph;
  EXPECT_EQ(graph.Add(kPlain, uint64_t{1} << 61), 0);
  EXPECT_EQ(graph.Add(kPlain, 1, UINT64_MAX), 0);
  EXPECT_TRUE(graph.objects().empty());
}

}  // namespace
}  // namespace tenure::ref
