#include "tenure/spec/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "tenure/spec/flags.h"
#include "tenure/spec/host.h"

namespace tenure {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Host kHost = {.memory_bytes = 16 * kGB, .cpus = 4};
constexpr SlotFormat kNarrow = Narrow<>::kFormat;
constexpr SlotFormat kWide = Wide<>::kFormat;

Result<Options> Resolved(std::string_view text, SlotFormat format = kNarrow, Host host = kHost) {
  const Result<Options> parsed = Options::Parse(text);
  return parsed.ok() ? ResolveFor(host, parsed.value(), format) : parsed;
}

std::string Sizes(std::string_view text, SlotFormat format = kNarrow, Host host = kHost) {
  const Options o = Resolved(text, format, host).value();
  return flags::SizeText(o.min_heap_bytes) + " " + flags::SizeText(o.initial_heap_bytes) + " " +
         flags::SizeText(o.max_heap_bytes) + " / " + flags::SizeText(o.region_bytes);
}

TEST(Options, ChoosesSizes) {
  EXPECT_EQ(Sizes(""), "8m 256m 4g / 2m");
  EXPECT_EQ(Sizes("-Xmx64m"), "8m 64m 64m / 1m");
  EXPECT_EQ(Sizes("-Xmx8g"), "16m 256m 8g / 4m");
  EXPECT_EQ(Sizes("-Xmx32g -Xms1g"), "1g 1g 32g / 16m");
  EXPECT_EQ(Sizes("-Xmx64g", kWide), "128m 256m 64g / 32m");
  EXPECT_EQ(Sizes("-Xmx256t", kWide), "1g 1g 256t / 256m");
  EXPECT_EQ(Sizes("-Xmx64k"), "64k 64k 64k / 4k");
  EXPECT_EQ(Sizes("-Xmx15m -Xms1"), "512k 512k 15m / 512k");
  EXPECT_EQ(Sizes("-Xms6g"), "6g 6g 6g / 4m");
  EXPECT_EQ(Sizes("-XX:InitialHeapSize=2m"), "2m 2m 4g / 2m");
  EXPECT_EQ(Sizes("-XX:G1HeapRegionSize=512m", kNarrow, {kGB, 1}), "2g 2g 4g / 512m");
  EXPECT_EQ(Sizes("-XX:G1HeapRegionSize=4k", kNarrow, {64 * kGB, 1}), "8m 1g 4g / 4k");
  EXPECT_EQ(Sizes("", Narrow<1>::kFormat, {4096 * kGB, 1}), "32m 16g 16g / 8m");
}

TEST(Options, ChoosesThreadsAndTheInterval) {
  for (const auto& [cpus, parallel, concurrent] :
       {std::array<uint64_t, 3>{1, 1, 1}, {8, 8, 2}, {32, 23, 6}, {8192, 256, 64}}) {
    const Options options = Resolved("", kNarrow, {kGB, cpus}).value();
    EXPECT_EQ(options.parallel_threads, parallel);
    EXPECT_EQ(options.concurrent_threads, concurrent);
  }
  EXPECT_EQ(Resolved("-XX:MaxGCPauseMillis=20").value().pause_interval_ms, 21);
}

TEST(Options, LaterFlagsWin) {
  const Options options =
      Options::Parse(
          " -Xmx1G\t-XX:-UseTLAB\r\n-Xmx2M -XX:+UseZGC -XX:+UseG1GC -XX:-UseZGC "
          "-XX:+UnlockExperimentalVMOptions -Xms1m -XX:MarkStackSize=4k ")
          .value();
  EXPECT_THAT(options.ToFlags(), ElementsAre("-XX:+UseG1GC", "-Xmx2m", "-Xms1m",
                                             "-XX:MarkStackSize=4k", "-XX:-UseTLAB"));
}

TEST(Options, ReadsLogs) {
  const Options options =
      Options::Parse("-Xlog:gc -Xlog:gc*,gc:stdout -Xlog:gc+phases=debug,gc:file=\"a:b\"").value();
  EXPECT_THAT(options.logs, ElementsAre(LogOutput{LogLevel::kPauses, false, ""},
                                        LogOutput{LogLevel::kDetails, false, ""},
                                        LogOutput{LogLevel::kPauses, true, "a:b"}));
  EXPECT_EQ(Options::Parse(options.ToFlags()).value(), options);
}

TEST(Options, ErrorsNameTheFlagAndTheCause) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"-Xmx512", "(-Xmx) must be a whole number from 64k to 256t, not '512'"},
           {"-Xmx0", "(-Xmx) must be"},
           {"-Xmx", "(-Xmx) must be"},
           {"-Xmx1.5g", "not '1.5g'"},
           {"-Xmx-1", "not '-1'"},
           {"-Xmx16777217t", "not '16777217t'"},
           {"-Xmx33g", "(-Xmx) 33g is more than the 32g that these slots reach; use wide slots"},
           {"-Xms33g", "use wide slots"},
           {"-Xms2g -Xmx1g", "(-Xms) 2g must be at most MaxHeapSize (-Xmx) 1g"},
           {"-XX:InitialHeapSize=2g -Xmx1g", "InitialHeapSize (-Xms) 2g must be at most"},
           {"-XX:G1HeapRegionSize=1g", "G1HeapRegionSize must be a whole number from 4k to 512m"},
           {"-XX:G1HeapRegionSize=3m", "G1HeapRegionSize 3m must be a power of two"},
           {"-Xmx7m -XX:G1HeapRegionSize=1m", "give 7 regions; a heap has from 8 to 1048576"},
           {"-Xmx8g -XX:G1HeapRegionSize=4k", "give 2097152 regions"},
           {"-XX:MaxGCPauseMillis=1m", "from 1 to 3600000, not '1m'"},
           {"-XX:GCPauseIntervalMillis=200", "must be more than MaxGCPauseMillis 200"},
           {"-XX:MinHeapFreeRatio=80", "must be at most MaxHeapFreeRatio 70"},
           {"-XX:G1NewSizePercent=70", "must be at most G1MaxNewSizePercent 60"},
           {"-XX:MaxGcPauseMilis=5", "did you mean MaxGCPauseMillis?"},
           {"-XX:+Nonsense", "unknown flag '-XX:+Nonsense'"},
           {"-XX:UseTLAB=false", "write -XX:+UseTLAB or -XX:-UseTLAB"},
           {"-XX:+TLABSize", "write -XX:TLABSize=N"},
           {"Xmx1g", "unknown flag 'Xmx1g'"},
           {"-Xlog:safepoint", "the selectors are"},
           {"-Xlog:gc:stderr", "the output is"},
           {"-Xlog:gc:file=", "needs a path"},
           {"-Xlog:gc:file=gc.log:time", "nothing can follow the file"},
       }) {
    const Result<Options> result = Resolved(text);
    EXPECT_THAT(result.ok() ? "accepted" : result.error().message, HasSubstr(message)) << text;
  }
}

