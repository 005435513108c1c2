#include "tenure/fast/monitor/log.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "tenure/fast/monitor/log_sink.h"

namespace tenure::fast {
namespace {

// What a line is about: its decorations, and the selectors that show it.
struct Topic {
  bool ShownBy(const LogOutput& output) const {
    return (from_level && output.level >= *from_level) || (with_phases && output.phases);
  }

  const char* tags;
  const char* level = "info";
  std::optional<LogLevel> from_level = LogLevel::kDetails;
  bool with_phases = false;
};

constexpr Topic kGc = {.tags = "gc", .from_level = LogLevel::kPauses};
constexpr Topic kInit = {.tags = "gc,init"};
constexpr Topic kStart = {.tags = "gc,start"};
constexpr Topic kTask = {.tags = "gc,task"};
constexpr Topic kHeap = {.tags = "gc,heap"};
constexpr Topic kRegion = {.tags = "gc,region"};
constexpr Topic kCpu = {.tags = "gc,cpu"};
constexpr Topic kMarking = {.tags = "gc,marking"};
constexpr Topic kPhaseStart = {.tags = "gc,phases,start"};
constexpr Topic kPhase = {.tags = "gc,phases", .with_phases = true};
constexpr Topic kSubphase = {
    .tags = "gc,phases", .level = "debug", .from_level = std::nullopt, .with_phases = true};

constexpr std::array kConcurrentPhaseNames = {
    "Concurrent Mark Cycle",
    "Concurrent Scan Root Regions",
    "Concurrent Mark",
    "Concurrent Rebuild Remembered Sets and Scrub Regions",
    "Concurrent Cleanup for Next Mark",
    "Concurrent Process Non-Strong References",
    "Concurrent Select Relocation Set",
    "Concurrent Relocate",
    "Concurrent Scrub Regions"};

double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }
double Millis(Duration time) { return std::chrono::duration<double, std::milli>(time).count(); }
const char* Enabled(bool on) { return on ? "Enabled" : "Disabled"; }

class Output {
 public:
  Output(LogOutput selection, std::unique_ptr<LogSink> sink)
      : selection_(std::move(selection)), sink_(std::move(sink)) {}

  void Add(const Topic& topic, Duration time, const std::string& text) {
    if (!topic.ShownBy(selection_)) return;
    // Each column is as wide as the widest entry so far.
    level_width_ = std::max<int>(level_width_, std::string_view(topic.level).size());
    tags_width_ = std::max<int>(tags_width_, std::string_view(topic.tags).size());
    absl::StrAppendFormat(&pending_, "[%.3fs][%-*s][%-*s] %s\n", Seconds(time), level_width_,
                          topic.level, tags_width_, topic.tags, text);
  }

  void Flush() { sink_->Write(std::exchange(pending_, {})); }

 private:
  LogOutput selection_;
  std::unique_ptr<LogSink> sink_;
  std::string pending_;
  int level_width_ = 0;
  int tags_width_ = 0;
};

class UnifiedLog final : public Log {
 public:
  UnifiedLog(Options options, CollectorChoice collector, std::vector<Output> outputs)
      : options_(std::move(options)), collector_(collector), outputs_(std::move(outputs)) {}

  void WriteOpening(SlotFormat format) {
    static constexpr std::array kNames = {"G1", "G1", "Parallel", "Serial",
                                          "The Z Garbage Collector"};
    Line(kGc, "Using %s", kNames.at(static_cast<size_t>(collector_)));
    Line(kInit, "CardTable entry size: %d", kCardBytes);
    Line(kInit, "Large Page Support: %s",
         options_.huge_pages ? "Enabled (Transparent)" : "Disabled");
    Line(kInit, "Compressed Oops: %s", Enabled(!format.wide()));
    Line(kInit, "Heap Region Size: %s", Size(options_.region_bytes));
    Line(kInit, "Heap Min Capacity: %s", Size(options_.min_heap_bytes));
    Line(kInit, "Heap Initial Capacity: %s", Size(options_.initial_heap_bytes));
    Line(kInit, "Heap Max Capacity: %s", Size(options_.max_heap_bytes));
    Line(kInit, "Pre-touch: %s", Enabled(options_.pre_touch));
    Line(kInit, "Parallel Workers: %d", options_.parallel_threads);
    if (is_g1() || is_z()) Line(kInit, "Concurrent Workers: %d", options_.concurrent_threads);
    Flush();
  }

