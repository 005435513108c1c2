#include "tenure/fast/threads/work_pool.h"

#include <algorithm>

namespace tenure::fast::inline TENURE_BUILD {

void WorkPool::Join() {
  const Lock lock(mutex_);
  ++busy_;
}

void WorkPool::Quit() {
  const Lock lock(mutex_);
  if (--busy_ == 0) Announce();
}

void WorkPool::Announce() {
  if (!hungry_.Load(kRelaxed)) return;
  hungry_.Store(false, kRelaxed);
  changed_.NotifyAll();
}

uint64_t WorkPool::Give(std::vector<Offset>& stack, uint64_t count) {
  const Lock lock(mutex_);
  const auto given = static_cast<int64_t>(std::min(count, capacity_ - entries_.size()));
  entries_.insert(entries_.end(), stack.begin(), stack.begin() + given);
  stack.erase(stack.begin(), stack.begin() + given);
  Announce();
  return count - given;
}

void WorkPool::Give(Slice slice) {
  const Lock lock(mutex_);
  slices_.push_back(slice);
  Announce();
}

bool WorkPool::Take(std::vector<Offset>& stack, uint64_t limit, std::optional<Slice>& slice) {
  Lock lock(mutex_);
  --busy_;
  const auto fed = [&] { return !hungry_.Load(kRelaxed); };
  while (empty()) {
    if (busy_ == 0) {
      Announce();
      return false;
    }
    hungry_.Store(true, kRelaxed);
    lock.unlock();
    SpinBriefly(fed);
    lock.lock();
    changed_.Wait(lock, [&] { return fed() || !empty() || busy_ == 0; });
  }
  ++busy_;
  if (entries_.empty()) {
    slice = slices_.back();
    slices_.pop_back();
    return true;
  }
  const auto taken = static_cast<int64_t>(std::min<uint64_t>(limit, entries_.size()));
  stack.assign(entries_.end() - taken, entries_.end());
  entries_.resize(entries_.size() - taken);
  return true;
}

void WorkPool::Clear() {
  entries_ = std::vector<Offset>();
  slices_ = std::vector<Slice>();
}

}  // namespace tenure::fast::inline TENURE_BUILD
