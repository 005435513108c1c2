#ifndef TENURE_REF_TURNS_H_
#define TENURE_REF_TURNS_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace tenure::ref {

// The lock that a thread holds while it is in the heap. Threads get it in the order they asked.
// Its holder may collect at any time, since everyone else is at a safepoint or outside.
class Turns {
 public:
  void Take();
  void Give();

  // Whether the holder should give way: another thread waits, and this turn has been long enough
  // to be worth a context switch.
  bool IsOver() const;

 private:
  std::mutex mutex_;
  std::thread::id holder_;
  std::deque<std::condition_variable*> waiting_;
  std::atomic<bool> contended_ = false;  // A hint, so that a safepoint takes no lock.
  std::chrono::steady_clock::time_point started_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_TURNS_H_
