#include "tenure/fast/sync/threads.h"

#include <pthread.h>

#include <string>
#include <system_error>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

void Mutex::lock() {
  Scheduler* scheduler = ActiveScheduler();
  if (scheduler == nullptr) return mutex_.lock();
  scheduler->Step(Scheduler::Access::kLock, this, 0, kAcquire);
  while (held_under_scheduler_) scheduler->Block(this);
  held_under_scheduler_ = true;
}

void Mutex::unlock() {
  Scheduler* scheduler = ActiveScheduler();
  if (scheduler == nullptr) return mutex_.unlock();
  UnlockWithoutSwitching(*scheduler);
  scheduler->Step(Scheduler::Access::kUnlock, this, 0, kRelease);
}

void Mutex::UnlockWithoutSwitching(Scheduler& scheduler) {
  scheduler.Release();
  held_under_scheduler_ = false;
  scheduler.Wake(this);
}

void Condition::WaitOnce(Mutex& mutex) {
  if (Scheduler* scheduler = ActiveScheduler()) {
    mutex.UnlockWithoutSwitching(*scheduler);
    scheduler->Block(this);
    mutex.lock();
    return;
  }
  std::unique_lock<std::mutex> lock(mutex.mutex_, std::adopt_lock);
  condition_.wait(lock);
  static_cast<void>(lock.release());
}

void Condition::NotifyAll() {
  if (Scheduler* scheduler = ActiveScheduler()) return scheduler->Wake(this);
  condition_.notify_all();
}

const void* ThisThread() {
  static constinit thread_local char mark = 0;
  const Scheduler* scheduler = ActiveScheduler();
  return scheduler != nullptr ? scheduler->Self() : &mark;
}

void Thread::Join() {
  if (kChecked && scheduled_) ActiveScheduler()->Join(*scheduled_);
  scheduled_.reset();
  if (thread_.joinable()) thread_.join();
}

std::optional<Error> ThreadStarter::Start(Thread& thread, const char* name,
                                          std::function<void()> body) {
  const auto refused = [name](const std::string& reason) {
    return Error{std::string("cannot start the thread ") + name + ": " + reason};
  };
  if (failure_from_ != 0 && starts_.FetchAdd(1, kRelaxed) + 1 >= failure_from_) {
    return refused("injected failure");
  }
  if (Scheduler* scheduler = ActiveScheduler()) {
    thread.scheduled_ = scheduler->Spawn(std::move(body));
    return std::nullopt;
  }
  try {
    thread.thread_ = std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    });
  } catch (const std::system_error& error) {
    return refused(error.what());
  }
  return std::nullopt;
}

}  // namespace tenure::fast::inline TENURE_BUILD
