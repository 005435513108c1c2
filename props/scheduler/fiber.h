#ifndef TENURE_PROPS_SCHEDULER_FIBER_H_
#define TENURE_PROPS_SCHEDULER_FIBER_H_

#include <ucontext.h>

#include <csetjmp>
#include <cstddef>
#include <functional>
#include <span>

namespace tenure::props {

// A stack and a place to go on from. Switching between two makes no system call except under ASan,
// and the sanitizers are told of it. Fibers share their thread's thread-local state, and must not
// switch in a `catch`.
class Fiber {
 public:
  // The caller's own stack.
  Fiber();
  // `body` starts at the first switch to it, and gives the fiber that runs once it has ended.
  explicit Fiber(std::function<Fiber&()> body);
  // It must have ended, or never begun.
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Called on this fiber. Returns when another switches to it.
  void SwitchTo(Fiber& next);

 private:
  static void Start();
  // It does not return. Were it marked so, ASan would treat each call as a _longjmp.
  void Jump(Fiber& next, bool for_good);
  void Land();

  std::function<Fiber&()> body_;
  std::span<std::byte> stack_;
  bool started_ = false;
  [[maybe_unused]] volatile bool left_ = false;
  [[maybe_unused]] std::jmp_buf resume_ = {};
  ucontext_t context_ = {};
  [[maybe_unused]] void* sanitizer_state_ = nullptr;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_FIBER_H_
