#ifndef TENURE_FAST_PLAN_PAUSE_H_
#define TENURE_FAST_PLAN_PAUSE_H_

#include <cstdint>
#include <string_view>

#include "tenure/fast/plan/plan.h"

namespace tenure::fast::inline TENURE_BUILD {

// What every pause does around its own work: verifying, timing, planning and reporting.
class Pause {
 public:
  Pause(Plan& plan, uint64_t id, Cause cause);

  // Runs one step of the pause and gives its time. `name` is HotSpot's, for the log.
  template <class Body>
  Duration Phase(std::string_view name, Body body) {
    const size_t index = record_.phases.size();
    record_.phases.push_back({.name = name, .nested = depth_++ != 0});
    const Duration start = parts_.space.clock().Now();
    body();
    --depth_;
    return record_.phases[index].time = parts_.space.clock().Now() - start;
  }

  PauseRecord& record() { return record_; }
  void End(PauseKind kind);

 private:
  void Verify(std::string_view when);

  Plan& plan_;
  Parts& parts_;
  PauseRecord record_;
  int depth_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_PAUSE_H_
