#ifndef TENURE_FAST_SYNC_SCHEDULER_H_
#define TENURE_FAST_SYNC_SCHEDULER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace tenure::fast {

// The hooks behind the checked build's synchronisation. A scheduler runs its threads one at a
// time. A heap that is created on one of them is used only on them.
class Scheduler {
 public:
  enum class Access : uint8_t { kLoad, kStore, kReadModifyWrite, kLock, kUnlock };
  enum class ThreadId : uint32_t {};

  // The scheduler of this thread, or null. The scheduler sets it while it runs.
  static Scheduler*& Current() {
    static constinit thread_local Scheduler* current = nullptr;
    return current;
  }

  // Comes before each atomic operation and each lock, and after each unlock. Other threads may run
  // first. Gives where a load finds its value: `address`, unless a store to it is still delayed.
  virtual const void* Step(Access access, const void* address, size_t bytes,
                           std::memory_order order) = 0;
  // Makes this thread's delayed stores visible, without switching.
  virtual void Release() = 0;
  // The atomic at `address` is gone, and its memory may be put to any use.
  virtual void Forget(const void* address) = 0;

  // Runs other threads until one calls Wake on the same channel.
  virtual void Block(const void* channel) = 0;
  // Makes all that are blocked on `channel` runnable, without switching.
  virtual void Wake(const void* channel) = 0;

  virtual ThreadId Spawn(std::function<void()> body) = 0;
  virtual void Join(ThreadId thread) = 0;
  // Differs between any two threads that are alive.
  virtual const void* Self() const = 0;

 protected:
  ~Scheduler() = default;
};

}  // namespace tenure::fast

#endif  // TENURE_FAST_SYNC_SCHEDULER_H_
