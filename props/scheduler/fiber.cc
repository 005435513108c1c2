// makecontext enters a new stack, and _longjmp does the rest: swapcontext would set the signal mask
// each time. The fortified _longjmp refuses to change stacks. ASan walks all of a fiber's fake
// stack after each _longjmp, which costs far more than that, so there setcontext does it all.
#undef _FORTIFY_SOURCE

#include "props/scheduler/fiber.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <sanitizer/tsan_interface.h>
#include <sys/mman.h>

#include <utility>
#include <vector>

#include "tenure/spec/result.h"

namespace tenure::props {
namespace {

// Mapping a stack and faulting it in costs more than most fibers' whole work.
class StackCache {
 public:
  ~StackCache() {
    for (std::byte* stack : spare_) munmap(stack - kGuardBytes, kGuardBytes + kBytes);
  }

  std::span<std::byte> Take() {
    if (spare_.empty()) spare_.push_back(Map());
    std::byte* stack = spare_.back();
    spare_.pop_back();
    return {stack, kBytes};
  }
  void Give(std::span<std::byte> stack) { spare_.push_back(stack.data()); }

 private:
  static constexpr size_t kBytes = 512 << 10;
  static constexpr size_t kGuardBytes = 64 << 10;

  static std::byte* Map() {
    void* memory = mmap(nullptr, kGuardBytes + kBytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, kGuardBytes, PROT_NONE) != 0) {
      Fatal("cannot map a stack for a scheduled thread");
    }
    return static_cast<std::byte*>(memory) + kGuardBytes;
  }

  std::vector<std::byte*> spare_;
};

thread_local StackCache stacks;
// The two ends of the switch that is under way.
constinit thread_local Fiber* leaving = nullptr;
constinit thread_local Fiber* entering = nullptr;

}  // namespace

Fiber::Fiber() : started_(true) {
#if __has_feature(thread_sanitizer)
  sanitizer_state_ = __tsan_get_current_fiber();
#endif
}

Fiber::Fiber(std::function<Fiber&()> body) : body_(std::move(body)), stack_(stacks.Take()) {
#if __has_feature(thread_sanitizer)
  sanitizer_state_ = __tsan_create_fiber(0);
#elif __has_feature(address_sanitizer)
  __lsan_register_root_region(stack_.data(), stack_.size());
#endif
}

Fiber::~Fiber() {
  if (!body_) return;
#if __has_feature(thread_sanitizer)
  __tsan_destroy_fiber(sanitizer_state_);
#elif __has_feature(address_sanitizer)
  __lsan_unregister_root_region(stack_.data(), stack_.size());
  // Its first frames never returned.
  __asan_unpoison_memory_region(stack_.data(), stack_.size());
#endif
  stacks.Give(stack_);
}

void Fiber::SwitchTo(Fiber& next) {
#if __has_feature(address_sanitizer)
  left_ = false;
  getcontext(&context_);
  if (!left_) {
    left_ = true;
    Jump(next, /*for_good=*/false);
  }
#else
  if (_setjmp(resume_) == 0) Jump(next, /*for_good=*/false);
#endif
  Land();
}

void Fiber::Start() {
  Fiber& self = *entering;
  self.Land();
  self.Jump(self.body_(), /*for_good=*/true);
}

// Without a frame of ASan's making, which would be freed under it.
[[gnu::no_sanitize_address]] void Fiber::Jump(Fiber& next, [[maybe_unused]] bool for_good) {
  leaving = this;
  entering = &next;
  const bool first = !next.started_;
  next.started_ = true;
  ucontext_t& context = next.context_;
  if (first) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = next.stack_.data(), .ss_size = next.stack_.size()};
    context.uc_link = nullptr;
    makecontext(&context, Start, 0);
  }
#if __has_feature(thread_sanitizer)
  __tsan_switch_to_fiber(next.sanitizer_state_, 0);
#elif __has_feature(address_sanitizer)
  __sanitizer_start_switch_fiber(for_good ? nullptr : &sanitizer_state_, next.stack_.data(),
                                 next.stack_.size());
#endif
#if !__has_feature(address_sanitizer)
  if (!first) _longjmp(next.resume_, 1);
#endif
  setcontext(&context);
}

void Fiber::Land() {
#if __has_feature(address_sanitizer)
  // This is how the bounds of the thread's own stack become known.
  const void* bottom = nullptr;
  size_t bytes = 0;
  __sanitizer_finish_switch_fiber(sanitizer_state_, &bottom, &bytes);
  leaving->stack_ = {static_cast<std::byte*>(const_cast<void*>(bottom)), bytes};
#endif
}

}  // namespace tenure::props
