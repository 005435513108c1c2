#include "tenure/fast/threads/world.h"

#include <algorithm>

#include "tenure/spec/collector.h"
#include "tenure/spec/colours.h"

namespace tenure::fast::inline TENURE_BUILD {

void World::Attach(MutatorState& mutator) {
  BetweenPauses([&] {
    mutators_.push_back(&mutator);
    mutator_count_.Store(mutators_.size(), kRelaxed);
  });
  Enter(&mutator);
}

void World::Detach(MutatorState& mutator, const std::function<void()>& hand_over) {
  BetweenPauses([&] {
    hand_over();
    if (mutator.in_heap) Dismiss(&mutator);
    std::erase(mutators_, &mutator);
    mutator_count_.Store(mutators_.size(), kRelaxed);
  });
}

void World::Enter(MutatorState* self) {
  Lock lock(mutex_);
  if (kChecked && self != nullptr) {
    const auto is_mine = [](const MutatorState* other) {
      return other->in_heap && other->thread == ThisThread();
    };
    if (std::ranges::any_of(mutators_, is_mine)) Fatal(misuse::kTwoMutators);
    self->thread = ThisThread();
  }
  Admit(self, lock);
}

void World::Leave(MutatorState* self) {
  const Lock lock(mutex_);
  Dismiss(self);
}

void World::Yield(MutatorState* self) {
  Lock lock(mutex_);
  Dismiss(self);
  Admit(self, lock);
}

// Resume counts a waiting thread as inside before it wakes. So the next pause cannot start until it
// has run to its next safepoint, and pauses back to back cannot starve it.
void World::Admit(MutatorState* self, Lock& lock) {
  if (stop_requested_.Load(kRelaxed)) {
    ++waiting_;
    const uint64_t pause = pauses_ended_;
    resumed_.Wait(lock, [&] { return pauses_ended_ != pause; });
  } else {
    ++inside_;
  }
  Refresh(self);
}

void World::Dismiss(MutatorState* self) {
  if (self != nullptr) self->in_heap = false;
  --inside_;
  left_.NotifyAll();
}

void World::Refresh(MutatorState* self) {
  if (self == nullptr) return;
  self->in_heap = true;
  self->barrier = barrier_;
  self->poll.Store(stop_requested_.Load(kRelaxed) || polls_always_armed_, kRelaxed);
}

void World::ArmPolls() {
  for (MutatorState* mutator : mutators_) mutator->poll.Store(true, kRelaxed);
}

bool World::TryStop(MutatorState* self) {
  Lock lock(mutex_);
  Dismiss(self);
  if (stop_requested_.Load(kRelaxed)) {
    Admit(self, lock);
    return false;
  }
  stop_requested_.Store(true, kRelaxed);
  ArmPolls();
  left_.Wait(lock, [&] { return inside_ == 0; });
  paused_ = true;
  return true;
}

void World::Resume(MutatorState* self) {
  const Lock lock(mutex_);
  paused_ = false;
  guest_ = nullptr;
  stop_requested_.Store(false, kRelaxed);
  inside_ = 1 + waiting_;
  waiting_ = 0;
  ++pauses_ended_;
  Refresh(self);
  resumed_.NotifyAll();
}

void World::BetweenPauses(const std::function<void()>& action) {
  Lock lock(mutex_);
  resumed_.Wait(lock, [&] { return !paused_ || guest_ == ThisThread(); });
  action();
}

void World::Host(MutatorState& self) {
  const Lock lock(mutex_);
  guest_ = ThisThread();
  Refresh(&self);
}

void World::SetMarking(bool marking) {
  const Lock lock(mutex_);
  barrier_.marking = marking;
}

void World::SetClearing(bool clearing) {
  const Lock lock(mutex_);
  barrier_.clearing = clearing;
}

void World::SetGoodColour(uint64_t good) {
  const Lock lock(mutex_);
  barrier_.good_colour = good;
  barrier_.bad_colour = good ^ colour::kBoth;
}

void World::BeginHandshake() {
  const Lock lock(mutex_);
  ++barrier_.handshakes;
  ArmPolls();
}

void World::SwitchCardTable(Card* cards) {
  const Lock lock(mutex_);
  barrier_.cards = cards;
  ArmPolls();
}

bool World::MutatorsAgree() {
  const Lock lock(mutex_);
  return std::ranges::all_of(mutators_, [&](const MutatorState* mutator) {
    return !mutator->in_heap || mutator->barrier == barrier_;
  });
}

void World::AwaitHandshake() {
  Lock lock(mutex_);
  left_.Wait(lock, [&] {
    return std::ranges::none_of(mutators_, [&](const MutatorState* mutator) {
      return mutator->in_heap && mutator->barrier != barrier_;
    });
  });
}

}  // namespace tenure::fast::inline TENURE_BUILD
