#include "tenure/ref/turns.h"

#include "tenure/ref/require.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {
namespace {

constexpr std::chrono::microseconds kShortestTurn(500);

}  // namespace

void Turns::Take() {
  std::unique_lock lock(mutex_);
  Require(holder_ != std::this_thread::get_id(), misuse::kTwoMutators);
  std::condition_variable woken;
  waiting_.push_back(&woken);
  contended_.store(true, std::memory_order_relaxed);
  woken.wait(lock, [&] { return holder_ == std::thread::id() && waiting_.front() == &woken; });
  waiting_.pop_front();
  contended_.store(!waiting_.empty(), std::memory_order_relaxed);
  holder_ = std::this_thread::get_id();
  started_ = std::chrono::steady_clock::now();
}

void Turns::Give() {
  const std::lock_guard lock(mutex_);
  holder_ = {};
  if (!waiting_.empty()) waiting_.front()->notify_one();
}

bool Turns::IsOver() const {
  return contended_.load(std::memory_order_relaxed) &&
         std::chrono::steady_clock::now() - started_ >= kShortestTurn;
}

}  // namespace tenure::ref
