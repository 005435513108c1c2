#ifndef TENURE_FAST_THREADS_GANG_H_
#define TENURE_FAST_THREADS_GANG_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// Runs a job on the calling thread and on helper threads, which start when first needed. If the
// system refuses one, the job is done by fewer.
class Gang {
 public:
  // Called with a worker number below the count asked for. It claims its work as it goes: worker 0
  // always runs, and must be able to do all of it.
  using Job = std::function<void(uint32_t)>;

  // Unless `wait_for_all`, a helper that wakes after worker 0 has finished is not waited for.
  Gang(ThreadStarter& starter, const char* name, uint32_t size, bool wait_for_all)
      : starter_(starter), name_(name), size_(size), wait_for_all_(wait_for_all) {}
  ~Gang();

  uint32_t size() const { return size_; }
  // How many workers are worth waking for a job that would take one of them this long.
  uint32_t WorkersFor(uint64_t nanoseconds) const;

  void Run(uint32_t workers, const Job& job);
  // Calls body(worker, index) once for each index below `count`, starting them in order.
  void ForEach(uint32_t workers, uint64_t count,
               const std::function<void(uint32_t, uint64_t)>& body);

 private:
  void Help();

  ThreadStarter& starter_;
  const char* const name_;
  const uint32_t size_;
  const bool wait_for_all_;

  Mutex mutex_;
  Condition posted_;
  Condition progressed_;
  const Job* job_ = nullptr;
  uint32_t next_worker_ = 0;
  uint32_t worker_limit_ = 0;
  Atomic<uint32_t> helping_;
  bool quit_ = false;
  std::deque<Thread> helpers_;
};

// Hands out 0, 1, 2 ... below a limit, each once.
class Tickets {
 public:
  void Reset(uint64_t count) {
    count_ = count;
    next_.Store(0, kRelaxed);
  }
  std::optional<uint64_t> Take() {
    const uint64_t ticket = next_.FetchAdd(1, kRelaxed);
    return ticket < count_ ? std::optional(ticket) : std::nullopt;
  }

 private:
  uint64_t count_ = 0;
  Atomic<uint64_t> next_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_THREADS_GANG_H_
