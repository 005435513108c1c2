#include "props/scheduler/scheduler.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <exception>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "props/scheduler/fiber.h"
#include "props/scheduler/store_buffers.h"
#include "props/scheduler/trace.h"
#include "tenure/fast/sync/scheduler.h"

namespace tenure::props {
namespace {

class SeededScheduler final : public fast::Scheduler {
 public:
  explicit SeededScheduler(const Schedule& schedule)
      : schedule_(schedule), style_(schedule.style), random_(schedule.seed) {
    StartTurn();
  }

  // Null on a thread that is not scheduled.
  static SeededScheduler* Active() { return static_cast<SeededScheduler*>(Current()); }

  ScheduleReport Run(std::function<void()> body) {
    Scheduler* const outer = std::exchange(Current(), this);
    Spawn(std::move(body));
    home_.SwitchTo(HandTo(live_.front()));
    Current() = outer;
    report_.steps = trace_.steps();
    if (!live_.empty()) {
      report_.failure = DescribeFailure();
    } else if (exception_) {
      std::rethrow_exception(exception_);
    }
    return report_;
  }

  const void* Step(Access access, const void* address, size_t bytes,
                   std::memory_order order) override {
    if (unobserved_) return address;
    trace_.Add({running_->id, access, address});
    if (trace_.steps() - last_progress_ > schedule_.patience) Suspend(nullptr);
    // A thread on its own has nothing to decide. It keeps its turn for when it has company.
    if (runnable_ == 1) {
      buffers_.CommitAll();
      return address;
    }
    return StepInCompany(access, address, bytes, order);
  }

  void Release() override {
    if (!buffers_.empty()) buffers_.CommitThread(running_->id);
  }

  void Forget(const void* address) override {
    if (!buffers_.empty()) buffers_.CommitAddress(address);
  }

  void Block(const void* channel) override {
    running_->channel = channel;
    --runnable_;
    Suspend(Choose());
  }

  void Wake(const void* channel) override {
    if (runnable_ == live_.size()) return;
    for (Task* task : live_) {
      if (task->channel == channel) MakeRunnable(*task);
    }
  }

  ThreadId Spawn(std::function<void()> body) override {
    Release();
    Task& task = tasks_.emplace_back();
    task.id = tasks_.size() - 1;
    task.priority = AnyPriority();
    task.fiber = std::make_unique<Fiber>(
        [this, &task, body = std::move(body)]() mutable -> Fiber& { return Live(task, body); });
    live_.push_back(&task);
    MakeRunnable(task);
    return ThreadId{task.id};
  }

  void Join(ThreadId thread) override {
    Task& task = tasks_.at(static_cast<size_t>(thread));
    while (!task.ended) Block(&task);
    task.fiber.reset();
  }

  const void* Self() const override { return running_; }

  void NoteProgress() { last_progress_ = trace_.steps(); }
  void CommitStores() { buffers_.CommitAll(); }
  void BeforeEachSwitch(std::function<void()> look) { running_->before_switch = std::move(look); }

  void Reseed(uint64_t seed) {
    random_.seed(schedule_.seed * 1'000'003 + seed);
    ShufflePriorities();
    StartTurn();
  }

  // PCT makes a few changes of priority in a run. A long run is a series of such short ones.
  void EndTurn() {
    constexpr uint64_t kMeanChanges = 4;
    if (prioritised() && Below(kMeanChanges) == 0) ShufflePriorities();
    running_->priority = --lowest_priority_;
    StartTurn();
    Suspend(Choose());
  }

  void Unobserved(absl::FunctionRef<void()> look) {
    const bool before = std::exchange(unobserved_, true);
    look();
    unobserved_ = before;
  }

 private:
  struct Task {
    uint32_t id = 0;
    int64_t priority = 0;
    const void* channel = nullptr;  // What it is blocked on.
    bool ended = false;
    std::unique_ptr<Fiber> fiber;
    std::function<void()> before_switch;
  };

  bool prioritised() const { return style_.strategy == Strategy::kPriorities; }
  uint64_t Below(uint64_t bound) { return random_() % bound; }
  uint64_t Magnitude(uint64_t most) { return 1 + Below(most >> Below(std::bit_width(most))); }
  int64_t AnyPriority() { return static_cast<int64_t>(random_() >> 1); }

  void ShufflePriorities() {
    for (Task* task : live_) task->priority = AnyPriority();
  }

  // Turns are bounded, so a thread that spins cannot keep the one that it waits for from running.
  void StartTurn() { turn_left_ = static_cast<int64_t>(Magnitude(style_.longest_turn)); }

