#ifndef TENURE_FAST_RELOCATE_FORWARDING_H_
#define TENURE_FAST_RELOCATE_FORWARDING_H_

#include <bit>
#include <cstdint>
#include <vector>

#include "tenure/fast/regions/space.h"

namespace tenure::fast::inline TENURE_BUILD {

// Where one region's objects have gone. It outlives the region, for as long as stale words do.
//
// It has one entry for each live object, found by counting the marks below it in a copy of the
// bitmap. That takes 3% of the region and 8 bytes an object, and never probes.
class Forwarding {
 public:
  static constexpr Offset kUnclaimed = 0;
  static constexpr Offset kClaimed = 1;

  Forwarding(const Space& space, const Region& region)
      : first_card_(CardIndexOf(region.bottom)),
        cards_(CardIndexOf(AlignUp(region.used(), kCardBytes))) {
    uint64_t objects = 0;
    for (uint64_t i = 0; i < cards_.size(); ++i) {
      cards_[i] = {space.bitmap()[first_card_ + i].Load(kRelaxed), objects};
      objects += std::popcount(cards_[i].marks);
    }
    entries_.resize(objects);
  }

  AtomicRef<Offset> EntryOf(Offset object) {
    const CardMarks& card = cards_[CardIndexOf(object) - first_card_];
    const uint64_t bit = uint64_t{1} << BitmapBitOf(object);
    TENURE_ASSERT((card.marks & bit) != 0);
    return AtomicRef(entries_[card.objects_before + std::popcount(card.marks & (bit - 1))]);
  }

  uint64_t card_count() const { return cards_.size(); }
  // Calls visit(object) for each object that started on the region's `index`th card.
  template <class Visit>
  void ForEachOn(uint64_t index, Visit visit) const {
    ForEachMark(first_card_ + index, cards_[index].marks, visit);
  }

  // Some object could not be moved, so the region stays. Whoever sets this then fills an entry.
  Atomic<bool> kept;

 private:
  struct CardMarks {
    uint64_t marks;
    uint64_t objects_before;
  };

  const uint64_t first_card_;
  std::vector<CardMarks> cards_;
  std::vector<Offset> entries_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_RELOCATE_FORWARDING_H_
