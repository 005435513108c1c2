// Safepoints and handshakes.
//
// A thread is in the heap or outside it. A pause runs, on the thread that asked for it, once every
// other thread is outside. A mutator leaves when it polls or blocks; a background thread, which
// has no MutatorState and passes null, when it sees stop_requested(). One mutex orders all of this,
// so whatever a thread did in the heap happens before the next pause, and that before its return.

#ifndef TENURE_FAST_THREADS_WORLD_H_
#define TENURE_FAST_THREADS_WORLD_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tenure/fast/sync/threads.h"
#include "tenure/fast/threads/mutator_state.h"

namespace tenure::fast::inline TENURE_BUILD {

class World {
 public:
  // Leaves the heap for a scope.
  class Outside {
   public:
    Outside(World& world, MutatorState* self) : world_(world), self_(self) { world_.Leave(self_); }
    ~Outside() { world_.Enter(self_); }
    Outside(const Outside&) = delete;
    Outside& operator=(const Outside&) = delete;

   private:
    World& world_;
    MutatorState* self_;
  };

  // With `polls_always_armed`, every poll takes the slow path.
  explicit World(bool polls_always_armed = false) : polls_always_armed_(polls_always_armed) {}

  // The new mutator is in the heap.
  void Attach(MutatorState& mutator);
  // `hand_over` runs while no pause does, whether or not the mutator is in the heap.
  void Detach(MutatorState& mutator, const std::function<void()>& hand_over);
  uint64_t mutator_count() const { return mutator_count_.Load(kRelaxed); }

  void Enter(MutatorState* self);
  void Leave(MutatorState* self);
  // Lets a pause or handshake that is waiting for this thread go ahead.
  void Yield(MutatorState* self);

  // Stops every other thread and returns true. If another thread asked first, sits out that pause
  // and returns false, since the reason for this one may be gone.
  [[nodiscard]] bool TryStop(MutatorState* self);
  void Resume(MutatorState* self);
  const Atomic<bool>& stop_requested() const { return stop_requested_; }

  // Runs `action` between pauses, for a caller that may not be in the heap.
  void BetweenPauses(const std::function<void()>& action);

  // In a pause.
  std::span<MutatorState* const> mutators() const { return mutators_; }
  bool marking() const { return barrier_.marking; }
  bool clearing() const { return barrier_.clearing; }
  // Lets the thread that runs the pause use its mutator, and BetweenPauses, for the rest of it.
  void Host(MutatorState& self);
  void SetMarking(bool marking);
  void SetClearing(bool clearing);
  void SetGoodColour(uint64_t good);

  // Each mutator moves to `cards` at its next safepoint.
  void SwitchCardTable(Card* cards);
  // Has each come to a safepoint for no other reason.
  void BeginHandshake();
  // Waits, from outside the heap, until every mutator has done either.
  void AwaitHandshake();
  // Whether each mutator in the heap has the current barrier state, as it must outside a handshake
  // (proofs: MutatorsSeeMarking, SweptTableHasNoMutator).
  bool MutatorsAgree();

 private:
  void Admit(MutatorState* self, Lock& lock);
  void Dismiss(MutatorState* self);
  void Refresh(MutatorState* self);
  void ArmPolls();

  const bool polls_always_armed_;
  Mutex mutex_;
  Condition left_;     // A thread left the heap, or took up the barrier state.
  Condition resumed_;  // A pause ended.
  std::vector<MutatorState*> mutators_;
  BarrierState barrier_;
  uint64_t inside_ = 0;
  uint64_t waiting_ = 0;
  uint64_t pauses_ended_ = 0;
  bool paused_ = false;
  const void* guest_ = nullptr;  // The thread that was given to Host.
  Atomic<bool> stop_requested_;
  Atomic<uint64_t> mutator_count_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_THREADS_WORLD_H_
