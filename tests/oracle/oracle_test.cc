// Each property catches collectors that break it, and none of these files fails on a sound one.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "props/check/campaign.h"
#include "props/check/failure.h"
#include "props/check/isolation.h"
#include "props/check/shrink.h"
#include "tests/oracle/wrong_collectors.h"

namespace tenure::props {
namespace {

using enum Fault;
using ::testing::HasSubstr;

Scenario Tiny(std::string lines) {
  std::ranges::replace(lines, ';', '\n');
  return ParseScenario(
             "options -Xmx128k -XX:G1HeapRegionSize=4k -XX:MaxTenuringThreshold=1\n" + lines,
             "f.gc")
      .value();
}

Verdict Replay(const std::string& lines, Fault fault = kNone, bool verify = false) {
  Tally tally;
  return RunIsolated(Tiny(lines), WrongCollector(fault), verify, tally);
}

void ExpectCaught(Fault fault, const std::string& lines, Property property, const char* phrase) {
  SCOPED_TRACE(lines);
  const bool verify = property == Property::kMetadata;
  const Verdict sound = Replay(lines, kNone, verify);
  EXPECT_EQ(sound.outcome, Outcome::kHeld) << sound.message;
  const Verdict wrong = Replay(lines, fault, verify);
  ASSERT_EQ(wrong.outcome, Outcome::kViolated);
  EXPECT_EQ(NameOf(wrong.property), NameOf(property));
  EXPECT_THAT(wrong.message, HasSubstr(phrase));
}

constexpr char kOldToYoung[] =
    "new a refs=2; gc full; new b bytes=8; store a.1 b; drop b; inspect;";

TEST(Properties, Safety) {
  constexpr Property kIt = Property::kSafety;
  ExpectCaught(kNoPostBarrier, std::string(kOldToYoung) + "gc young", kIt,
               "the object made on line 4 is lost: it is reachable as a.1");
  ExpectCaught(kNoPreBarrier,
               "new a refs=1; new b; store a.0 b; drop b; gc full; mark started; load b a.0;"
               "store a.0 null; mark idle",
               kIt, "after Pause Remark, the object made on line 3 is lost: it is reachable as b");
  ExpectCaught(kPinsOnlyHold, "new a; pin p a; gc young", kIt, "moved while it was pinned");
  ExpectCaught(kHashIsAddress, "new a; hash a; gc young", kIt, "had the hash");
  ExpectCaught(kScribbles, "new a bytes=1003; gc young", kIt, "byte 1002 of its payload");
  ExpectCaught(kDoesNotZero, "new a bytes=24", kIt, "does not start as zero");
}

TEST(Properties, References) {
  constexpr Property kIt = Property::kReferences;
  ExpectCaught(kSoftActsWeak, "new a; soft s a; drop a; gc full", kIt, "by a requested full");
  ExpectCaught(kPhantomActsWeak, "new a; finalizer a; phantom p a; drop a; gc young", kIt,
               "was cleared while its referent");
  ExpectCaught(kWeakActsPhantom, "new a; finalizer a; weak w a; drop a; gc young", kIt,
               "or its finalizer became due");
  ExpectCaught(kForgetsQueues, "new a; weak w a queue=1; drop a; gc young", kIt,
               "did not join its queue");
  ExpectCaught(kForgetsFinalizers, "new a; finalizer a; drop a; gc young", kIt,
               "finalizer-reachable");
}

TEST(Properties, Completeness) {
  constexpr Property kIt = Property::kCompleteness;
  ExpectCaught(kLeaks, "new a; drop a; gc full", kIt, "a dead object of 8 bytes");
  ExpectCaught(kLeaks, "new a; drop a; repeat 3; mark idle; end", kIt,
               "after Pause Remark, a dead");
  ExpectCaught(kWeakActsSoft, "new a; weak w a; drop a; gc full", kIt, "was not cleared");
  ExpectCaught(kWeakHandlesAreStrong, "new a; weak-handle w a; drop a; gc full", kIt,
               "only phantom-reachable");
  // Until the bound is reached, timing is free.
  EXPECT_EQ(Replay("new a; drop a; repeat 2; mark idle; end", kLeaks).outcome, Outcome::kHeld);
}

TEST(Properties, HonestRefusal) {
  constexpr Property kIt = Property::kHonestRefusal;
  ExpectCaught(kRefusesAtOnce, "new a bytes=2k", kIt, "without a last-resort collection");
  ExpectCaught(kWastesSpace, "new a bytes=30k; new b bytes=35k", kIt, "refused, and they fit");
}

TEST(Properties, Progress) {
  constexpr Property kIt = Property::kProgress;
  ExpectCaught(kCollectsForEver, "new a", kIt, "livelock: 500 pauses");
  ExpectCaught(kDeadlocks, "gc young", kIt, "deadlock");
  ExpectCaught(kSpins, "gc young", kIt, "of CPU time ended no operation");
}

TEST(Properties, Metadata) {
  ExpectCaught(kNoPostBarrier, kOldToYoung, Property::kMetadata, "the collector's verifier says");
  EXPECT_EQ(Replay(kOldToYoung, kNoPostBarrier).outcome, Outcome::kHeld) << "the graph is intact";
}

TEST(Properties, ACrashIsAVerdictWithItsLine) {
  ExpectCaught(kCrashes, "new a; gc full", Property::kCrash, "a planted crash");
  EXPECT_EQ(Replay("new a; gc full; poll", kCrashes).line, 3);
}

TEST(Lines, EachExpectationCanFail) {
  for (const char* lines :
       {"new a; expect null a", "set a null; expect object a", "new a; new b; expect same a b",
        "new a; weak w a; expect cleared w", "weak w null; expect uncleared w",
        "new a bytes=120; expect used < 128", "expect oom new a bytes=1k"}) {
    const Verdict verdict = Replay(lines);
    EXPECT_EQ(verdict.outcome, Outcome::kViolated) << lines;
    EXPECT_EQ(verdict.property, Property::kExpectation) << lines;
  }
}

TEST(Lines, TheFilesOwnMistakesAreBadInputUnlessItIsLenient) {
  for (const auto& [lines, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"new a refs=2; store a.2 a", "slot 2 is out of range: `a` has 2 slots"},
           {"new a refs=2; copy a.0 a.1 18446744073709551615", "out of range"},
           {"set a null; hash a", "`a` is null"},
           {"new a; get b a", "not a soft or weak reference"},
           {"phantom p null; get b p", "not a soft or weak reference"},
           {"weak w null; clone b w", "cannot be cloned"},
           {"new a; expect cleared a", "not a reference object"}}) {
    const Verdict verdict = Replay(lines);
    EXPECT_EQ(verdict.outcome, Outcome::kBadInput) << lines;
    EXPECT_EQ(verdict.line, 3) << lines;
    EXPECT_THAT(verdict.message, HasSubstr(cause));
    EXPECT_EQ(Replay("lenient;" + lines).outcome, Outcome::kHeld) << lines;
  }
}

TEST(Lines, ANullThatTheCollectorChoseIsSkippedAndCounted) {
  Tally tally;
  const Verdict verdict =
      RunScenario(Tiny("new a bytes=1g; new box refs=1; store box.0 a; load b box.0;"
                       "load c b.0; hash c; pin p c; unpin p; expect null c"),
                  WrongCollector(kNone), {}, tally);
  EXPECT_EQ(verdict.outcome, Outcome::kHeld) << verdict.message;
  EXPECT_EQ(tally.operations, 9);
  EXPECT_EQ(tally.skipped_operations, 4);
}

TEST(Lines, AFileForAnotherCollectorIsSkipped) {
  EXPECT_EQ(Replay("only z; set a null; hash a").outcome, Outcome::kSkipped);
  EXPECT_EQ(Replay("immediate a 1").message, "it needs immediates");
}

TEST(Check, FindsAndShrinksFaultsWithoutTheVerifier) {
  for (const Fault fault : {kNoPreBarrier, kNoPostBarrier, kCrashes}) {
    const Target target = WrongCollector(fault);
    const CampaignResult result =
        RunCampaign({.targets = {&target, 1}, .seed = 1, .cases = 2000, .verify = false});
    if (!result.failed_case) FAIL() << "fault " << static_cast<int>(fault) << " was not found";

    const Failure failure = Investigate(result.failed_case->scenario, target, false, result.verdict,
                                        std::filesystem::path(testing::TempDir()) / "failure")
                                .value();
    const Scenario shrunk = ReadScenario(failure.file).value();
    EXPECT_EQ(ReadScenario(failure.original_file).value().ops.size(),
              result.failed_case->scenario.ops.size());
    EXPECT_LE(CountLines(shrunk), 15) << Print(shrunk);
    Tally tally;
    EXPECT_EQ(RunIsolated(shrunk, target, false, tally).outcome, Outcome::kViolated);
    EXPECT_EQ(RunIsolated(shrunk, WrongCollector(kNone), true, tally).outcome, Outcome::kHeld);
  }
}

TEST(Check, SaysHowOftenAFailureComesThatDoesNotAlways) {
  // Each run is a process of its own, so a file carries the parity from one to the next.
  const auto marker = std::filesystem::path(testing::TempDir()) / "odd";
  Target target = WrongCollector(kNone);
  target.create = [marker, create = target.create](props::Setup setup) {
    if (std::filesystem::create_directory(marker)) Fatal("every other time");
    std::filesystem::remove(marker);
    return create(std::move(setup));
  };
  const Failure failure = Investigate(Tiny("new a"), target, true, {}, marker).value();
  EXPECT_EQ(failure.runs, 20);
  EXPECT_EQ(failure.failed_runs, 10);
  EXPECT_EQ(CountLines(failure.scenario), 0);
}

}  // namespace
}  // namespace tenure::props
