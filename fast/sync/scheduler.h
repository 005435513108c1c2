#ifndef TENURE_FAST_SYNC_SCHEDULER_H_
#define TENURE_FAST_SYNC_SCHEDULER_H_

#include <atomic>
#include <cstdint>
#include <functional>

namespace tenure::fast {

// The hooks behind the checked build's synchronisation. A scheduler runs its threads one at a
// time. A heap that is created on one of them is used only on them.
class Scheduler {
 public:
  enum class Access : uint8_t { kLoad, kStore, kReadModifyWrite, kLock };
  enum class ThreadId : uint32_t {};

  // The scheduler of this thread, or null. The scheduler sets it on each thread that it runs.
  static Scheduler*& Current() {
    static constinit thread_local Scheduler* current = nullptr;
    return current;
  }

  // Comes before each atomic operation and each lock. Other threads may run first.
  virtual void Step(Access access, const void* address, std::memory_order order) = 0;
  // Runs other threads until one calls Wake on the same channel.
  virtual void Block(const void* channel) = 0;
  // Makes all that are blocked on `channel` runnable, without switching.
  virtual void Wake(const void* channel) = 0;

  virtual ThreadId Spawn(std::function<void()> body) = 0;
  virtual void Join(ThreadId thread) = 0;

 protected:
  ~Scheduler() = default;
};

}  // namespace tenure::fast

#endif  // TENURE_FAST_SYNC_SCHEDULER_H_
