#include "tenure/fast/threads/concurrent_task.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

ConcurrentTask::Turn::Turn(ConcurrentTask& task, MutatorState& self) : task_(task) {
  Lock lock(task_.mutex_);
  if (!std::exchange(task_.stepping_, true)) return;
  ++task_.turns_wanted_;
  task_.interrupt_.Store(true, kRelaxed);
  lock.unlock();

  const World::Outside outside(task_.world_, &self);
  lock.lock();
  task_.changed_.Wait(lock, [&] { return !task_.stepping_; });
  task_.stepping_ = true;
  task_.interrupt_.Store(--task_.turns_wanted_ != 0, kRelaxed);
  lock.unlock();
}

ConcurrentTask::Turn::~Turn() {
  const Lock lock(task_.mutex_);
  task_.stepping_ = false;
  task_.changed_.NotifyAll();
}

ConcurrentTask::~ConcurrentTask() {
  const Lock lock(mutex_);
  quit_ = true;
  interrupt_.Store(true, kRelaxed);
  changed_.NotifyAll();
}

std::optional<Error> ConcurrentTask::StartThread(ThreadStarter& starter, const char* name,
                                                 std::function<bool(Budget&)> step,
                                                 std::function<void()> after_step) {
  return starter.Start(thread_, name,
                       [this, step = std::move(step), after_step = std::move(after_step)] {
                         Loop(step, after_step);
                       });
}

void ConcurrentTask::Wake() {
  const Lock lock(mutex_);
  has_work_ = true;
  changed_.NotifyAll();
}

void ConcurrentTask::SetHeld(bool held) {
  const Lock lock(mutex_);
  held_.Store(held, kRelaxed);
  changed_.NotifyAll();
}

void ConcurrentTask::Loop(const std::function<bool(Budget&)>& step,
                          const std::function<void()>& after_step) {
  Lock lock(mutex_);
  while (true) {
    changed_.Wait(
        lock, [&] { return quit_ || (has_work_ && !held() && !stepping_ && turns_wanted_ == 0); });
    if (quit_) return;
    stepping_ = true;
    has_work_ = false;
    lock.unlock();

    world_.Enter(nullptr);
    Budget budget(Budget::kUnlimited, world_, &interrupt_);
    const bool more = step(budget);
    world_.Leave(nullptr);
    after_step();

    lock.lock();
    stepping_ = false;
    has_work_ |= more;
    changed_.NotifyAll();
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
