// The figures of a run.

#ifndef TENURE_TOOLS_REPORT_STATISTICS_H_
#define TENURE_TOOLS_REPORT_STATISTICS_H_

#include <array>
#include <optional>

#include "tools/report/run.h"

namespace tenure::report {

// In milliseconds. Percentiles are by nearest rank, so each is a pause that happened.
struct Distribution {
  size_t count = 0;
  double total = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};

enum class GoalSource : uint8_t { kLog, kOption, kDefault };

struct Statistics {
  Distribution all;
  std::array<Distribution, kKinds.size()> by_kind;
  size_t longest = 0;  // An index of Run::pauses, if there are any.
  size_t full_collections = 0;
  double goal_ms = 0;
  GoalSource goal_source = GoalSource::kDefault;
  size_t over_goal = 0;
  double stalled_ms = 0;
  double heap_limit = 0;  // The maximum, or else the most that the log shows.

  // These need times. Rates are in megabytes a second.
  std::optional<double> throughput;
  std::optional<double> allocation_rate;
  std::optional<double> promotion_rate;
  bool allocation_is_lower_bound = false;
};

// `goal_ms` serves if the log states no goal.
Statistics Measure(const Run& run, std::optional<double> goal_ms);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_STATISTICS_H_
