// The lines of HotSpot's unified format, and what every collector's log says in them.

#ifndef TENURE_FAST_MONITOR_UNIFIED_LOG_H_
#define TENURE_FAST_MONITOR_UNIFIED_LOG_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "tenure/fast/monitor/log.h"
#include "tenure/fast/monitor/log_sink.h"

namespace tenure::fast::logging {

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

inline constexpr Topic kGc = {.tags = "gc", .from_level = LogLevel::kPauses};
inline constexpr Topic kInit = {.tags = "gc,init"};
inline constexpr Topic kStart = {.tags = "gc,start"};
inline constexpr Topic kTask = {.tags = "gc,task"};
inline constexpr Topic kHeap = {.tags = "gc,heap"};
inline constexpr Topic kRegion = {.tags = "gc,region"};
inline constexpr Topic kCpu = {.tags = "gc,cpu"};
inline constexpr Topic kMarking = {.tags = "gc,marking"};
inline constexpr Topic kPhaseStart = {.tags = "gc,phases,start"};
inline constexpr Topic kPhase = {.tags = "gc,phases", .with_phases = true};
inline constexpr Topic kSubphase = {
    .tags = "gc,phases", .level = "debug", .from_level = std::nullopt, .with_phases = true};

inline double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }
inline double Millis(Duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}
const char* TitleOf(ConcurrentPhase phase);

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

class UnifiedLog : public Log {
 public:
  UnifiedLog(Options options, std::vector<Output> outputs)
      : options_(std::move(options)), outputs_(std::move(outputs)) {}

  void WriteOpening(SlotFormat format, CollectorChoice collector);
  void Write(const Record& record) override;

 protected:
  virtual void Describe(const PauseRecord& pause) = 0;
  virtual void Describe(const ConcurrentRecord& record) = 0;

  // Of a collector that is not G1. Gives its title.
  std::string BeginPlainPause(const PauseRecord& pause);
  void DescribeFullPhases(const PauseRecord& pause);
  void Conclude(const std::string& title, const PauseRecord& pause);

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

  const Options options_;
  Duration time_ = {};

 private:
  void Flush();

  std::vector<Output> outputs_;
  std::string prefix_;
};

std::unique_ptr<UnifiedLog> NewG1Log(const Options& options, std::vector<Output> outputs);
std::unique_ptr<UnifiedLog> NewParallelLog(const Options& options, std::vector<Output> outputs,
                                           bool serial);
std::unique_ptr<UnifiedLog> NewZLog(const Options& options, std::vector<Output> outputs);

// As collectors other than G1 name a cause.
std::string TitleOf(Cause cause, const char* for_allocation);

}  // namespace tenure::fast::logging

#endif  // TENURE_FAST_MONITOR_UNIFIED_LOG_H_
