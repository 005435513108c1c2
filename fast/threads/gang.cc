#include "tenure/fast/threads/gang.h"

#include <algorithm>

namespace tenure::fast::inline TENURE_BUILD {

Gang::~Gang() {
  const Lock lock(mutex_);
  quit_ = true;
  posted_.NotifyAll();
}

uint32_t Gang::WorkersFor(uint64_t nanoseconds) const {
  constexpr uint64_t kNanosecondsWorthAWorker = 400'000;
  if (wait_for_all_) return size_;
  return std::clamp<uint64_t>(nanoseconds / kNanosecondsWorthAWorker, 1, size_);
}

void Gang::Run(uint32_t workers, const Job& job) {
  while (helpers_.size() + 1 < workers) {
    if (starter_.Start(helpers_.emplace_back(), name_, [this] { Help(); })) {
      helpers_.pop_back();
      workers = helpers_.size() + 1;
    }
  }
  if (workers <= 1) return job(0);

  Lock lock(mutex_);
  job_ = &job;
  next_worker_ = 1;
  worker_limit_ = workers;
  posted_.NotifyAll();
  if (wait_for_all_) progressed_.Wait(lock, [&] { return next_worker_ == workers; });
  lock.unlock();

  job(0);

  const auto finished = [&] { return helping_.Load(kRelaxed) == 0; };
  SpinBriefly(finished);
  lock.lock();
  worker_limit_ = 0;
  progressed_.Wait(lock, finished);
}

void Gang::Help() {
  Lock lock(mutex_);
  while (true) {
    posted_.Wait(lock, [&] { return quit_ || next_worker_ < worker_limit_; });
    if (quit_) return;
    const uint32_t worker = next_worker_++;
    const Job& job = *job_;
    helping_.Store(helping_.Load(kRelaxed) + 1, kRelaxed);
    progressed_.NotifyAll();
    lock.unlock();
    job(worker);
    lock.lock();
    helping_.Store(helping_.Load(kRelaxed) - 1, kRelaxed);
    progressed_.NotifyAll();
  }
}

void Gang::ForEach(uint32_t workers, uint64_t count,
                   const std::function<void(uint32_t, uint64_t)>& body) {
  Tickets tickets;
  tickets.Reset(count);
  Run(std::min<uint64_t>(workers, count), [&](uint32_t worker) {
    while (const std::optional<uint64_t> index = tickets.Take()) body(worker, *index);
  });
}

}  // namespace tenure::fast::inline TENURE_BUILD
