// Slot formats, and the values that slots hold.
//
// A slot is one word: null (zero), a reference, or an immediate, which the collector leaves alone.
// A reference is the object's offset in the heap, shifted. The program holds that same word, so a
// load or a store converts nothing and following a reference is one addressing mode.
//
//   Narrow<T>  31                            T T-1   0
//             |       offset >> 3             | 0...0 |      heaps to 32 GB >> T
//
//   Wide<T>,   63        48 47     40 39          3 2   0
//   NanBoxed  |     0      | colours |  offset >> 3 | 000 |
//
// A word with any of its low T bits set is an immediate; under NanBoxed, so is one with any of its
// top 16 bits set. A collector with a load barrier takes bits 40 to 47 of a wide slot for its
// colours and never shows them to the program; the others use those bits for the offset.

#ifndef TENURE_SPEC_SLOTS_H_
#define TENURE_SPEC_SLOTS_H_

#include <cstdint>

#include "tenure/spec/arithmetic.h"

namespace tenure {

struct SlotFormat {
  uint32_t bytes;
  uint32_t shift;
  uint64_t immediate_mask;

  constexpr bool wide() const { return bytes == sizeof(uint64_t); }
  // References can name offsets below this.
  constexpr uint64_t reach() const { return uint64_t{1} << (wide() ? 48 : 32 + shift); }
};

template <unsigned kTagBits = 0>
  requires(kTagBits <= kGranuleShift)
struct Wide {
  using Word = uint64_t;
  using Widened = Wide;
  static constexpr SlotFormat kFormat = {8, 0, (1U << kTagBits) - 1};
};

template <unsigned kTagBits = 0>
  requires(kTagBits <= kGranuleShift)
struct Narrow {
  using Word = uint32_t;
  using Widened = Wide<kTagBits>;  // With the same tags.
  static constexpr SlotFormat kFormat = {4, kGranuleShift - kTagBits, (1U << kTagBits) - 1};
};

// For runtimes that add a bias to doubles so that the top 16 bits are never all zero. The low
// three bits are tags as well.
struct NanBoxed {
  using Word = uint64_t;
  using Widened = NanBoxed;
  static constexpr SlotFormat kFormat = {8, 0, 0xffff'0000'0000'0007};
};

// What a slot holds. A reference is good until the next safepoint; keep it in a root to go past
// one.
template <class Slots>
class Value {
 public:
  using Word = typename Slots::Word;

  // Null.
  constexpr Value() = default;

  // `word` is null, an immediate, or the word() of a reference that is still good.
  static constexpr Value FromWord(Word word) { return Value(word); }

  constexpr Word word() const { return word_; }
  constexpr bool is_null() const { return word_ == 0; }
  constexpr bool is_immediate() const { return (word_ & kImmediateMask) != 0; }
  constexpr bool is_reference() const { return IsReferenceWord(word_, kImmediateMask); }

  friend constexpr bool operator==(Value, Value) = default;

 private:
  static constexpr Word kImmediateMask = static_cast<Word>(Slots::kFormat.immediate_mask);

  explicit constexpr Value(Word word) : word_(word) {}

  Word word_ = 0;
};

}  // namespace tenure

#endif  // TENURE_SPEC_SLOTS_H_
