#ifndef TENURE_FAST_THREADS_CONCURRENT_TASK_H_
#define TENURE_FAST_THREADS_CONCURRENT_TASK_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "tenure/fast/sync/threads.h"
#include "tenure/fast/threads/world.h"

namespace tenure::fast::inline TENURE_BUILD {

// How much a step of concurrent work may do: a number of units, each about one object, and only
// until a pause, or another thread that wants a turn, is waiting.
class Budget {
 public:
  static constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

  // For work inside a pause.
  explicit Budget(uint64_t units = kUnlimited) : units_(units) {}
  Budget(uint64_t units, const World& world, const Atomic<bool>* interrupt = nullptr)
      : units_(units), stop_(&world.stop_requested()), interrupt_(interrupt) {}

  bool limited() const { return units_ != kUnlimited; }
  uint64_t spent() const { return spent_.Load(kRelaxed); }
  uint64_t left() const { return units_ - std::min(units_, spent()); }
  void Spend(uint64_t units) {
    spent_.FetchAdd(units, kRelaxed);
    if (total_ != nullptr) total_->FetchAdd(units, kRelaxed);
  }
  // Lets other threads follow the work.
  void AlsoCountIn(Atomic<uint64_t>& total) { total_ = &total; }

  bool Exhausted() const { return left() == 0 || IsSet(stop_) || IsSet(interrupt_); }

 private:
  static bool IsSet(const Atomic<bool>* flag) { return flag != nullptr && flag->Load(kRelaxed); }

  uint64_t units_;
  Atomic<uint64_t> spent_;
  Atomic<uint64_t>* total_ = nullptr;
  const Atomic<bool>* stop_ = nullptr;
  const Atomic<bool>* interrupt_ = nullptr;
};

// Work that is done in steps, by one thread at a time: a background thread, if it is started, or a
// mutator that takes a Turn. Tests and production therefore run the same steps.
class ConcurrentTask {
 public:
  // The right to step, for a scope. Waiting for it is a safepoint.
  class Turn {
   public:
    Turn(ConcurrentTask& task, MutatorState& self);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    ConcurrentTask& task_;
  };

  explicit ConcurrentTask(World& world) : world_(world) {}
  ~ConcurrentTask();

  // The thread calls `step` inside the heap, for as long as it returns true, and `after_step`
  // outside it.
  std::optional<Error> StartThread(ThreadStarter& starter, const char* name,
                                   std::function<bool(Budget&)> step,
                                   std::function<void()> after_step);

  // There is work to do.
  void Wake();
  // While held, only a Turn makes progress.
  void SetHeld(bool held);
  bool held() const { return held_.Load(kRelaxed); }

 private:
  void Loop(const std::function<bool(Budget&)>& step, const std::function<void()>& after_step);

  World& world_;
  Mutex mutex_;
  Condition changed_;
  uint32_t turns_wanted_ = 0;
  bool stepping_ = false;
  bool has_work_ = false;
  bool quit_ = false;
  Atomic<bool> held_;
  Atomic<bool> interrupt_;
  Thread thread_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_THREADS_CONCURRENT_TASK_H_
