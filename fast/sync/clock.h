#ifndef TENURE_FAST_SYNC_CLOCK_H_
#define TENURE_FAST_SYNC_CLOCK_H_

#include <chrono>
#include <cstdint>

#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/events.h"

namespace tenure::fast::inline TENURE_BUILD {

// A heap's time. The fake clock stands still except when work is charged to it, so that the
// policy makes the same decisions on every run. It is always fake under a Scheduler.
class Clock {
 public:
  explicit Clock(bool fake) : fake_(fake || ActiveScheduler() != nullptr) {}

  // Since the clock was made.
  Duration Now() const {
    if (fake_) return Duration(fake_nanoseconds_.Load(kRelaxed));
    return std::chrono::steady_clock::now() - origin_;
  }

  void Charge(uint64_t nanoseconds) {
    if (fake_) fake_nanoseconds_.FetchAdd(nanoseconds, kRelaxed);
  }

 private:
  const bool fake_;
  const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  Atomic<uint64_t> fake_nanoseconds_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_SYNC_CLOCK_H_
