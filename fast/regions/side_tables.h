// The tables beside the heap: cards, block offsets and mark bits. Each has one entry for each
// card, and is zero wherever the heap is free.

#ifndef TENURE_FAST_REGIONS_SIDE_TABLES_H_
#define TENURE_FAST_REGIONS_SIDE_TABLES_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "tenure/fast/memory/offset.h"
#include "tenure/fast/memory/reservation.h"
#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/arithmetic.h"

namespace tenure::fast::inline TENURE_BUILD {

template <class Entry>
class SideTable {
 public:
  static uint64_t BytesFor(Offset heap_end) { return CardIndexOf(heap_end) * sizeof(Entry); }

  explicit SideTable(Reservation memory) : memory_(std::move(memory)) {}

  Entry* data() const { return reinterpret_cast<Entry*>(memory_.data()); }
  AtomicRef<Entry> operator[](uint64_t card) const { return AtomicRef<Entry>(data()[card]); }

  // The rest take heap offsets, on card boundaries, in a range that no other thread is using.
  void Clear(Offset begin, Offset end) const {
    std::fill(data() + CardIndexOf(begin), data() + CardIndexOf(end), Entry{});
  }
  void Discard(Offset begin, Offset end) const {
    memory_.Discard(BytesFor(begin), BytesFor(end - begin));
  }
  void Touch(Offset begin, Offset end) const {
    memory_.Touch(BytesFor(begin), BytesFor(end - begin));
  }

 private:
  const Reservation memory_;
};

using CardTable = SideTable<Card>;

// For each card of an old region, how many granules before it starts the object that covers its
// first byte. It may be stale, not zero, elsewhere.
class BlockOffsets : public SideTable<uint32_t> {
 public:
  using SideTable::SideTable;

  void Record(Offset object, Offset end) const {
    for (Offset card = AlignUp(object, kCardBytes); card < end; card += kCardBytes) {
      (*this)[CardIndexOf(card)].Store((card - object) / kGranuleBytes, kRelaxed);
    }
  }
  Offset ObjectCovering(Offset card_start) const {
    return card_start - (*this)[CardIndexOf(card_start)].Load(kRelaxed) * kGranuleBytes;
  }
};

template <class Visit>
void ForEachMark(uint64_t card, uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1)
    visit(CardStart(card) + std::countr_zero(bits) * kGranuleBytes);
}

// One bit for each granule, set at the start of each marked object.
class MarkBitmap : public SideTable<uint64_t> {
 public:
  using SideTable::SideTable;

  bool IsMarked(Offset object) const {
    return (WordOf(object).Load(kRelaxed) & BitOf(object)) != 0;
  }

  // True for the one caller that set the bit. Unless `shared`, no other thread is marking.
  bool Mark(Offset object, bool shared) const {
    const AtomicRef<uint64_t> word = WordOf(object);
    const uint64_t bit = BitOf(object);
    const uint64_t before = word.Load(kRelaxed);
    if ((before & bit) != 0) return false;
    if (shared) return (word.FetchOr(bit, kRelaxed) & bit) == 0;
    word.Store(before | bit, kRelaxed);
    return true;
  }

  void Unmark(Offset object) const { WordOf(object).FetchAnd(~BitOf(object), kRelaxed); }

  template <class Visit>
  void ForEachMarkedOn(uint64_t card, const Visit& visit) const {
    ForEachMark(card, (*this)[card].Load(kRelaxed), visit);
  }

  // The first marked place in [from, limit), or `limit`.
  Offset NextMarked(Offset from, Offset limit) const {
    while (from < limit) {
      const uint64_t rest = WordOf(from).Load(kRelaxed) >> BitmapBitOf(from);
      if (rest != 0) return std::min(limit, from + std::countr_zero(rest) * kGranuleBytes);
      from = AlignUp(from + 1, kCardBytes);
    }
    return limit;
  }

 private:
  AtomicRef<uint64_t> WordOf(Offset object) const { return (*this)[BitmapWordOf(object)]; }
  static uint64_t BitOf(Offset object) { return uint64_t{1} << BitmapBitOf(object); }
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REGIONS_SIDE_TABLES_H_
