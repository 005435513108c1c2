// Z's barrier protocols, written once over a small machine, as barriers.h is. They make coloured
// slots behave as plain ones while objects move, and G1's SATB barriers run on top of them.
//
//   63        48 47   42  41  40 39          3 2   0
//  |     0      | spare | colour |  offset >> 3 | 000 |     a reference in a slot
//
// A reference in a slot has one of two colours, and each Relocate Start makes the other one good.
// A word of the bad colour is stale: its object may have moved. The program sees no colour.
//
//   load(slot):
//     word = *slot
//     if word is stale:                                (1)
//       to = relocate(word)                            (2)
//       compare-and-set(slot, word, good colour + to)  (3)
//
//   relocate(from):
//     if this thread is first to claim from's entry:   (4)
//       copy the object, and put its new place there
//     wait for the entry
//
// Without (1) a mutator would write to an object behind its copier (proof:
// MutatorsHoldNothingStale). A plain store at (3) would undo another mutator's newer one (proof:
// HealingKeepsNewerStores), and without (4) two copiers would each go on with their own (proof:
// OneVersionOfEachObject). Claiming before copying also means that nobody else reads the old place,
// which is free as soon as every entry of its region is filled. Colours change only in pauses, and
// there is no safepoint in here.
//
// A machine supplies the types Word and Slot, and:
//
//   If(condition, body), Choose(condition, then, otherwise)     the second gives a Word
//   Load, Store, Exchange, CompareExchange                      as in barriers.h
//   IsStale(word), Colour(value), Uncolour(word)                by the functions below
//   HealSlowly(slot, word)                                      Heal, out of line
//   IsInRelocationSet(from)
//   TryClaim(from)
//   Copy(from)                     gives the new place, which is `from` if there is no room
//   Forward(from, to, order), AwaitForwardee(from, order)

#ifndef TENURE_SPEC_COLOURS_H_
#define TENURE_SPEC_COLOURS_H_

#include <atomic>
#include <cstdint>

#include "tenure/spec/arithmetic.h"

namespace tenure::colour {

inline constexpr uint64_t kOffsetBits = 40;
inline constexpr uint64_t kFirst = uint64_t{1} << kOffsetBits;
inline constexpr uint64_t kBoth = 3 * kFirst;

// The proofs' words have a Select of their own.
constexpr uint64_t Select(bool condition, uint64_t then, uint64_t otherwise) {
  return condition ? then : otherwise;
}

// An immediate may have any bits where a reference has its colour.
template <class Word>
constexpr auto IsStale(Word word, Word bad, Word immediate_mask) {
  return (word & bad) != 0 && (word & immediate_mask) == 0;
}

template <class Word>
constexpr Word Colour(Word value, Word good, Word immediate_mask) {
  return Select(IsReferenceWord(value, immediate_mask), value | good, value);
}

template <class Word>
constexpr Word Uncolour(Word word, Word immediate_mask) {
  return Select((word & immediate_mask) == 0, word & ~kBoth, word);
}

// Release and acquire: whoever learns the new place sees the copy.
template <class M>
typename M::Word Relocate(M& m, typename M::Word from) {
  m.If(m.TryClaim(from), [&] { m.Forward(from, m.Copy(from), std::memory_order_release); });
  return m.AwaitForwardee(from, std::memory_order_acquire);
}

// Release: a load that finds the healed word does not look at the entry, and must see the copy too.
template <class M>
typename M::Word Heal(M& m, typename M::Slot slot, typename M::Word word) {
  const auto from = m.Uncolour(word);
  const auto to =
      m.Choose(m.IsInRelocationSet(from), [&] { return Relocate(m, from); }, [&] { return from; });
  m.CompareExchange(slot, word, m.Colour(to), std::memory_order_release);
  return to;
}

template <class M>
typename M::Word Load(M& m, typename M::Slot slot, std::memory_order order) {
  const auto word = m.Load(slot, order);
  return m.Choose(
      m.IsStale(word), [&] { return m.HealSlowly(slot, word); }, [&] { return m.Uncolour(word); });
}

template <class M>
void Store(M& m, typename M::Slot slot, typename M::Word value, std::memory_order order) {
  m.Store(slot, m.Colour(value), order);
}

// After a load, the slot stays good until the next pause, whoever writes it.
template <class M>
void MakeGood(M& m, typename M::Slot slot) {
  Load(m, slot, std::memory_order_relaxed);
}

template <class M>
typename M::Word Exchange(M& m, typename M::Slot slot, typename M::Word value,
                          std::memory_order order) {
  MakeGood(m, slot);
  return m.Uncolour(m.Exchange(slot, m.Colour(value), order));
}

template <class M>
typename M::Word CompareExchange(M& m, typename M::Slot slot, typename M::Word expected,
                                 typename M::Word desired, std::memory_order order) {
  MakeGood(m, slot);
  return m.Uncolour(m.CompareExchange(slot, m.Colour(expected), m.Colour(desired), order));
}

}  // namespace tenure::colour

#endif  // TENURE_SPEC_COLOURS_H_
