// Concurrent refinement: turning dirty cards into remembered-set entries outside pauses.
//
// There are two card tables. Mutators dirty the primary one, and the other is clean. A round:
//
//   1. Swap: the clean table becomes primary.
//   2. Handshake: wait until each mutator has moved to it, at a safepoint. That orders every store
//      behind a card of the old table before the sweep, so the barrier needs no fence.
//   3. Sweep the old table. A card that refers to a young region, or was known to, is marked
//      to-young on the primary table. Any other goes into the remembered sets that it refers into.
//
// An evacuation pause may come at any point. It takes over what is unswept (proofs:
// CrossRegionReferenceIsRemembered, IdleCardTableIsClean).

#ifndef TENURE_FAST_REMEMBER_REFINER_H_
#define TENURE_FAST_REMEMBER_REFINER_H_

#include <cstdint>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/fast/threads/world.h"

namespace tenure::fast::inline TENURE_BUILD {

// Records that `slot`, in the tenured region `holder`, refers into the tenured region `target`.
inline void RememberIfTracked(uint32_t worker, const Region& holder, Offset slot,
                              const Region& target) {
  if (target.remset != nullptr && target.remset != holder.remset) {
    target.remset->Add(worker, CardIndexOf(slot));
  }
}

// The first card in [card, end) that is not clean, or `end`. No other thread is writing to them.
uint64_t NextUncleanCard(const CardTable& table, uint64_t card, uint64_t end);

class Refiner {
 public:
  // What sweeps have done since the last evacuation pause.
  struct Yield {
    uint64_t scanned_cards = 0;
    uint64_t cleaned_cards = 0;  // Those that the pause is spared.
  };

  Refiner(Space& space, World& world);

  bool idle() const { return stage_ == Stage::kIdle; }
  const CardTable& primary() const { return space_.cards(primary_); }
  const CardTable& secondary() const { return space_.cards(1 - primary_); }

  // Starts a round unless one is under way, and goes on with it; a unit is a card. A safepoint, for
  // the thread whose turn it is. True if the round is unfinished.
  bool Step(MutatorState* self, Budget& budget);

  // For a pause that moves objects. Ends any round, with every card that matters on primary().
  Yield Interrupt();
  // Once the pause has cleaned primary() and filled secondary().
  void Swap();

 private:
  enum class Stage : uint8_t { kIdle, kHandshake, kSweep };

  template <class Word>
  void Sweep(Budget& budget);
  template <class Word>
  bool RefersToYoung(const Region& region, uint64_t card);

  Space& space_;
  World& world_;
  int primary_ = 0;
  Stage stage_ = Stage::kIdle;
  uint64_t next_card_ = 0;
  Yield yield_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REMEMBER_REFINER_H_