  void Write(const Record& record) override {
    if (outputs_.empty()) return;
    std::visit([this](const auto& alternative) { Describe(alternative); }, record);
    Flush();
  }

 private:
  bool is_g1() const { return collector_ == CollectorChoice::kG1; }
  bool is_serial() const { return collector_ == CollectorChoice::kSerial; }

  bool is_z() const { return collector_ == CollectorChoice::kZ; }

  void Describe(const PauseRecord& pause) {
    if (is_g1()) return DescribeG1(pause);
    if (!is_z() || pause.summary.kind == PauseKind::kFull) return DescribeParallel(pause);
    const Notification& summary = pause.summary;
    At(summary.id, summary.start + summary.duration);
    if (summary.kind == PauseKind::kMarkStart) {
      cycle_title_ = summary.cause == Cause::kRequested ? "Garbage Collection (System.gc())"
                                                        : "Garbage Collection (Allocation Rate)";
      used_before_cycle_ = summary.before.used();
      Line(kStart, "%s", cycle_title_);
    }
    TimedLine(kPhase, "Pause " + std::string(NameOf(summary.kind)), summary.duration);
  }

  // As ZGC's log was while it had one generation.
  void DescribeZ(const ConcurrentRecord& record, const char* name) {
    if (record.edge == ConcurrentRecord::Edge::kBegin) return;
    if (record.phase != ConcurrentPhase::kCycle) return TimedLine(kPhase, name, record.duration);
    if (record.edge == ConcurrentRecord::Edge::kAbort) return Line(kGc, "%s Aborted", cycle_title_);
    const auto share = [&](uint64_t bytes) {
      return absl::StrFormat("%s(%d%%)", Size(bytes), 100 * bytes / options_.max_heap_bytes);
    };
    Line(kGc, "%s %s->%s", cycle_title_, share(used_before_cycle_), share(record.used_bytes));
  }

  void DescribeParallel(const PauseRecord& pause) {
    const Notification& summary = pause.summary;
    const bool full = summary.kind == PauseKind::kFull;
    const std::string title =
        absl::StrFormat("Pause %s (%s)", full ? "Full" : "Young",
                        summary.cause == Cause::kRequested ? "System.gc()" : "Allocation Failure");
    At(summary.id, summary.start);
    Line(kStart, "%s", title);
    if (full) DescribeFullPhases(pause);
    At(summary.id, summary.start + summary.duration);
    if (!full) {
      for (const PhaseTime& phase : pause.phases) TimedLine(kSubphase, phase.name, phase.time);
    }
    if (!is_z()) DescribeGenerations(pause);
    Conclude(title, pause);
  }

  // The generations have no bounds of their own, so young's capacity is the size planned for it.
  void DescribeGenerations(const PauseRecord& pause) {
    const Notification& summary = pause.summary;
    const auto change = [&](std::initializer_list<Pool> pools, uint64_t regions_before,
                            uint64_t regions_after) {
      const auto state = [&](const Usage& usage, uint64_t regions) {
        uint64_t used = 0;
        for (const Pool pool : pools) used += usage.pools[pool];
        return absl::StrFormat("%dK(%dK)", used / kKB, regions * options_.region_bytes / kKB);
      };
      return state(summary.before, regions_before) + "->" + state(summary.after, regions_after);
    };
    const RegionCounts& before = pause.regions_before;
    const uint64_t young_before = before.eden + before.survivor;
    const uint64_t young_after = pause.eden_target_regions + pause.regions_after.survivor;
    const auto rest = [&](const Usage& usage, uint64_t young) {
      return std::max(usage.committed / options_.region_bytes, young) - young;
    };
    Line(kHeap, "%s: %s Eden: %s From: %s", is_serial() ? "DefNew" : "PSYoungGen",
         change({Pool::kEden, Pool::kSurvivor}, young_before, young_after),
         change({Pool::kEden}, before.eden, pause.eden_target_regions),
         change({Pool::kSurvivor}, before.survivor, pause.regions_after.survivor));
    Line(
        kHeap, "%s: %s", is_serial() ? "Tenured" : "ParOldGen",
        change({Pool::kOld}, rest(summary.before, young_before), rest(summary.after, young_after)));
  }

