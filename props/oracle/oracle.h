// The oracle runs a scenario on a collector and on the model side by side. docs/checking.md says
// what it demands.

#ifndef TENURE_PROPS_ORACLE_ORACLE_H_
#define TENURE_PROPS_ORACLE_ORACLE_H_

#include <functional>

#include "props/oracle/frame.h"
#include "props/oracle/spectator.h"
#include "props/oracle/verdict.h"
#include "props/scenario/scenario.h"
#include "props/subject/subject.h"

namespace tenure::props {

struct RunConfig {
  // Whether to ask the collector's own verifier.
  bool verify = true;
  Pulse* pulse = nullptr;
  // Called at once, perhaps inside a pause. A damaged heap may not survive going on, so a process
  // that exists for this run ends here.
  std::function<void(const Verdict&)> on_violation;
  Spectator* spectator = nullptr;
  // Called after each line and pause, once the tally has so many operations, and at a violation.
  // Not for a heap whose threads the system schedules.
  std::function<void(const Frame&)> on_frame = {};
  uint64_t frames_from = 0;
};

// An opaque heap that is given this many times its size in one `churn` must show that it collects.
inline constexpr uint64_t kHeapsOfGarbage = 8;
Scenario ReclamationTrial(const Opaque& opaque);

// Whether the run would have threads that the system schedules.
bool RunsFreely(const Scenario& scenario, const Target& target);

// In this process, which a broken collector may take with it; see props/check/isolation.h.
// Adds what it did to `tally`.
Verdict RunScenario(const Scenario& scenario, const Target& target, RunConfig config, Tally& tally);

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_ORACLE_H_
