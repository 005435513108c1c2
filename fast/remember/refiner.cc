#include "tenure/fast/remember/refiner.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {

uint64_t NextUncleanCard(const CardTable& table, uint64_t card, uint64_t end) {
  const Card* cards = table.data();
  std::array<uint64_t, 4> block = {};
  for (; card + sizeof(block) <= end; card += sizeof(block)) {
    std::memcpy(block.data(), cards + card, sizeof(block));
    if ((block[0] | block[1] | block[2] | block[3]) != 0) break;
  }
  while (card < end && cards[card] == Card::kClean) ++card;
  return card;
}

Refiner::Refiner(Space& space, World& world) : space_(space), world_(world) {
  world_.SwitchCardTable(primary().data());
}

void Refiner::Swap() {
  primary_ = 1 - primary_;
  world_.SwitchCardTable(primary().data());
}

bool Refiner::Step(MutatorState* self, Budget& budget) {
  if (stage_ == Stage::kIdle) {
    Swap();
    stage_ = Stage::kHandshake;
    next_card_ = 0;
    space_.events().Add(Event::kCardTableSwap);
    {
      const World::Outside outside(world_, self);
      world_.AwaitHandshake();
    }
    if (stage_ == Stage::kIdle) return false;  // A pause took the round over.
    stage_ = Stage::kSweep;
  }
  TENURE_ASSERT(world_.MutatorsAgree());
  space_.objects().WithWord([&]<class Word>() { Sweep<Word>(budget); });
  return stage_ != Stage::kIdle;
}

// Young regions are passed over: their cards are never scanned, and are cleaned when they are
// freed.
template <class Word>
void Refiner::Sweep(Budget& budget) {
  for (const Region& region : space_.regions()) {
    const uint64_t end = CardIndexOf(region.end);
    if (end <= next_card_ || !region.IsTenured()) continue;
    next_card_ = std::max(next_card_, CardIndexOf(region.bottom));
    while ((next_card_ = NextUncleanCard(secondary(), next_card_, end)) != end) {
      if (budget.Exhausted()) return;
      const Card card = std::exchange(secondary().data()[next_card_], Card::kClean);
      if (card == Card::kDirty) {
        budget.Spend(1);
        ++yield_.scanned_cards;
      }
      // Mutators may be allocating among immovable objects, so their cards are left to the pause.
      if (card == Card::kToYoung || region.IsImmovable() ||
          RefersToYoung<Word>(region, next_card_)) {
        primary()[next_card_].Store(Card::kToYoung, kRelaxed);
      } else {
        ++yield_.cleaned_cards;
      }
    }
  }
  stage_ = Stage::kIdle;
}

// Also records the card's references into tracked regions.
template <class Word>
bool Refiner::RefersToYoung(const Region& region, uint64_t card) {
  const uint32_t worker = space_.max_workers();
  const Window window = {CardStart(card), std::min(CardStart(card + 1), region.top)};
  bool young = false;
  ForEachSlotIn<Word>(space_, region, window, [&](Offset slot) {
    // Acquire: pairs with barrier::Publish, so that the target's region is seen as it was taken.
    const Region& target = space_.RegionOf(space_.objects().Target<Word>(slot, kAcquire));
    young |= target.IsYoung();
    RememberIfTracked(worker, region, slot, target);
  });
  return young;
}

Refiner::Yield Refiner::Interrupt() {
  if (std::exchange(stage_, Stage::kIdle) != Stage::kIdle) {
    space_.events().Add(Event::kSweepInterrupted);
    for (const Region& region : space_.regions()) {
      if (!region.IsTenured()) continue;
      const uint64_t end = CardIndexOf(region.end);
      uint64_t card = CardIndexOf(region.bottom);
      while ((card = NextUncleanCard(secondary(), card, end)) != end) {
        primary().data()[card] = std::exchange(secondary().data()[card], Card::kClean);
      }
    }
  }
  return std::exchange(yield_, {});
}

}  // namespace tenure::fast::inline TENURE_BUILD
