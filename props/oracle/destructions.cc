#include "props/oracle/destructions.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace tenure::props {

void Destructions::OnBirth(uint32_t serial) {
  const std::scoped_lock lock(mutex_);
  states_.resize(std::max<size_t>(states_.size(), serial + 1));
  states_[serial] = State::kAlive;
}

void Destructions::OnDeath(uint32_t serial) {
  const std::scoped_lock lock(mutex_);
  if (states_[serial] != State::kAlive) return;
  states_[serial] = State::kDead;
  ++deaths_;
}

void Destructions::OnDestructor(uint32_t serial) {
  const std::scoped_lock lock(mutex_);
  const State state = serial < states_.size() ? states_[serial] : State::kUnborn;
  if (state == State::kDead) {
    states_[serial] = State::kDestroyed;
    ++destroyed_;
  } else if (!complaint_) {
    complaint_ = {Property::kSafety,
                  state == State::kAlive ? "a destructor ran for an object that is still reachable"
                  : state == State::kDestroyed ? "a destructor ran twice"
                                               : "a destructor was given bytes that no object had"};
  }
}

void Destructions::KillAll() {
  const std::scoped_lock lock(mutex_);
  deaths_ += std::ranges::count(states_, State::kAlive);
  std::ranges::replace(states_, State::kAlive, State::kDead);
}

uint64_t Destructions::deaths() const {
  const std::scoped_lock lock(mutex_);
  return deaths_;
}

Finding Destructions::Check(uint64_t least) const {
  const std::scoped_lock lock(mutex_);
  if (complaint_ || destroyed_ >= least) return complaint_;
  return Violation{
      Property::kCompleteness,
      absl::StrFormat("%d objects with destructors have died, and only %d destructors have run",
                      least, destroyed_)};
}

}  // namespace tenure::props
