#include "tenure/ref/monitor.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tenure/ref/require.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {

Stats Monitor::stats() const {
  const std::lock_guard lock(mutex_);
  Stats stats = stats_;
  stats.usage = usage();
  return stats;
}

void Monitor::AddListener(Listener listener) {
  const std::lock_guard lock(mutex_);
  if (listener) listeners_.push_back(std::move(listener));
}

void Monitor::SetThreshold(Pool pool, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  thresholds_[pool] = bytes;
  above_threshold_[pool] = false;
}

void Monitor::SetUsage(uint64_t used, uint64_t committed) {
  used_.store(used, std::memory_order_relaxed);
  committed_.store(committed, std::memory_order_relaxed);
}

Usage Monitor::usage() const {
  Usage usage;
  usage.pools[Pool::kOld] = used_.load(std::memory_order_relaxed);
  // The two may have been read on either side of an update.
  usage.committed = std::max(usage.used(), committed_.load(std::memory_order_relaxed));
  return usage;
}

void Monitor::Count(Event event, uint64_t times) {
  const std::lock_guard lock(mutex_);
  stats_.events[event] += times;
}

uint64_t Monitor::AddExternalBytes(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  return stats_.external_bytes += std::min(bytes, ~stats_.external_bytes);
}

void Monitor::RemoveExternalBytes(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Require(bytes <= stats_.external_bytes, misuse::kExternalBytes);
  stats_.external_bytes -= bytes;
}

void Monitor::RecordPause(Notification pause) {
  const std::lock_guard lock(mutex_);
  CollectorStats& collector = stats_.collectors[CollectorOf(pause.kind)];
  pause.id = collector.count++;
  collector.time += pause.duration;
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) {
    const bool above = thresholds_[pool] != 0 && pause.after.pools[pool] >= thresholds_[pool];
    const bool was_above = std::exchange(above_threshold_[pool], above);
    pause.threshold_crossed[pool] = above && !was_above;
    if (pause.threshold_crossed[pool]) ++stats_.threshold_crossings[pool];
  }
  if (!listeners_.empty()) undelivered_.push_back(pause);
}

bool Monitor::HasUndelivered() const {
  const std::lock_guard lock(mutex_);
  return !undelivered_.empty();
}

void Monitor::Deliver() {
  const std::lock_guard delivering(delivery_mutex_);
  std::unique_lock lock(mutex_);
  const std::deque<Notification> pauses = std::exchange(undelivered_, {});
  std::vector<const Listener*> listeners;
  listeners.reserve(listeners_.size());
  for (const Listener& listener : listeners_) listeners.push_back(&listener);
  lock.unlock();
  for (const Notification& pause : pauses) {
    for (const Listener* listener : listeners) (*listener)(pause);
  }
}

}  // namespace tenure::ref