TEST(Options, RefusesEachNumberJustOutsideItsRange) {
  for (const flags::Number& flag : flags::kNumbers) {
    for (const uint64_t value : {flag.min - 1, flag.max + 1}) {
      if (value >= flag.min && value <= flag.max) continue;
      const Result<Options> result =
          Resolved("-XX:" + std::string(flag.name) + "=" + std::to_string(value), kWide);
      ASSERT_FALSE(result.ok()) << flag.name << " " << value;
      EXPECT_THAT(result.error().message, HasSubstr(std::string(flag.name)));
    }
  }
}

TEST(Options, RandomOnesSurviveFlagsAndResolveOnce) {
  std::mt19937_64 random(1);
  int resolved = 0;
  for (int i = 0; i < 2000; ++i) {
    Options options;
    for (const flags::Number& flag : flags::kNumbers) {
      if (random() % 4 != 0) continue;
      options.*flag.field = std::clamp(random() >> (random() % 64), flag.min, flag.max);
    }
    for (const flags::Switch& flag : flags::kSwitches) options.*flag.field = random() % 2 == 0;
    ASSERT_EQ(Options::Parse(options.ToFlags()).value(), options);

    const Result<Options> result = ResolveFor(kHost, options, kWide);
    if (!result.ok()) continue;
    ++resolved;
    const Options& once = result.value();
    ASSERT_EQ(ResolveFor({kGB, 64}, Options::Parse(once.ToFlags()).value(), kWide).value(), once);
    ASSERT_EQ(once.initial_heap_bytes % once.region_bytes, 0);
  }
  EXPECT_GT(resolved, 400);
}