  void DescribeG1(const PauseRecord& pause) {
    const Notification& summary = pause.summary;
    const CollectorKind collector = CollectorOf(summary.kind);
    std::string title = "Pause " + std::string(NameOf(summary.kind));
    if (collector != CollectorKind::kConcurrent) {
      title += " (" + std::string(NameOf(summary.cause)) + ")";
    }

    At(summary.id, summary.start);
    if (summary.kind == PauseKind::kRemark) EndMarkFromRoots();
    Line(kStart, "%s", title);
    if (collector == CollectorKind::kYoung) DescribeEvacuation(pause);
    if (collector == CollectorKind::kFull) DescribeCompaction(pause);
    At(summary.id, summary.start + summary.duration);
    if (collector == CollectorKind::kConcurrent) {
      for (const PhaseTime& phase : pause.phases) TimedLine(kSubphase, phase.name, phase.time);
    } else {
      DescribeRegions(pause);
    }
    Conclude(title, pause);
  }

  void Conclude(const std::string& title, const PauseRecord& pause) {
    const Notification& summary = pause.summary;
    Line(kGc, "%s %s->%s(%s) %.3fms", title, Size(summary.before.used()),
         Size(summary.after.used()), Size(summary.after.committed), Millis(summary.duration));
    Line(kCpu, "User=%.2fs Sys=%.2fs Real=%.2fs", Seconds(pause.cpu.user),
         Seconds(pause.cpu.system), Seconds(summary.duration));
  }

  void DescribeEvacuation(const PauseRecord& pause) {
    Line(kTask, "Using %d workers of %d for evacuation", pause.workers, options_.parallel_threads);
    time_ += pause.summary.duration;
    // JDK 25 appends these to the pause's title, which makes GCViewer and GCToolKit lose the pause.
    if (pause.copy_failed) Line(kGc, "To-space exhausted");
    if (pause.kept_pinned) Line(kRegion, "Pinned regions kept in place");
    Duration other = pause.summary.duration;
    for (const PhaseTime& phase : pause.phases) {
      Line(phase.nested ? kSubphase : kPhase, "%s%s: %.2fms", phase.nested ? "    " : "  ",
           std::string(phase.name), Millis(phase.time));
      if (!phase.nested) other -= phase.time;
    }
    Line(kPhase, "  Other: %.2fms", Millis(std::max(other, Duration::zero())));
  }

  void DescribeCompaction(const PauseRecord& pause) {
    Line(kTask, "Using %d workers of %d for full compaction", pause.workers,
         options_.parallel_threads);
    DescribeFullPhases(pause);
  }

  void DescribeFullPhases(const PauseRecord& pause) {
    for (const PhaseTime& phase : pause.phases) {
      if (!phase.nested) {
        Line(kPhaseStart, "%s", std::string(phase.name));
        time_ += phase.time;
      }
      TimedLine(phase.nested ? kSubphase : kPhase, phase.name, phase.time);
    }
  }

  void DescribeRegions(const PauseRecord& pause) {
    const RegionCounts& before = pause.regions_before;
    const RegionCounts& after = pause.regions_after;
    Line(kHeap, "Eden regions: %d->%d(%d)", before.eden, after.eden, pause.eden_target_regions);
    Line(kHeap, "Survivor regions: %d->%d(%d)", before.survivor, after.survivor,
         pause.survivor_limit_regions);
    Line(kHeap, "Old regions: %d->%d", before.old, after.old);
    Line(kHeap, "Humongous regions: %d->%d", before.humongous, after.humongous);
  }

