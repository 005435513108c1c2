#ifndef TENURE_PROPS_STRESS_ROUND_H_
#define TENURE_PROPS_STRESS_ROUND_H_

#include <chrono>
#include <cstdint>
#include <optional>

#include "tenure/spec/events.h"
#include "tenure/spec/options.h"
#include "tenure/spec/result.h"

namespace tenure::props {

// One heap's share of a stress run.
struct StressRound {
  Options options;
  bool wide = false;
  uint64_t threads = 0;
  uint64_t seed = 0;
  uint64_t operations = 0;
  std::optional<std::chrono::steady_clock::time_point> deadline;
};

struct StressReport {
  std::optional<Error> violation;
  uint64_t rounds = 0;
  uint64_t operations = 0;
  uint64_t pauses = 0;
  EnumArray<Event, uint64_t> events;
};

// One round on each build of fast/.
namespace production {
Result<StressReport> Stress(const StressRound& round);
}
namespace checked {
Result<StressReport> Stress(const StressRound& round);
}

}  // namespace tenure::props

#endif  // TENURE_PROPS_STRESS_ROUND_H_
