#include "tenure/ref/natives.h"

#include <utility>

namespace tenure::ref {

void Natives::AddLayout(LayoutId layout, WordHooks hooks) {
  const std::lock_guard lock(mutex_);
  hooks_.emplace(layout, std::move(hooks));
}

const WordHooks& Natives::HooksOf(LayoutId layout) {
  const std::lock_guard lock(mutex_);
  return hooks_.at(layout);
}

Reported Natives::Trace(LayoutId layout, const std::byte* bytes) {
  Reported held;
  if (const WordHooks& hooks = HooksOf(layout); hooks.trace)
    hooks.trace({bytes, hooks.bytes}, held);
  return held;
}

void Natives::MakeDestructorDue(LayoutId layout, const std::byte* bytes) {
  const WordHooks& hooks = HooksOf(layout);
  if (!hooks.destroy) return;
  const std::lock_guard lock(mutex_);
  due_.emplace_back(
      [&hooks, copy = std::vector(bytes, bytes + hooks.bytes)] { hooks.destroy(copy); });
  ++unfinished_;
}

bool Natives::HasDueDestructors() {
  const std::lock_guard lock(mutex_);
  return unfinished_ != 0;
}

void Natives::RunDestructors() {
  const std::lock_guard running(running_mutex_);
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> due = std::exchange(due_, {});
  lock.unlock();
  for (const std::function<void()>& destroy : due) destroy();
  lock.lock();
  unfinished_ -= due.size();
}

}  // namespace tenure::ref
