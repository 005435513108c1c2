#ifndef TENURE_FAST_MONITOR_MONITOR_H_
#define TENURE_FAST_MONITOR_MONITOR_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "tenure/fast/monitor/log.h"
#include "tenure/fast/monitor/records.h"
#include "tenure/fast/sync/threads.h"
#include "tenure/spec/events.h"

namespace tenure::fast::inline TENURE_BUILD {

// Keeps the totals, and holds records until they can be logged and announced outside the pause.
class Monitor {
 public:
  // `log` may be null.
  explicit Monitor(std::unique_ptr<Log> log) : log_(std::move(log)) {}

  void AddListener(Listener listener);
  void SetThreshold(Pool pool, uint64_t bytes);
  // Fills in the parts of `stats` that come from pauses.
  void Report(Stats& stats) const;

  void Post(PauseRecord pause);
  void Post(const ConcurrentRecord& record);

  // Acquire: pairs with the release in Deliver.
  bool HasUndelivered() const { return has_undelivered_.Load(kAcquire); }
  // From outside the heap, so that a slow disk or listener delays nobody else.
  void Deliver();

 private:
  struct Threshold {
    uint64_t bytes = 0;
    bool exceeded = false;
  };

  void Enqueue(Record record);

  const std::unique_ptr<Log> log_;
  Mutex delivery_mutex_;

  mutable Mutex mutex_;
  Stats totals_;
  EnumArray<Pool, Threshold> thresholds_;
  std::deque<Listener> listeners_;
  std::deque<Record> undelivered_;
  Atomic<bool> has_undelivered_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MONITOR_MONITOR_H_
