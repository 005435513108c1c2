#include "tools/report/summary.h"

#include "tools/report/units.h"

namespace tenure::report {
namespace {

constexpr const char* kUnknown = "-";

std::string CollectorOf(const Run& run) {
  static constexpr std::array kNames = {"unknown", "G1", "Parallel", "Serial", "Z", "Shenandoah"};
  const std::string name = kNames.at(static_cast<size_t>(run.collector));
  if (!run.jdk.empty()) return name + ", JDK " + run.jdk;
  return run.hotspot ? name + ", JDK" : name;
}

std::string Rate(std::optional<double> rate) {
  return rate ? absl::StrFormat("%.*f MB/s", *rate < 10 ? 2 : 0, *rate) : kUnknown;
}

std::vector<Figure> FiguresOf(const Run& run, const Statistics& statistics) {
  static constexpr std::array kGoalSources = {"log", "--goal", "default"};
  const auto of_pauses = [&](const std::string& value) {
    return run.pauses.empty() ? kUnknown : value;
  };
  return {
      {"Elapsed", run.timed ? absl::StrFormat("%.3f s", run.end - run.begin) : kUnknown},
      {"Throughput",
       statistics.throughput ? absl::StrFormat("%.2f%%", 100 * *statistics.throughput) : kUnknown},
      {"Pauses", of_pauses(std::to_string(statistics.all.count))},
      {"Total pause", of_pauses(Millis(statistics.all.total))},
      {"Longest pause", of_pauses(Millis(statistics.all.max))},
      {"Goal", absl::StrFormat("%g ms (%s)", statistics.goal_ms,
                               kGoalSources.at(static_cast<size_t>(statistics.goal_source)))},
      {"Over the goal", of_pauses(std::to_string(statistics.over_goal))},
      {"Full collections", std::to_string(statistics.full_collections)},
      {"Concurrent cycles",
       run.collector == Collector::kShenandoah ? kUnknown : std::to_string(run.cycles.size())},
      {"Allocation",
       (statistics.allocation_is_lower_bound ? ">= " : "") + Rate(statistics.allocation_rate)},
      {"Promotion", Rate(statistics.promotion_rate)},
      {"Heap limit", run.max_heap ? Megabytes(*run.max_heap) : kUnknown},
  };
}

std::vector<std::string> NotesOn(const Run& run) {
  std::vector<std::string> notes;
  if (!run.timed) {
    notes.emplace_back("The log has no times. Throughput and rates need the uptime decorator.");
  }
  if (!run.has_opening) notes.emplace_back("The log starts in the middle of a run.");
  if (run.collector == Collector::kZ && !run.cycles.empty() && run.concurrent_phases.empty()) {
    notes.emplace_back("The pauses of Z's cycles are not in this log. They need -Xlog:gc*.");
  } else if (run.has_opening && !run.max_heap) {
    notes.emplace_back("Phases and promotion need -Xlog:gc*.");
  }
  if (run.unfinished) {
    notes.push_back(absl::StrFormat("The log ends during a pause of GC(%d), which is not counted.",
                                    *run.unfinished));
  }
  return notes;
}

}  // namespace

Summary Summarize(Run run, std::optional<double> goal_ms) {
  Summary summary = {.statistics = Measure(run, goal_ms), .collector = CollectorOf(run)};
  summary.figures = FiguresOf(run, summary.statistics);
  summary.findings = Advise(run, summary.statistics);
  summary.notes = NotesOn(run);
  summary.run = std::move(run);
  return summary;
}

}  // namespace tenure::report
