// What the scheduler shows of a run that is stuck.

#ifndef TENURE_PROPS_SCHEDULER_TRACE_H_
#define TENURE_PROPS_SCHEDULER_TRACE_H_

#include <array>
#include <cstdint>
#include <string>

#include "tenure/fast/sync/scheduler.h"

namespace tenure::props {

// Counts steps, and keeps the last few.
class Trace {
 public:
  struct Step {
    uint32_t thread;
    fast::Scheduler::Access access;
    const void* address;
  };

  void Add(const Step& step) { last_[steps_++ % kKept] = step; }
  uint64_t steps() const { return steps_; }

  // One line a step. Addresses are numbered, so that a replay reads the same.
  std::string Text() const;

 private:
  static constexpr uint64_t kKept = 16;

  std::array<Step, kKept> last_ = {};
  uint64_t steps_ = 0;
};

// The calling thread's functions, one a line and innermost first, less the scheduler's own.
std::string StackText();

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_TRACE_H_
