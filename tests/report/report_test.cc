#include "tools/report/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tenure/spec/options.h"

namespace tenure::report {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Read(const std::string& path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string Write(const std::string& text, const std::string& name = "gc.log") {
  std::string path = testing::TempDir() + name;
  std::ofstream(path) << text;
  return path;
}

std::string Sample(const std::string& name) { return Read("tests/report/logs/" + name + ".log"); }
std::string Of(const std::string& log) { return Report({.logs = {Write(log)}}).value(); }

std::string Refusal(const Request& request) {
  const Result<std::string> result = Report(request);
  return result.ok() ? "accepted" : result.error().message;
}

// A line of the summary, whose words are any number of spaces apart.
auto HasRow(const std::string& row) {
  return ContainsRegex("\n *" +
                       absl::StrReplaceAll(row, {{" ", " +"}, {"(", "\\("}, {")", "\\)"}}) + "\n");
}

// Two seconds with 150 MB allocated, 8 MB promoted and 40 ms paused.
template <class Decorate>
std::string TwoPauses(Decorate at) {
  const std::string young = "Pause Young (Normal) (G1 Evacuation Pause) ";
  return at(0) + "Using G1\n" + at(0) + "Heap Region Size: 2M\n" +  //
         at(1) + "GC(0) Old regions: 0->1\n" +                      //
         at(1) + "GC(0) " + young + "100M->10M(256M) 10.000ms\n" +  //
         at(2) + "GC(1)   Evacuate Collection Set: 27.00ms\n" +     //
         at(2) + "GC(1) Eden regions: 20->0(20)\n" +                //
         at(2) + "GC(1) Survivor regions: 4->3(4)\n" +              //
         at(2) + "GC(1) Old regions: 1->4\n" +                      //
         at(2) + "GC(1) " + young + "60M->14M(256M) 30.000ms\n";
}

std::string TwoPauses() {
  return TwoPauses([](int second) { return absl::StrFormat("[%d.000s]", second) + " "; });
}

TEST(Figures, FollowFromTheLog) {
  EXPECT_THAT(Of(TwoPauses()),
              AllOf(HasRow("Elapsed 2.000 s"), HasRow("Throughput 98.00%"), HasRow("Pauses 2"),
                    HasRow("Total pause 40.000 ms"), HasRow("Allocation 75 MB/s"),
                    HasRow("Promotion 4.00 MB/s"),
                    HasRow("Longest: GC(1) Young (G1 Evacuation Pause) at 1.970 s, 30.000 ms"),
                    HasSubstr("90% of it was \"Evacuate Collection Set\""),
                    HasSubstr("About 25% of the young generation survived")));
}

TEST(Figures, TheRunLastsUntilHotSpotExits) {
  EXPECT_THAT(Of(TwoPauses() + "[4.000s] Heap\n[9.000s] goodbye\n"),
              AllOf(HasRow("Throughput 99.00%"), HasRow("Allocation 75 MB/s")));
}

TEST(Figures, PercentilesAreByNearestRank) {
  std::string log = "[0s] GC(0) Pause Remark 1M->1M(8M) 500.000ms\n";
  for (int i = 1; i <= 200; ++i) {
    log += absl::StrFormat("[%ds] GC(%d) Pause Young (Mixed) 2M->1M(8M) %dms\n", i, i, 201 - i);
  }
  EXPECT_THAT(Of(log), AllOf(HasRow("Mixed 200 20100.000 100.000 180.000 198.000 200.000"),
                             HasRow("All 201 20600.000 101.000 181.000 199.000 500.000"),
                             HasRow("Over the goal 1")));
}

TEST(Figures, TheGoalIsTheLogsThenTheOptionsThenTheDefault) {
  EXPECT_THAT(Of(TwoPauses()), HasRow("Goal 200 ms (default)"));
  EXPECT_THAT(Report({.logs = {Write(TwoPauses())}, .goal_ms = 12.5}).value(),
              AllOf(HasRow("Goal 12.5 ms (--goal)"), HasRow("Over the goal 1")));
  EXPECT_THAT(Report({.logs = {Write(Sample("tenure_g1"))}, .goal_ms = 12.5}).value(),
              HasRow("Goal 5 ms (log)"));
}

TEST(Figures, GenerationalZCountsWhatItReclaims) {
  const std::string opening = "[0s][gc] Using The Z Garbage Collector\n";
  const std::string cycle =
      "[2s][gc] GC(0) Minor Collection (High Usage) 40M(40%)->30M(30%) 1.000s\n";
  EXPECT_THAT(Of(opening + cycle),
              AllOf(HasRow("Allocation >= 20 MB/s"), HasRow("Pauses -"), HasSubstr("-Xlog:gc*")));
  EXPECT_THAT(Of(opening + "[2s][gc,heap] GC(0) y: Reclaimed:  -  -  1M (1%)   70M (70%)   \n" +
                 "[2s][gc,heap] GC(0) y:  Promoted:  -  -  1M (1%)    6M (6%)   \n" + cycle),
              AllOf(HasRow("Allocation 50 MB/s"), HasRow("Promotion 3.00 MB/s")));
}

TEST(Reading, CountsThePausesOfEveryCollector) {
  struct Case {
    std::string log, collector, pauses, total;
  };
  for (const Case& c : std::vector<Case>{
           {"jdk_g1", "G1, JDK 25.0.2", "11", "24.568"},
           {"jdk_parallel", "Parallel, JDK 25.0.2", "12", "38.543"},
           {"jdk_serial", "Serial, JDK 25.0.2", "9", "25.744"},
           {"jdk_shenandoah", "Shenandoah, JDK 25.0.2", "16", "0.218"},
           {"jdk_z", "Z, JDK 25.0.2", "24", "0.070"},
           {"tenure_g1", "G1", "23", "62.317"},
           {"tenure_parallel", "Parallel", "9", "20.341"},
           {"tenure_serial", "Serial", "8", "5.057"},
           {"tenure_z", "Z", "13", "0.422"},
       }) {
    EXPECT_THAT(Of(Sample(c.log)),
                AllOf(HasRow("Collector " + c.collector), HasRow("Pauses " + c.pauses),
                      HasRow("Total pause " + c.total + " ms")));
  }
}

TEST(Reading, AnyDecoratorsGiveTheSameSummary) {
  const std::string expected = Of(TwoPauses());
  for (const std::string decorations : {
           "[#.000s][info ][gc,phases   ] ",
           "[#,000s] ",
           "[#000ms][4711][4712] ",
           "[#000000000ns][gc,phases] ",
           "[170000000#000ms] ",
           "[2025-12-31T23:59:5#.500+0100][info] ",
           "[2025-12-31T23:59:50.000-0800][#.000s][1700000000000ms][gcp-7][12][info][gc,phases] ",
           "app-1  | [#.000s][info][gc,phases] ",
       }) {
    const auto at = [&](int second) {
      return absl::StrReplaceAll(decorations, {{"#", std::to_string(second)}});
    };
    EXPECT_EQ(Of(TwoPauses(at)), expected) << decorations;
  }
}

TEST(Reading, WithoutTimesThereAreNoRates) {
  EXPECT_THAT(Of(TwoPauses([](int) { return std::string(); })),
              AllOf(HasRow("Collector G1"), HasRow("Total pause 40.000 ms"), HasRow("Throughput -"),
                    HasRow("Allocation -"), HasSubstr("has no times")));
}

TEST(Reading, EncodingsAndProgramOutputChangeNothing) {
  const std::string log = Sample("jdk_g1");
  const std::string expected = Of(log);
  const std::string crlf = absl::StrReplaceAll(log, {{"\n", "\r\n"}});
  std::string utf16 = "\xFF\xFE";
  for (const char c : crlf) utf16 += {c, '\0'};
  EXPECT_EQ(Of("\xEF\xBB\xBF" + crlf), expected);
  EXPECT_EQ(Of(utf16), expected);
  EXPECT_EQ(Of(absl::StrReplaceAll(log, {{"\n", "\r"}})), expected);
  for (const std::string& output : {std::string("[99.0s][info] Using 4 threads, Pause Full 5ms\n"),
                                    std::string("\xC3\x28\xFF\n"), std::string("working [50%]... "),
                                    std::string(70'000, 'x')}) {
    EXPECT_EQ(Of(absl::StrReplaceAll(log, {{"\n", "\n" + output}})), expected);
  }
}

TEST(Reading, ACutOffPauseIsNotCounted) {
  const std::string log = TwoPauses();
  for (size_t cut = 2; cut < 100; ++cut) {
    EXPECT_THAT(Of(log.substr(0, log.size() - cut)), HasRow("Total pause 10.000 ms")) << cut;
  }
  EXPECT_THAT(Of(log.substr(0, log.size() - 1)), HasRow("Pauses 2"));
  EXPECT_THAT(Of(log.substr(0, log.size() - 4)), HasSubstr("ends during a pause of GC(1)"));
}

TEST(Reading, AppendedRunsAreKeptApart) {
  EXPECT_THAT(Of(Sample("tenure_serial") + "[9.0s][info][gc] GC(99) Pause Yo" + Sample("tenure_z") +
                 Sample("jdk_z")),
              AllOf(HasRow("Collector Serial Z Z, JDK 25.0.2"), HasSubstr("gc.log #3\n")));
  const std::string rotated = "[70s] GC(8) Pause Young (Allocation Failure) 9M->1M(16M) 1ms\n";
  EXPECT_THAT(Of(rotated + "[80s] GC(0) Pause Full (System.gc()) 9M->1M(16M) 2ms\n"),
              HasRow("Total pause 1.000 ms 2.000 ms"));
  EXPECT_THAT(Of(rotated + "[1s] GC(9) Pause Remark 9M->1M(16M) 2ms\n"), HasRow("Pauses 1 1"));
}

TEST(Reading, ControlCharactersDoNotReachTheTerminal) {
  EXPECT_THAT(Of("GC(0) Pause Full (\x1B[2J) 9M->1M(16M) 2ms\n"), HasSubstr("Full (?[2J)"));
}

TEST(Advice, NamesTheLikelyCauseWithFlagsThatTenureHas) {
  struct Case {
    std::string collector, before, full, cause, flag;
  };
  const std::string compaction = "(G1 Compaction Pause) 63M->20M";
  const std::string start = "GC(0) Pause Young (Concurrent Start) 40M->30M(64M) 1ms\n";
  for (const Case& c : std::vector<Case>{
           {"G1", "", "(G1 Compaction Pause) 63M->60M", "Live data", "-Xmx128m"},
           {"G1", "GC(2) Humongous regions: 30->2\n", compaction, "Humongous", "RegionSize=2m"},
           {"G1", start, compaction, "before concurrent marking", "OccupancyPercent=30"},
           {"G1", start + "GC(1) Concurrent Undo Cycle\n", compaction, "Old regions", "-Xmx128m"},
           {"G1", "GC(0) To-space exhausted\nGC(0) Pause Young (Normal) 63M->63M(64M) 1ms\n",
            compaction, "The pause before", "G1ReservePercent=20"},
           {"G1", "", "(System.gc()) 63M->60M", "asked for it", "Remove the call.\n"},
           {"G1", "", "(External Memory) 9M->8M", "outside the heap", "Release"},
           {"Serial", "", "(Stress) 9M->8M", "Stress testing", "off"},
           {"Parallel", "", "(Allocation Failure) 63M->9M", "old generation", "-XX:+UseG1GC"},
           {"The Z Garbage Collector", "", "(Allocation Failure) 63M->9M", "faster",
            "ConcGCThreads"},
       }) {
    const std::string summary =
        Of("Using " + c.collector + "\nHeap Region Size: 1M\nHeap Max Capacity: 64M\n" + c.before +
           "GC(2) Pause Full " + c.full + "(64M) 9ms\n");
    EXPECT_THAT(summary, AllOf(HasRow("1 full collection, 9.000 ms"), HasSubstr(c.cause),
                               HasSubstr(c.flag)));
    std::istringstream words(summary);
    for (std::string word; words >> word;) {
      if (word.ends_with(',') || word.ends_with('.')) word.pop_back();
      if (word == "-XX:ConcGCThreads") word += "=2";
      EXPECT_TRUE(!word.starts_with("-X") || Options::Parse(word).ok()) << word;
    }
  }
}

TEST(Advice, OffersHotSpotsOwnFlagsOnlyToHotSpot) {
  EXPECT_THAT(Of(Sample("jdk_g1")), HasSubstr("-XX:+ExplicitGCInvokesConcurrent"));
  EXPECT_THAT(Of(Sample("jdk_serial")), HasSubstr("-XX:+DisableExplicitGC"));
  EXPECT_THAT(Of(Sample("tenure_g1")),
              AllOf(HasSubstr("asked for it"), Not(HasSubstr("Explicit"))));
}

TEST(Advice, CountsStallsAndTellsPinsFromFailures) {
  EXPECT_THAT(Of("[1s] Allocation Stall (main) 2.5ms\n[2s] Allocation Stall (a (b)) 1.5ms\n"
                 "[2s] GC(0) Major Collection (Allocation Stall) 8M(99%)->2M(25%) 0.5s\n"),
              HasRow("2 allocation stalls, 4.000 ms"));
  EXPECT_THAT(Of("GC(0) Pause Young (Normal) (Evacuation Failure: Pinned) 9M->8M(9M) 2ms\n"
                 "GC(1) Pause Young (Normal) (Evacuation Failure: Allocation) 9M->8M(9M) 1ms\n"),
              AllOf(HasRow("1 evacuation failure, 1.000 ms"), HasSubstr("Pinned regions")));
}

TEST(Advice, ComparesCpuTimeWithRealTime) {
  const std::string pause = "GC(0) Pause Young (Normal) 9M->1M(16M) 100ms\nGC(0) User=";
  EXPECT_THAT(Of(pause + "0.01s Sys=0.01s Real=0.10s\n"), HasSubstr("only 20 ms of CPU"));
  EXPECT_THAT(Of(pause + "0.03s Sys=0.15s Real=0.10s\n"), HasSubstr("-XX:+AlwaysPreTouch"));
  EXPECT_THAT(Of(pause + "0.19s Sys=0.01s Real=0.10s\n"), Not(HasSubstr("CPU")));
}

TEST(Requests, AFileWithNoCollectionsIsAnErrorOnlyAlone) {
  const std::string idle = Write("[0.003s][info][gc] Using G1\nhello\n", "idle.log");
  EXPECT_THAT(Refusal({.logs = {idle}}), HasSubstr("idle.log holds no collections"));
  EXPECT_THAT(Report({.logs = {idle, Write(TwoPauses())}}).value(),
              AllOf(HasSubstr("idle.log holds no collections"), HasRow("Pauses 2")));
}

TEST(Requests, BadOnesAreRefusedWithTheirCause) {
  const std::string log = Write(TwoPauses());
  EXPECT_THAT(Refusal({}), HasSubstr("at least one log"));
  EXPECT_THAT(Refusal({.logs = {log, log + ".lost"}}), HasSubstr(".lost: No such file"));
  EXPECT_THAT(Refusal({.logs = {testing::TempDir()}}), HasSubstr("Is a directory"));
  EXPECT_THAT(Refusal({.logs = {Write("\x1F\x8B\x08", "gc.gz")}}), HasSubstr("gzip"));
  EXPECT_THAT(Refusal({.logs = {log}, .html = log + "/page.html"}), HasSubstr("cannot write"));
  for (const double goal : {0.0, -1.0, std::numeric_limits<double>::infinity()}) {
    EXPECT_THAT(Refusal({.logs = {log}, .goal_ms = goal}), HasSubstr("--goal"));
  }
}

TEST(Requests, ThePageNeverReplacesALog) {
  const std::string log = Write(TwoPauses(), "kept.log");
  std::filesystem::remove(log + ".link");
  std::filesystem::create_symlink(log, log + ".link");
  for (const std::string& page : {log, log + ".link"}) {
    EXPECT_THAT(Refusal({.logs = {log}, .html = page}), HasSubstr("would overwrite"));
  }
  EXPECT_EQ(Read(log), TwoPauses());
}

TEST(Page, HoldsNoMarkupFromALog) {
  const std::string page = testing::TempDir() + "page.html";
  const std::string log = Write("GC(0) Pause Full (</script><b>) 9M->1M(16M) 2ms\n", "<b>\xFF.log");
  ASSERT_TRUE(Report({.logs = {log}, .html = page}).ok());
  EXPECT_THAT(Read(page), AllOf(HasSubstr("\\u003c/script>\\u003cb>"), Not(HasSubstr("<b>"))));
}

TEST(Page, StaysSmallAndKeepsTheLongestPauseWhole) {
  std::string log;
  for (int i = 0; i < 50'000; ++i) {
    absl::StrAppendFormat(&log,
                          "[%1$ds] GC(%1$d) Phase %2$dms\n"
                          "[%1$ds] GC(%1$d) Pause Young (Normal) 9M->1M(16M) %2$d.5ms\n",
                          i, i == 43'210 ? 777 : 1);
  }
  const std::string page = testing::TempDir() + "long.html";
  ASSERT_TRUE(Report({.logs = {Write(log)}, .html = page}).ok());
  EXPECT_LT(std::filesystem::file_size(page), 3 << 20);
  EXPECT_NE(Read(page).find(R"("ms":777.5,"phases":[["Phase",777.0,false]])"), std::string::npos);
}

}  // namespace
}  // namespace tenure::report
