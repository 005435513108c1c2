#include "tenure/fast/monitor/monitor.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

void Monitor::AddListener(Listener listener) {
  const Lock lock(mutex_);
  listeners_.push_back(std::move(listener));
}

void Monitor::SetThreshold(Pool pool, uint64_t bytes) {
  const Lock lock(mutex_);
  thresholds_[pool] = {.bytes = bytes};
}

void Monitor::Report(Stats& stats) const {
  const Lock lock(mutex_);
  stats.collectors = totals_.collectors;
  stats.threshold_crossings = totals_.threshold_crossings;
}

void Monitor::Post(PauseRecord pause) {
  Notification& summary = pause.summary;
  const Lock lock(mutex_);
  CollectorStats& collector = totals_.collectors[CollectorOf(summary.kind)];
  ++collector.count;
  collector.time += summary.duration;
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) {
    Threshold& threshold = thresholds_[pool];
    const bool exceeded = threshold.bytes != 0 && summary.after.pools[pool] >= threshold.bytes;
    summary.threshold_crossed[pool] = !std::exchange(threshold.exceeded, exceeded) && exceeded;
    if (summary.threshold_crossed[pool]) ++totals_.threshold_crossings[pool];
  }
  if (log_ != nullptr || !listeners_.empty()) Enqueue(std::move(pause));
}

void Monitor::Post(const ConcurrentRecord& record) {
  if (log_ == nullptr) return;
  const Lock lock(mutex_);
  Enqueue(record);
}

void Monitor::Enqueue(Record record) {
  undelivered_.push_back(std::move(record));
  has_undelivered_.Store(true, kRelaxed);
}

// The flag stays up until the last record is out, so that a thread that ran a pause does not go on
// before its listeners have been called, even when another thread calls them.
void Monitor::Deliver() {
  const Lock delivering(delivery_mutex_);
  Lock lock(mutex_);
  while (!undelivered_.empty()) {
    const Record record = std::move(undelivered_.front());
    undelivered_.pop_front();
    std::vector<const Listener*> listeners;
    listeners.reserve(listeners_.size());
    for (const Listener& listener : listeners_) listeners.push_back(&listener);
    lock.unlock();
    if (log_ != nullptr) log_->Write(record);
    if (const auto* pause = std::get_if<PauseRecord>(&record)) {
      for (const Listener* listener : listeners) (*listener)(pause->summary);
    }
    lock.lock();
  }
  // Release: pairs with the acquire in HasUndelivered.
  has_undelivered_.Store(false, kRelease);
}

}  // namespace tenure::fast::inline TENURE_BUILD
