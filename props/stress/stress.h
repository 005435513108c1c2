// Threads that mutate one shared, self-checking graph while the collector runs freely.

#ifndef TENURE_PROPS_STRESS_STRESS_H_
#define TENURE_PROPS_STRESS_STRESS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "props/stress/round.h"
#include "tenure/spec/events.h"
#include "tenure/spec/result.h"

namespace tenure::props {

inline constexpr uint64_t kMaxStressThreads = 1024;
// So many rounds try each heap configuration with both slot widths and both builds.
inline constexpr uint64_t kRoundsInAPass = 20;

// A series of rounds, each on a new heap.
struct StressPlan {
  CollectorChoice collector = CollectorChoice::kG1;
  uint64_t threads = 8;
  uint64_t seed = 1;
  uint64_t rounds = kRoundsInAPass;
  // If given, rounds go on for this long instead.
  std::optional<Duration> time;
  uint64_t operations = 40'000;  // In a round, shared among the threads.
  // Heap flags that override each round's own.
  std::vector<std::string> flags;
  // Runs only the checked build, under the seeded scheduler, so that each round can be replayed.
  bool scheduled = false;
};

// Stops at the first violation. A run in which no collection ran is one too. The error is for a
// plan that cannot be run. `on_round` is given the totals so far.
Result<StressReport> RunStress(const StressPlan& plan,
                               const std::function<void(const StressReport&)>& on_round = {});

// Some lines: the totals, how often each event was reached, and which never were.
std::string Summary(const StressReport& report);

}  // namespace tenure::props

#endif  // TENURE_PROPS_STRESS_STRESS_H_