TEST(Options, AreAllDocumented) {
  std::stringstream page;
  page << std::ifstream("docs/options.md").rdbuf();
  for (const flags::Number& flag : flags::kNumbers) {
    const std::string range = flag.max == flags::kAny ? "any"
                                                      : flags::ValueText(flag, flag.min) + " to " +
                                                            flags::ValueText(flag, flag.max);
    EXPECT_THAT(page.str(), HasSubstr("`" + std::string(flag.name) + "` | " + range + " |"));
  }
  for (const flags::Switch& flag : flags::kSwitches) {
    EXPECT_THAT(page.str(), HasSubstr("`" + std::string(flag.name) + "` | switch | " +
                                      (Options().*flag.field ? "on" : "off")));
  }
}

TEST(ParseSize, ReadsSuffixesInEitherCase) {
  EXPECT_EQ(ParseSize("12").value(), 12);
  EXPECT_EQ(ParseSize("3K").value(), 3 * kKB);
  EXPECT_EQ(ParseSize("2t").value(), 2048 * kGB);
  for (const char* bad : {"", "k", "1kb", " 1", "+1", "18446744073709551616"}) {
    EXPECT_FALSE(ParseSize(bad).ok()) << bad;
  }
}

Host LimitsOf(const std::string& name,
              std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::string root = testing::TempDir() + name;
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << "\n";
  }
  return Host::CgroupLimits(root);
}

TEST(Host, TakesTheTightestAncestorUnderCgroupV2) {
  const Host host =
      LimitsOf("v2", {{"/proc/self/cgroup", "0::/a/b:c"},
                      {"/proc/self/mountinfo", "1 2 0:3 / /cg rw shared:4 - cgroup2 cgroup2 rw"},
                      {"/cg/a/memory.max", "1048576"},
                      {"/cg/a/cpu.max", "max 100000"},
                      {"/cg/a/b:c/memory.max", "max"},
                      {"/cg/a/b:c/cpu.max", "250000 100000"}});
  EXPECT_EQ(host.memory_bytes, kMB);
  EXPECT_EQ(host.cpus, 3);
}

TEST(Host, ReadsAContainersPartOfCgroupV1) {
  const Host host = LimitsOf("v1", {{"/proc/self/cgroup", "4:memory:/box/job\n1:cpu,cpuacct:/box"},
                                    {"/proc/self/mountinfo",
                                     "1 2 0:3 /box /m rw - cgroup cgroup rw,memory\n"
                                     "1 2 0:4 /box /c rw - cgroup cgroup rw,cpu,cpuacct"},
                                    {"/m/memory.limit_in_bytes", "9223372036854771712"},
                                    {"/m/job/memory.limit_in_bytes", "1073741824"},
                                    {"/c/cpu.cfs_quota_us", "50000"},
                                    {"/c/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(host.memory_bytes, kGB);
  EXPECT_EQ(host.cpus, 1);
  EXPECT_EQ(LimitsOf("none", {}).cpus, Host().cpus);
}

TEST(Host, CountsOnlyTheCpusAllowed) {
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(Options().Resolve(kNarrow).value().parallel_threads, 1);
}

}  // namespace
}  // namespace tenure
