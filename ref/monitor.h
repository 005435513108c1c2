#ifndef TENURE_REF_MONITOR_H_
#define TENURE_REF_MONITOR_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include "tenure/spec/events.h"

namespace tenure::ref {

// Counters, thresholds and listeners. Every pause is a full collection, and every object is old.
// Any thread may call anything.
class Monitor {
 public:
  Stats stats() const;
  void AddListener(Listener listener);
  void SetThreshold(Pool pool, uint64_t bytes);

  void SetUsage(uint64_t used, uint64_t committed);
  Usage usage() const;
  void Count(Event event, uint64_t times = 1);
  // Gives the new total.
  uint64_t AddExternalBytes(uint64_t bytes);
  void RemoveExternalBytes(uint64_t bytes);
  // Fills in the id and the thresholds, and keeps the notification for Deliver.
  void RecordPause(Notification pause);

  bool HasUndelivered() const;
  // Returns once every notification recorded so far has been delivered.
  void Deliver();

 private:
  // Outside the lock, since each allocation writes them.
  std::atomic<uint64_t> used_ = 0;
  std::atomic<uint64_t> committed_ = 0;

  std::mutex delivery_mutex_;  // Held while listeners run, and taken before mutex_.
  mutable std::mutex mutex_;
  Stats stats_;
  EnumArray<Pool, uint64_t> thresholds_;
  EnumArray<Pool, bool> above_threshold_;
  std::deque<Listener> listeners_;  // Each stays where it is, and is called without the lock.
  std::deque<Notification> undelivered_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_MONITOR_H_