  void Describe(const ConcurrentRecord& record) {
    using Edge = ConcurrentRecord::Edge;
    const bool whole_cycle = record.phase == ConcurrentPhase::kCycle;
    const Topic& topic = whole_cycle ? kGc : kMarking;
    const char* name = kConcurrentPhaseNames.at(static_cast<size_t>(record.phase));

    At(record.id, record.time);
    if (is_z()) return DescribeZ(record, name);
    if (record.edge == Edge::kBegin) {
      Line(topic, "%s", name);
      if (record.phase == ConcurrentPhase::kMark) BeginMarkFromRoots();
      return;
    }
    EndMarkFromRoots();
    // Readers hold pauses back until the phase around them ends, so an aborted phase ends too.
    if (!whole_cycle) TimedLine(topic, name, record.duration);
    if (record.edge == Edge::kAbort && std::exchange(last_aborted_, record.id) != record.id) {
      Line(kMarking, "Concurrent Mark Abort");
    }
    if (whole_cycle) TimedLine(topic, name, record.duration);
  }

  // The part of marking that comes before Remark.
  void BeginMarkFromRoots() {
    marking_since_ = time_;
    Line(kMarking, "Concurrent Mark From Roots");
    Line(kTask, "Using %1$d workers of %1$d for marking", options_.concurrent_threads);
  }
  void EndMarkFromRoots() {
    if (!marking_since_) return;
    TimedLine(kMarking, "Concurrent Mark From Roots", time_ - *marking_since_);
    marking_since_.reset();
  }

  // Whole megabytes would show a tiny heap as always empty.
  std::string Size(uint64_t bytes) const {
    return options_.region_bytes < kMB ? absl::StrFormat("%dK", bytes / kKB)
                                       : absl::StrFormat("%dM", bytes / kMB);
  }

  // Sets the collection and the time of the lines that follow.
  void At(uint64_t id, Duration time) {
    prefix_ = absl::StrFormat("GC(%d) ", id);
    time_ = time;
  }

  template <class... Args>
  void Line(const Topic& topic, const absl::FormatSpec<Args...>& format, const Args&... args) {
    const std::string text = prefix_ + absl::StrFormat(format, args...);
    for (Output& output : outputs_) output.Add(topic, time_, text);
  }
  void TimedLine(const Topic& topic, std::string_view name, Duration duration) {
    Line(topic, "%s %.3fms", std::string(name), Millis(duration));
  }

  void Flush() {
    for (Output& output : outputs_) output.Flush();
  }

  const Options options_;
  const CollectorChoice collector_;
  std::vector<Output> outputs_;
  std::string prefix_;
  Duration time_ = {};
  std::optional<Duration> marking_since_;
  std::optional<uint64_t> last_aborted_;
  const char* cycle_title_ = "";
  uint64_t used_before_cycle_ = 0;
};

}  // namespace

Result<std::unique_ptr<Log>> Log::Open(const Options& options, SlotFormat format,
                                       CollectorChoice collector) {
  // Flags that name the same destination add up.
  std::map<std::string, LogOutput> selections;
  for (const LogOutput& log : options.logs) {
    if (log.level == LogLevel::kOff && !log.phases) continue;
    LogOutput& selection = selections[log.file];
    selection.level = std::max(selection.level, log.level);
    selection.phases |= log.phases;
  }
  std::vector<Output> outputs;
  for (const auto& [file, selection] : selections) {
    Result<std::unique_ptr<LogSink>> sink = LogSink::Open(file);
    if (!sink.ok()) return sink.error();
    outputs.emplace_back(selection, std::move(sink).value());
  }
  auto log = std::make_unique<UnifiedLog>(options, collector, std::move(outputs));
  if (!selections.empty()) log->WriteOpening(format);
  return std::unique_ptr<Log>(std::move(log));
}

}  // namespace tenure::fast
