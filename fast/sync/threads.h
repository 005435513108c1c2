// Locks, waits and threads: the standard library's, or the active Scheduler's.

#ifndef TENURE_FAST_SYNC_THREADS_H_
#define TENURE_FAST_SYNC_THREADS_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/result.h"

namespace tenure::fast::inline TENURE_BUILD {

class Mutex {
 public:
  // Named as std::unique_lock needs them.
  void lock();    // NOLINT(readability-identifier-naming)
  void unlock();  // NOLINT(readability-identifier-naming)

 private:
  friend class Condition;

  void UnlockWithoutSwitching(Scheduler& scheduler);

  std::mutex mutex_;
  bool held_under_scheduler_ = false;
};

using Lock = std::unique_lock<Mutex>;

class Condition {
 public:
  template <class Predicate>
  void Wait(Lock& lock, Predicate done) {
    while (!done()) WaitOnce(*lock.mutex());
  }
  void NotifyAll();

 private:
  void WaitOnce(Mutex& mutex);

  std::condition_variable condition_;
};

// Spins for some microseconds, about what sleeping and waking would cost, or until `done`.
// Only a hint: the caller goes on to wait properly.
template <class Predicate>
void SpinBriefly(Predicate done) {
  constexpr int kSpins = 2000;
  if (ActiveScheduler() != nullptr) return;
  for (int i = 0; i < kSpins && !done(); ++i) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
}

// For another thread that is within a few instructions, or one copy, of making it so.
template <class Predicate>
void SpinUntil(Predicate done) {
  for (SpinBriefly(done); !done();) {
    if (ActiveScheduler() == nullptr) std::this_thread::yield();
  }
}

// Tells apart the threads that are alive. Those of a Scheduler share one of the system's.
const void* ThisThread();

// Joins when destroyed.
class Thread {
 public:
  Thread() = default;
  ~Thread() { Join(); }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  void Join();

 private:
  friend class ThreadStarter;

  std::thread thread_;
  std::optional<Scheduler::ThreadId> scheduled_;
};

// Starts one heap's threads.
class ThreadStarter {
 public:
  // Starts fail from the Nth on; 0 for never.
  explicit ThreadStarter(uint64_t failure_from = 0) : failure_from_(failure_from) {}

  // `name` shows in debuggers and profilers, and has at most 15 characters.
  std::optional<Error> Start(Thread& thread, const char* name, std::function<void()> body);

 private:
  const uint64_t failure_from_;
  Atomic<uint64_t> starts_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_SYNC_THREADS_H_
