#include "tenure/fast/monitor/log.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace tenure::fast {
namespace {

using namespace std::chrono_literals;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Edge = ConcurrentRecord::Edge;

PauseRecord Pause(uint64_t id, PauseKind kind, Cause cause, Duration start) {
  PauseRecord pause = {.summary = {.id = id, .kind = kind, .cause = cause, .start = start},
                       .regions_before = {14, 1, 2, 3},
                       .regions_after = {0, 2, 4, 1},
                       .eden_target_regions = 24,
                       .survivor_limit_regions = 3,
                       .workers = 2,
                       .cpu = {20ms, 10ms}};
  pause.summary.duration = 8250us;
  pause.summary.before = {{{14 * kMB, kMB, 5 * kMB}}, 32 * kMB};
  pause.summary.after = {{{0, 2 * kMB, 5 * kMB}}, 64 * kMB};
  return pause;
}

PauseRecord Young() {
  PauseRecord pause = Pause(0, PauseKind::kYoung, Cause::kAllocation, 100ms);
  pause.phases = {{"Pre Evacuate Collection Set", 1ms},
                  {"Evacuate Collection Set", 7ms},
                  {"Object Copy", 6ms, true}};
  return pause;
}

std::string Read(const std::string& path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Result<std::unique_ptr<Log>> Open(const std::string& flags,
                                  CollectorChoice collector = CollectorChoice::kG1) {
  const Options options =
      Options::Parse("-Xmx64m -Xms32m -XX:ParallelGCThreads=4 " + flags).value();
  return Log::Open(options.Resolve(Narrow<>::kFormat).value(), Narrow<>::kFormat, collector);
}

class LogTest : public testing::Test {
 protected:
  std::unique_ptr<Log> OpenFile(const std::string& selectors) const {
    return Open("-Xlog:" + selectors + ":file=" + path_).value();
  }

  // Without the opening lines.
  std::string Lines(const std::string& selectors, const std::vector<Record>& records) const {
    const std::unique_ptr<Log> log = OpenFile(selectors);
    const size_t opening = Read(path_).size();
    for (const Record& record : records) log->Write(record);
    return "\n" + Read(path_).substr(opening);
  }

  const std::string path_ =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(LogTest, OpensWithTheHeapsShape) {
  OpenFile("gc*");
  EXPECT_THAT(Read(path_), StartsWith("[0.000s][info][gc] Using G1\n"));
  EXPECT_THAT(Read(path_), HasSubstr("[0.000s][info][gc,init] Heap Region Size: 1M\n"
                                     "[0.000s][info][gc,init] Heap Min Capacity: 32M\n"));
}

TEST_F(LogTest, StatesThePauseGoalOfTheCollectorThatHasOne) {
  const std::string flags = "-XX:MaxGCPauseMillis=15 -Xlog:gc*:file=" + path_;
  ASSERT_TRUE(Open(flags).ok());
  EXPECT_THAT(Read(path_), HasSubstr("[0.000s][info][gc,init] Pause Goal: 15ms\n"));
  ASSERT_TRUE(Open(flags, CollectorChoice::kParallel).ok());
  EXPECT_THAT(Read(path_), testing::Not(HasSubstr("Pause Goal")));
}

TEST_F(LogTest, DetailsAYoungPause) {
  PauseRecord pause = Young();
  pause.copy_failed = pause.kept_pinned = true;
  EXPECT_EQ(Lines("gc*", {pause}), R"(
[0.100s][info][gc,start] GC(0) Pause Young (Normal) (G1 Evacuation Pause)
[0.100s][info][gc,task ] GC(0) Using 2 workers of 4 for evacuation
[0.108s][info][gc      ] GC(0) To-space exhausted
[0.108s][info][gc,region] GC(0) Pinned regions kept in place
[0.108s][info][gc,phases] GC(0)   Pre Evacuate Collection Set: 1.00ms
[0.108s][info][gc,phases] GC(0)   Evacuate Collection Set: 7.00ms
[0.108s][info][gc,phases] GC(0)   Other: 0.25ms
[0.108s][info][gc,heap  ] GC(0) Eden regions: 14->0(24)
[0.108s][info][gc,heap  ] GC(0) Survivor regions: 1->2(3)
[0.108s][info][gc,heap  ] GC(0) Old regions: 2->4
[0.108s][info][gc,heap  ] GC(0) Humongous regions: 3->1
[0.108s][info][gc       ] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 20M->7M(64M) 8.250ms
[0.108s][info][gc,cpu   ] GC(0) User=0.02s Sys=0.01s Real=0.01s
)");
}

TEST_F(LogTest, NamesTheGenerationsOfParallelAndSerial) {
  Open("-Xlog:gc*:file=" + path_, CollectorChoice::kParallel).value()->Write(Young());
  EXPECT_THAT(Read(path_), StartsWith("[0.000s][info][gc] Using Parallel\n"));
  EXPECT_THAT(Read(path_), EndsWith(R"(
[0.100s][info][gc,start] GC(0) Pause Young (Allocation Failure)
[0.108s][info][gc,heap ] GC(0) PSYoungGen: 15360K(15360K)->2048K(26624K) Eden: 14336K(14336K)->0K(24576K) From: 1024K(1024K)->2048K(2048K)
[0.108s][info][gc,heap ] GC(0) ParOldGen: 5120K(17408K)->5120K(38912K)
[0.108s][info][gc      ] GC(0) Pause Young (Allocation Failure) 20M->7M(64M) 8.250ms
[0.108s][info][gc,cpu  ] GC(0) User=0.02s Sys=0.01s Real=0.01s
)"));
  Open("-Xlog:gc*:file=" + path_, CollectorChoice::kSerial)
      .value()
      ->Write(Pause(1, PauseKind::kFull, Cause::kRequested, 1s));
  EXPECT_THAT(Read(path_), HasSubstr("GC(1) Tenured: 5120K(17408K)->5120K(38912K)\n"));
  EXPECT_THAT(Read(path_), HasSubstr("GC(1) Pause Full (System.gc()) 20M->7M(64M) 8.250ms\n"));
}

TEST_F(LogTest, ShowsOnlyWhatIsSelected) {
  EXPECT_EQ(Lines("gc", {Young()}), R"(
[0.108s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 20M->7M(64M) 8.250ms
)");
  EXPECT_EQ(Lines("gc+phases=debug", {Young()}), R"(
[0.108s][info][gc,phases] GC(0)   Pre Evacuate Collection Set: 1.00ms
[0.108s][info][gc,phases] GC(0)   Evacuate Collection Set: 7.00ms
[0.108s][debug][gc,phases] GC(0)     Object Copy: 6.00ms
[0.108s][info ][gc,phases] GC(0)   Other: 0.25ms
)");
}

TEST_F(LogTest, DetailsAFullCollection) {
  PauseRecord pause = Pause(3, PauseKind::kFull, Cause::kRequested, 100ms);
  pause.phases = {{"Phase 1: Mark live objects", 5ms}, {"Phase 2: Prepare compaction", 1ms}};
  const std::string lines = Lines("gc*", {pause});
  EXPECT_THAT(lines, HasSubstr(R"(Using 2 workers of 4 for full compaction
[0.100s][info][gc,phases,start] GC(3) Phase 1: Mark live objects
[0.105s][info][gc,phases      ] GC(3) Phase 1: Mark live objects 5.000ms
[0.105s][info][gc,phases,start] GC(3) Phase 2: Prepare compaction
)"));
  EXPECT_THAT(lines, HasSubstr("] GC(3) Pause Full (System.gc()) 20M->7M(64M) 8.250ms\n"));
}

TEST_F(LogTest, DetailsACycleThatIsAborted) {
  using enum ConcurrentPhase;
  EXPECT_EQ(Lines("gc*", {ConcurrentRecord{7, kCycle, Edge::kBegin, 10ms},
                          ConcurrentRecord{7, kMark, Edge::kBegin, 11ms},
                          Pause(7, PauseKind::kRemark, Cause::kMarkingCycle, 20ms),
                          ConcurrentRecord{7, kMark, Edge::kEnd, 29ms, 18ms},
                          ConcurrentRecord{7, kRebuildAndScrub, Edge::kBegin, 29ms},
                          ConcurrentRecord{7, kRebuildAndScrub, Edge::kAbort, 30ms, 1ms},
                          ConcurrentRecord{7, kCycle, Edge::kAbort, 30ms, 20ms}}),
            R"(
[0.010s][info][gc     ] GC(7) Concurrent Mark Cycle
[0.011s][info][gc,marking] GC(7) Concurrent Mark
[0.011s][info][gc,marking] GC(7) Concurrent Mark From Roots
[0.011s][info][gc,task   ] GC(7) Using 1 workers of 1 for marking
[0.020s][info][gc,marking] GC(7) Concurrent Mark From Roots 9.000ms
[0.020s][info][gc,start  ] GC(7) Pause Remark
[0.028s][info][gc        ] GC(7) Pause Remark 20M->7M(64M) 8.250ms
[0.028s][info][gc,cpu    ] GC(7) User=0.02s Sys=0.01s Real=0.01s
[0.029s][info][gc,marking] GC(7) Concurrent Mark 18.000ms
[0.029s][info][gc,marking] GC(7) Concurrent Rebuild Remembered Sets and Scrub Regions
[0.030s][info][gc,marking] GC(7) Concurrent Rebuild Remembered Sets and Scrub Regions 1.000ms
[0.030s][info][gc,marking] GC(7) Concurrent Mark Abort
[0.030s][info][gc        ] GC(7) Concurrent Mark Cycle 20.000ms
)");
}

TEST_F(LogTest, CountsATinyHeapInKilobytes) {
  Open("-XX:G1HeapRegionSize=4k -Xlog:gc:file=" + path_).value()->Write(Young());
  EXPECT_THAT(Read(path_), HasSubstr(" 20480K->7168K(65536K) "));
}

TEST_F(LogTest, AddsUpFlagsForOneDestination) {
  testing::internal::CaptureStdout();
  Open("-Xlog:gc -Xlog:gc+phases=debug -Xlog:gc:stdout").value()->Write(Young());
  const std::string text = testing::internal::GetCapturedStdout();
  EXPECT_THAT(text, HasSubstr("Object Copy"));
  EXPECT_THAT(text, EndsWith("8.250ms\n"));
  EXPECT_EQ(text.find("Pause Young"), text.rfind("Pause Young"));
}

TEST_F(LogTest, KeepsEveryEarlierLog) {
  for (const char* earlier : {"first", "second"}) {
    std::ofstream(path_) << earlier;
    OpenFile("gc");
  }
  EXPECT_EQ(Read(path_ + ".0"), "first");
  EXPECT_EQ(Read(path_ + ".1"), "second");

  std::filesystem::create_symlink(path_ + ".0", path_ + ".link");
  ASSERT_TRUE(Open("-Xlog:gc:file=" + path_ + ".link").ok());
  EXPECT_THAT(Read(path_ + ".0"), StartsWith("first[0.000s]"));
}

TEST_F(LogTest, NamesAFileThatCannotBeOpened) {
  EXPECT_EQ(Open("-Xlog:gc:file=" + path_ + "/gc.log").error().message,
            "cannot open the log file '" + path_ + "/gc.log': No such file or directory");
}

TEST_F(LogTest, AFullDiskDoesNotDisturbOtherOutputs) {
  Open("-Xlog:gc*:file=/dev/full -Xlog:gc:file=" + path_).value()->Write(Young());
  EXPECT_THAT(Read(path_), HasSubstr("Pause Young"));
}

TEST_F(LogTest, OutlivesAPipeThatFillsAndCloses) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  const auto write_on = [this] {
    static_cast<void>(signal(SIGPIPE, SIG_DFL));
    const int reader = open(path_.c_str(), O_RDONLY | O_NONBLOCK);
    const std::unique_ptr<Log> log = OpenFile("gc*");
    for (int i = 0; i < 200; ++i) log->Write(Young());
    close(reader);
    log->Write(Young());
    _exit(0);
  };
  EXPECT_EXIT(write_on(), testing::ExitedWithCode(0), "");
}

TEST_F(LogTest, ResumesOnANewLineWhenThereIsRoomAgain) {
  const std::unique_ptr<Log> log = OpenFile("gc");
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight = {Read(path_).size() + 4, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  log->Write(Young());
  log->Write(Young());
  setrlimit(RLIMIT_FSIZE, &usual);
  log->Write(Young());
  EXPECT_THAT(Read(path_), HasSubstr("Using G1\n[0.1\n[0.108s][info][gc] GC(0) Pause Young"));
}

}  // namespace
}  // namespace tenure::fast
