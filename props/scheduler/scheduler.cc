// Each scheduled thread is a real one, so thread-local state and sanitizers work as usual. Only the
// thread that `running_` names may touch the scheduler's state, and it takes the mutex only to hand
// that right on. A step that does not end a turn therefore costs a few plain stores.

#include "props/scheduler/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "props/scheduler/trace.h"
#include "tenure/fast/sync/scheduler.h"

namespace tenure::props {
namespace {

class SeededScheduler final : public fast::Scheduler,
                              public std::enable_shared_from_this<SeededScheduler> {
 public:
  explicit SeededScheduler(const Schedule& schedule) : random_(schedule.seed), schedule_(schedule) {
    if (schedule_.strategy == Strategy::kBySeed) {
      schedule_.strategy = Below(2) == 0 ? Strategy::kRandom : Strategy::kPriorities;
    }
    if (schedule_.mean_turn == 0)
      schedule_.mean_turn = uint64_t{8} << Below(prioritised() ? 11 : 7);
    StartTurn();
  }

  ScheduleReport Run(std::function<void()> body) {
    Spawn(std::move(body));
    std::unique_lock lock(mutex_);
    HandTo(live_.front());
    over_.wait(lock, [this] { return stuck_ ? stacks_ == live_.size() : running_ == nullptr; });
    report_.steps = trace_.steps();
    if (stuck_) report_.failure = DescribeFailure();
    lock.unlock();
    for (Task& task : tasks_) {
      if (task.thread.joinable()) task.ended ? task.thread.join() : task.thread.detach();
    }
    if (exception_ && !stuck_) std::rethrow_exception(exception_);
    return report_;
  }

  void NoteProgress() { last_progress_ = trace_.steps(); }

  void Step(Access access, const void* address, std::memory_order /*order*/) override {
    // Races are decided at these, which are few among the loads and stores of slots.
    constexpr int64_t kDecisiveWeight = 4;
    trace_.Add({running_->id, access, address});
    turn_left_ -= access == Access::kLoad || access == Access::kStore ? 1 : kDecisiveWeight;
    if (trace_.steps() - last_progress_ > schedule_.patience) Park("livelock");
    if (turn_left_ <= 0) {
      running_->priority = --lowest_priority_;
      StartTurn();
    } else if (!outranked_) {
      return;
    }
    Yield();
  }

  void Block(const void* channel) override {
    running_->channel = channel;
    Yield();
  }

  void Wake(const void* channel) override {
    for (Task* task : live_) {
      if (task->channel == channel) MakeRunnable(*task);
    }
  }

  ThreadId Spawn(std::function<void()> body) override {
    Task& task = tasks_.emplace_back();
    task.id = tasks_.size() - 1;
    task.priority = static_cast<int64_t>(random_() >> 1);
    // The thread shares ownership because it outlives Run if it gets stuck.
    task.thread = std::thread([self = shared_from_this(), &task, body = std::move(body)]() mutable {
      self->Live(task, body);
    });
    live_.push_back(&task);
    MakeRunnable(task);
    return ThreadId{task.id};
  }

  void Join(ThreadId thread) override {
    Task& task = tasks_.at(static_cast<size_t>(thread));
    while (!task.ended) Block(&task);
    task.thread.join();
  }

 private:
  struct Task {
    uint32_t id = 0;
    int64_t priority = 0;
    const void* channel = nullptr;  // What it is blocked on.
    bool ended = false;
    std::string stack;
    std::condition_variable chosen;
    std::thread thread;
  };

  bool prioritised() const { return schedule_.strategy == Strategy::kPriorities; }
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  // Turns are bounded, so a thread that spins cannot keep the one that it waits for from running.
  void StartTurn() { turn_left_ = static_cast<int64_t>(1 + Below(2 * schedule_.mean_turn)); }

  void MakeRunnable(Task& task) {
    task.channel = nullptr;
    outranked_ |= prioritised() && running_ != nullptr && task.priority > running_->priority;
  }

  // Null if no thread can run.
  Task* Choose() {
    outranked_ = false;
    Task* choice = nullptr;
    uint64_t candidates = 0;
    for (Task* task : live_) {
      if (task->channel != nullptr) continue;
      const bool better = prioritised() ? choice == nullptr || task->priority > choice->priority
                                        : Below(++candidates) == 0;
      if (better) choice = task;
    }
    return choice;
  }

  void Yield() {
    Task& self = *running_;
    Task* next = Choose();
    if (next == &self) return;
    if (next == nullptr) Park("deadlock");
    std::unique_lock lock(mutex_);
    HandTo(next);
    AwaitTurn(self, lock);
  }

  void Live(Task& self, std::function<void()>& body) {
    std::unique_lock lock(mutex_);
    AwaitTurn(self, lock);
    lock.unlock();
    Current() = this;
    try {
      std::exchange(body, nullptr)();
    } catch (...) {
      if (!exception_) exception_ = std::current_exception();
    }
    Current() = nullptr;

    self.ended = true;
    Wake(&self);
    lock.lock();
    std::erase(live_, &self);
    Task* next = Choose();
    if (next == nullptr && !live_.empty()) return GiveUp("deadlock");
    HandTo(next);
  }

  // The caller holds the mutex here and in the next two. Null ends the run.
  void HandTo(Task* next) {
    running_ = next;
    if (next == nullptr) return over_.notify_one();
    constexpr uint64_t kPrime = 0x100000001b3;
    ++report_.switches;
    report_.fingerprint = ((report_.fingerprint ^ trace_.steps()) * kPrime ^ next->id) * kPrime;
    next->chosen.notify_one();
  }

  void GiveUp(const char* why) {
    stuck_ = why;
    for (Task* task : live_) task->chosen.notify_one();
  }

  // Never returns once the run is stuck: unwinding would run destructors that wait in their turn.
  void AwaitTurn(Task& self, std::unique_lock<std::mutex>& lock) {
    self.chosen.wait(lock, [&] { return stuck_ || running_ == &self; });
    if (!stuck_) return;
    self.stack = StackText();
    ++stacks_;
    over_.notify_one();
    self.chosen.wait(lock, [] { return false; });
  }

  void Park(const char* why) {
    std::unique_lock lock(mutex_);
    GiveUp(why);
    AwaitTurn(*running_, lock);
  }

  Error DescribeFailure() const {
    std::string text =
        absl::StrFormat("%s with schedule seed %d, %d steps after the last progress\n", *stuck_,
                        schedule_.seed, trace_.steps() - last_progress_);
    for (const Task* task : live_) {
      absl::StrAppendFormat(&text, "  thread %d is %s\n%s", task->id,
                            task->channel == nullptr ? "runnable" : "blocked", task->stack);
    }
    return {text + "the last steps:\n" + trace_.Text()};
  }

  std::mt19937_64 random_;
  Schedule schedule_;
  std::deque<Task> tasks_;
  std::vector<Task*> live_;
  Task* running_ = nullptr;
  int64_t turn_left_ = 0;
  int64_t lowest_priority_ = 0;
  bool outranked_ = false;  // A thread of higher priority has become runnable.

  Trace trace_;
  uint64_t last_progress_ = 0;
  ScheduleReport report_;
  std::exception_ptr exception_;

  std::mutex mutex_;
  std::condition_variable over_;
  std::optional<std::string> stuck_;
  size_t stacks_ = 0;
};

}  // namespace

ScheduleReport RunScheduled(const Schedule& schedule, std::function<void()> body) {
  return std::make_shared<SeededScheduler>(schedule)->Run(std::move(body));
}

void RunTogether(const std::vector<std::function<void()>>& bodies) {
  fast::Scheduler* scheduler = fast::Scheduler::Current();
  if (scheduler == nullptr) {
    const std::vector<std::jthread> threads(bodies.begin(), bodies.end());
    return;
  }
  std::vector<fast::Scheduler::ThreadId> threads(bodies.size());
  std::ranges::transform(bodies, threads.begin(),
                         [&](const std::function<void()>& body) { return scheduler->Spawn(body); });
  for (const fast::Scheduler::ThreadId thread : threads) scheduler->Join(thread);
}

void NoteProgress() {
  if (auto* scheduler = dynamic_cast<SeededScheduler*>(fast::Scheduler::Current())) {
    scheduler->NoteProgress();
  }
}

}  // namespace tenure::props