  [[gnu::noinline]] const void* StepInCompany(Access access, const void* address, size_t bytes,
                                              std::memory_order order) {
    // Most steps are loads, many of them the checked build's own. Races are decided at the others.
    constexpr int64_t kDecisiveWeight = 4;
    turn_left_ -= access == Access::kLoad ? 1 : kDecisiveWeight;
    if (turn_left_ <= 0) {
      EndTurn();
    } else if (outranked_) {
      Suspend(Choose());
    }
    if (style_.buffering == Buffering::kNone) return address;
    return PassBuffers(access, address, bytes, order);
  }

  const void* PassBuffers(Access access, const void* address, size_t bytes,
                          std::memory_order order) {
    buffers_.Tick();
    if (access == Access::kLoad) {
      const void* source = buffers_.Read(running_->id, address, bytes);
      report_.stale_loads += source != address ? 1 : 0;
      return source;
    }
    const bool ordered = style_.buffering == Buffering::kTotalOrder ||
                         (order != std::memory_order_relaxed && order != std::memory_order_acquire);
    if (access == Access::kStore) {
      buffers_.Delay(running_->id, address, bytes, ordered, Magnitude(style_.longest_delay));
    }
    if (access == Access::kReadModifyWrite) Forget(address);
    if (access == Access::kStore ? order == std::memory_order_seq_cst : ordered) Release();
    return address;
  }

  void MakeRunnable(Task& task) {
    task.channel = nullptr;
    ++runnable_;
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

  // Null ends the run, which has failed if any thread is left.
  Fiber& HandTo(Task* next) {
    running_ = next;
    if (next == nullptr) return home_;
    constexpr uint64_t kPrime = 0x100000001b3;
    ++report_.switches;
    report_.fingerprint = ((report_.fingerprint ^ trace_.steps()) * kPrime ^ next->id) * kPrime;
    return *next->fiber;
  }

  // A failed run is resumed only for its stacks. Unwinding would run destructors that wait.
  void Suspend(Task* next) {
    Task& self = *running_;
    if (next == &self) return;
    if (self.before_switch) Unobserved(self.before_switch);
    self.fiber->SwitchTo(HandTo(next));
    if (running_ == nullptr) ReportStack(self);
  }

  void ReportStack(Task& self) {
    stack_text_ = StackText();
    self.fiber->SwitchTo(home_);
  }

  Fiber& Live(Task& self, std::function<void()>& body) {
    if (running_ == nullptr) ReportStack(self);
    try {
      std::exchange(body, nullptr)();
    } catch (...) {
      if (!exception_) exception_ = std::current_exception();
    }
    Release();
    self.ended = true;
    --runnable_;
    std::erase(live_, &self);
    Wake(&self);
    return HandTo(Choose());
  }

  Error DescribeFailure() {
    std::string text = absl::StrFormat(
        "%s with schedule seed %d, %d steps after the last progress\n",
        runnable_ == 0 ? "deadlock" : "livelock", schedule_.seed, trace_.steps() - last_progress_);
    for (const Task* task : live_) {
      home_.SwitchTo(*task->fiber);
      absl::StrAppendFormat(&text, "  thread %d is %s\n%s", task->id,
                            task->channel == nullptr ? "runnable" : "blocked", stack_text_);
    }
    return {text + "the last steps:\n" + trace_.Text()};
  }

  const Schedule schedule_;
  const ScheduleStyle style_;
  std::mt19937_64 random_;
  Fiber home_;
  std::deque<Task> tasks_;
  std::vector<Task*> live_;
  Task* running_ = nullptr;
  size_t runnable_ = 0;
  int64_t turn_left_ = 0;
  int64_t lowest_priority_ = 0;
  bool outranked_ = false;  // A thread of higher priority has become runnable.
  StoreBuffers buffers_;
  bool unobserved_ = false;

  Trace trace_;
  uint64_t last_progress_ = 0;
  ScheduleReport report_;
  std::exception_ptr exception_;
  std::string stack_text_;
};

}  // namespace

ScheduleReport RunScheduled(const Schedule& schedule, std::function<void()> body) {
  auto scheduler = std::make_unique<SeededScheduler>(schedule);
  ScheduleReport report = scheduler->Run(std::move(body));
  // Its threads' stacks go on referring to it.
  if (report.failure) std::ignore = scheduler.release();
  return report;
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
  if (SeededScheduler* scheduler = SeededScheduler::Active()) scheduler->NoteProgress();
}

namespace scheduled {

void Reseed(uint64_t seed) { SeededScheduler::Active()->Reseed(seed); }

void EndTurn() { SeededScheduler::Active()->EndTurn(); }

void CommitStores() { SeededScheduler::Active()->CommitStores(); }

void Unobserved(absl::FunctionRef<void()> look) {
  SeededScheduler* scheduler = SeededScheduler::Active();
  scheduler != nullptr ? scheduler->Unobserved(look) : look();
}

void BeforeEachSwitch(std::function<void()> look) {
  SeededScheduler::Active()->BeforeEachSwitch(std::move(look));
}

}  // namespace scheduled
}  // namespace tenure::props
