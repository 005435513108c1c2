#include "tools/report/statistics.h"

#include <algorithm>
#include <numeric>

namespace tenure::report {
namespace {

constexpr double kDefaultGoalMs = 200;

Distribution Distribute(std::vector<double> ms) {
  if (ms.empty()) return {};
  std::ranges::sort(ms);
  const auto at = [&](size_t percent) { return ms[(ms.size() * percent + 99) / 100 - 1]; };
  return {ms.size(), std::accumulate(ms.begin(), ms.end(), 0.0), at(50), at(90), at(99), ms.back()};
}

void MeasurePauses(const Run& run, Statistics& statistics) {
  std::vector<double> all;
  all.reserve(run.pauses.size());
  std::array<std::vector<double>, kKinds.size()> by_kind;
  for (const Pause& pause : run.pauses) {
    all.push_back(pause.ms);
    by_kind[pause.kind_index].push_back(pause.ms);
    if (pause.ms > statistics.goal_ms) ++statistics.over_goal;
    if (pause.kind().family == Family::kFull) ++statistics.full_collections;
  }
  statistics.longest = std::ranges::max_element(all) - all.begin();
  statistics.all = Distribute(std::move(all));
  for (size_t i = 0; i < kKinds.size(); ++i) {
    statistics.by_kind[i] = Distribute(std::move(by_kind[i]));
  }
}

double Allocated(const Run& run) {
  double used = run.has_opening ? 0 : run.heap.front().used;
  if (run.reclaimed) return std::max(*run.reclaimed + run.heap.back().used - used, 0.0);
  double allocated = 0;
  for (const HeapSample& sample : run.heap) {
    allocated += std::max(sample.used - used, 0.0);
    used = sample.used;
  }
  return allocated;
}

void MeasureRates(const Run& run, Statistics& statistics) {
  if (!run.timed || run.end <= run.begin) return;
  if (!run.pauses.empty()) {
    statistics.throughput = std::max(1 - statistics.all.total / 1000 / (run.end - run.begin), 0.0);
  }
  // Nothing is known of what was allocated after the last collection.
  const double seconds = run.heap.empty() ? 0 : run.heap.back().time - run.begin;
  if (seconds <= 0) return;
  statistics.allocation_rate = Allocated(run) / seconds;
  if (run.promoted) statistics.promotion_rate = *run.promoted / seconds;
  // What a concurrent collector frees hides what is allocated meanwhile.
  statistics.allocation_is_lower_bound =
      !run.reclaimed && (run.collector == Collector::kZ || run.collector == Collector::kShenandoah);
}

}  // namespace

Statistics Measure(const Run& run, std::optional<double> goal_ms) {
  Statistics statistics = {.goal_ms = run.goal_ms.value_or(goal_ms.value_or(kDefaultGoalMs)),
                           .heap_limit = run.max_heap.value_or(0)};
  if (goal_ms) statistics.goal_source = GoalSource::kOption;
  if (run.goal_ms) statistics.goal_source = GoalSource::kLog;
  for (const Span& stall : run.stalls) statistics.stalled_ms += (stall.end - stall.start) * 1000;
  for (const HeapSample& sample : run.heap) {
    statistics.heap_limit =
        std::max<double>({statistics.heap_limit, sample.used, sample.committed});
  }
  MeasurePauses(run, statistics);
  MeasureRates(run, statistics);
  return statistics;
}

}  // namespace tenure::report
