#include "fuzz/mutate.h"

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "fuzz/input.h"
#include "props/scenario/syntax.h"

namespace tenure::fuzz {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr size_t kMostBytes = 4096;
constexpr uint64_t kRounds = 3000;

// Each from the last that was an input, and now and then crossed with an earlier one.
std::vector<Input> Descendants(Budget budget) {
  std::vector<std::string> texts = {""};
  std::vector<Input> inputs;
  for (uint64_t seed = 0; seed < kRounds; ++seed) {
    const std::string text =
        seed % 5 == 4 ? CrossOver(texts.back(), texts[texts.size() / 2], budget, kMostBytes, seed)
                      : Mutate(texts.back(), budget, kMostBytes, seed);
    EXPECT_LE(text.size(), kMostBytes);
    if (const Result<Input> input = ReadInput(text); input.ok()) {
      texts.push_back(text);
      inputs.push_back(input.value());
    }
  }
  return inputs;
}

TEST(Mutate, NearlyAlwaysGivesAnInput) {
  EXPECT_GT(Descendants(kQuick).size(), kRounds * 97 / 100);
  EXPECT_GT(Descendants(kDeep).size(), kRounds * 97 / 100);
}

TEST(Mutate, KeepsQuickInputsSmallAndOnOneThread) {
  for (const Input& input : Descendants(kQuick)) {
    ASSERT_FALSE(UsesThreads(input)) << Print(input);
    ASSERT_LE(EstimateWork(input), kQuick.work) << Print(input);
  }
}

TEST(Mutate, ReachesEveryOperationBothWidthsAndManyHeaps) {
  std::set<props::OpKind> kinds;
  std::set<bool> widths;
  std::set<std::vector<std::string>> heaps;
  for (const Input& input : Descendants(kDeep)) {
    for (const props::Op& op : input.scenario.ops) kinds.insert(op.kind);
    widths.insert(input.wide);
    heaps.insert(input.scenario.flags);
  }
  for (const props::Syntax& syntax : props::AllSyntax()) {
    EXPECT_TRUE(kinds.contains(syntax.kind) || syntax.form.starts_with("expect")) << syntax.form;
  }
  EXPECT_EQ(widths.size(), 2);
  EXPECT_GT(heaps.size(), 100);
}

TEST(Mutate, IsDecidedByItsSeed) {
  const std::string parent = Mutate("", kDeep, kMostBytes, 1);
  EXPECT_EQ(Mutate(parent, kDeep, kMostBytes, 2), Mutate(parent, kDeep, kMostBytes, 2));
  EXPECT_NE(Mutate(parent, kDeep, kMostBytes, 2), Mutate(parent, kDeep, kMostBytes, 3));
}

TEST(Mutate, CrossesLinesOfBothParents) {
  int mixed = 0;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const std::string child = CrossOver("options -Xmx64k\nchurn 111\n",
                                        "options -Xmx64k\nchurn 222\n", kQuick, kMostBytes, seed);
    mixed += child.find("churn 111") != child.npos && child.find("churn 222") != child.npos ? 1 : 0;
  }
  EXPECT_GT(mixed, 10);
}

TEST(ReadInput, LeavesNothingThatCouldFailByItself) {
  const std::string text = Print(ReadInput("only z\n"
                                           "options -Xmx64k -Xlog:gc:file=log -XX:-UseFakeClock\n"
                                           "schedule free\n"
                                           "new a\n"
                                           "expect null a\n"
                                           "expect used < 1\n"
                                           "expect oom new b bytes=8\n"
                                           "expect oom new c bytes=1g\n")
                                     .value());
  for (const char* gone : {"only", "-Xlog", "-XX:-UseFakeClock", "free"}) {
    EXPECT_THAT(text, Not(HasSubstr(gone)));
  }
  EXPECT_THAT(text,
              testing::EndsWith("lenient\nnew a\nnew b bytes=8\nexpect oom new c bytes=1g\n"));
}

TEST(ReadInput, DeclinesWhatAsksTooMuch) {
  for (const char* text : {
           "options -Xmx8g",
           "options -Xmx1m -XX:ParallelGCThreads=200",
           "options -Xmx1m -XX:G1SATBBufferSize=1m",
           "options -Xmx1m\nchurn 100g",
           "options -Xmx1m\nrepeat 4g\nrepeat 4g\nend\nend",
           "options -Xmx1m\nrepeat 100k\ngc full\nend",
           "options -Xmx64m\nnew a refs=1m\nrepeat 1000\nread a\nend",
       }) {
    EXPECT_TRUE(props::ParseScenario(text, "").ok()) << text;
    EXPECT_FALSE(ReadInput(text).ok()) << text;
  }
}

}  // namespace
}  // namespace tenure::fuzz
