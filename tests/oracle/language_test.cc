#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "props/check/shrink.h"
#include "props/scenario/cursor.h"
#include "props/scenario/scenario.h"

namespace tenure::props {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Scenario Parse(const std::string& text) { return ParseScenario(text, "f.gc").value(); }

TEST(Language, ReadsOperandsInOrder) {
  const Scenario scenario = Parse("new a bytes=2K refs=3\nnew b refs=1g\ncopy a.1 b.2m 2\n");
  EXPECT_THAT(scenario.names, ElementsAre("null", "a", "b"));
  EXPECT_THAT(scenario.ops,
              ElementsAre(Op{OpKind::kNew, {1}, {3, 2048}}, Op{OpKind::kNew, {2}, {1 << 30}},
                          Op{OpKind::kCopy, {1, 2}, {1, 2 << 20, 2}}));
}

TEST(Language, ASizeTooLargeToRepresentIsTheLargest) {
  const Scenario scenario = Parse("new a refs=99999999999999999999999 bytes=17179869184g");
  EXPECT_THAT(scenario.ops[0].numbers, ElementsAre(UINT64_MAX, UINT64_MAX, 0, 0, 0));
}

TEST(Language, PrintsWhatItRead) {
  const std::string text =
      "only g1 ref\noptions -Xmx1m -XX:-UseTLAB\nschedule seed=5\nlenient\nnew a bytes=4k\n"
      "repeat 2\n  together seed=1\n    thread 1\n    phantom p null queue=2\n  end\nend\n"
      "drop a p\nexpect used < 1m\n";
  EXPECT_EQ(Print(Parse(text)), text);
}

TEST(Language, NamesTheLineAndTheCause) {
  const struct {
    std::string text;
    int line;
    const char* cause;
  } cases[] = {
      {"new a\n\n# note\nfrob a", 4, "unknown operation `frob`"},
      {"new a\r\nstore b.0 a", 2, "unknown name `b`"},
      {"new a\rload b b.0", 2, "unknown name `b`"},
      {"new a\nunpin a", 2, "unknown pin `a`"},
      {"new a\nstore a null", 2, "`a` is not a slot"},
      {"new a\nstore a.-1 a", 2, "`-1` is not a whole number"},
      {"new a\nstore null.0 a", 2, "`null` stands where a name is needed"},
      {"new a\nstore a.0", 2, "the form is `store OBJECT.I VALUE`"},
      {"new a size=3", 1, "unexpected `size=3`"},
      {"new a refs=1 refs=2", 1, "`refs` is given twice"},
      {"new a bytes=1.5m", 1, "`1.5m` is not a whole number"},
      {"new a records=3", 1, "needs `record-refs` or `record-bytes`"},
      {"new a record-bytes=65k", 1, "at most 65536 bytes"},
      {"new refs=1", 1, "is not a name"},
      {"new a\xc2\xa0", 1, "\\xc2\\xa0"},
      {"gc old", 1, "gc young|mixed|full"},
      {"churn 99999999999999999999", 1, "too large"},
      {"thread 1024", 1, "from 0 to 1023"},
      {"inject copy-failure every=0", 1, "at least 1"},
      {"inject copy-failure", 1, "ends early"},
      {"poll\nrepeat 2\nrepeat 2\nend", 2, "no `end`"},
      {"end", 1, "no `repeat` or `together`"},
      {"together\ntogether", 2, "do not nest"},
      {"together\nrepeat 2\nthread 1", 3, "cannot be in a loop"},
      {"poll\noptions -Xmx1m", 2, "before every heap operation"},
      {"\noptions -XX:Nonsense=1", 2, "Nonsense"},
      {"\noptions -XX:G1HeapRegionSize=1g\npoll", 2, "G1HeapRegionSize"},
      {"options -Xmx1m\noptions -Xms2m", 2, "-Xms"},
      {std::string("\xff\xfep\0o\0", 6), 1, "UTF-16"},
  };
  for (const auto& [text, line, cause] : cases) {
    const Result<Scenario> result = ParseScenario(text, "f.gc");
    ASSERT_FALSE(result.ok()) << text;
    EXPECT_THAT(result.error().message, StartsWith("f.gc:" + std::to_string(line) + ": ")) << text;
    EXPECT_THAT(result.error().message, HasSubstr(cause));
  }
}

std::string ChurnsOf(Cursor cursor) {
  std::string churns;
  while (const Op* op = cursor.Next()) {
    if (op->kind == OpKind::kChurn) churns += std::to_string(op->numbers[0]);
  }
  return churns;
}

TEST(Cursor, GoesRoundNestedLoops) {
  const Scenario scenario =
      Parse("repeat 2\nchurn 1\nrepeat 3\nchurn 2\nend\nrepeat 0\nchurn 3\nend\nend\nchurn 4");
  Cursor cursor;
  cursor.Append(scenario.ops);
  EXPECT_EQ(ChurnsOf(cursor), "122212224");
}

TEST(Cursor, GivesEachThreadItsSections) {
  const Scenario scenario =
      Parse("together\nchurn 1\nthread 2\nrepeat 2\nchurn 2\nend\nthread 7\nchurn 3\nend\nchurn 4");
  const std::vector<Section> sections = SectionsOf(scenario.ops.data(), 7);
  ASSERT_EQ(sections.size(), 2);
  EXPECT_EQ(sections[0].thread, 7);
  EXPECT_EQ(ChurnsOf(sections[0].cursor), "13");
  EXPECT_EQ(ChurnsOf(sections[1].cursor), "22");
}

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const Scenario shrunk = Shrink(
      Parse("options -Xmx1m -XX:-UseTLAB\nnew junk\nrepeat 9\nnew big refs=7 bytes=900\npoll\nend\n"
            "gc full\nhash big\nchurn 1k"),
      [](const Scenario& candidate) {
        const auto large = [](const Op& op) {
          return op.kind == OpKind::kNew && op.numbers[1] > 1;
        };
        return std::ranges::any_of(candidate.ops, large) &&
               std::ranges::count(candidate.ops, OpKind::kHash, &Op::kind) > 0;
      });
  EXPECT_EQ(Print(shrunk), "options -Xmx1m\nnew a bytes=2\nhash a\n");
}

TEST(Shrink, ReplacesLinesThatOnlyUseUpTheHeap) {
  constexpr int kPolls = 20;
  std::string text = "options -Xmx96k\n";
  for (int i = 0; i < kPolls; ++i) text += "poll\n";
  const Scenario shrunk = Shrink(Parse(text + "inspect"), [](const Scenario& candidate) {
    const auto fills = [](const Op& op) {
      return op.kind == OpKind::kChurn && op.numbers[0] >= 96 * kKB;
    };
    return (std::ranges::any_of(candidate.ops, fills) ||
            std::ranges::count(candidate.ops, OpKind::kPoll, &Op::kind) == kPolls) &&
           candidate.ops.back().kind == OpKind::kInspect;
  });
  EXPECT_EQ(Print(shrunk), "options -Xmx96k\nchurn 96k\ninspect\n");
}

}  // namespace
}  // namespace tenure::props
