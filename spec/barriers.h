// G1's barrier protocols, written once over a small machine. `fast` instantiates them on memory and
// spec/proofs on Z3 terms, so every branch and every access here goes through the machine.
//
//   store(object.slot, value):
//     if marking:                          (1)
//       log(object.slot)                   (2)
//     object.slot = value                  (3)
//     if the card of object.slot is clean
//         and value is in another region:  (4)
//       dirty that card                    (5)
//
// (2) keeps the snapshot. Without it a mutator loads the only reference to X into a root that was
// scanned at Concurrent Start, overwrites the slot before the marker gets there, and X is freed.
// (5) lets a pause find references into the collection set without scanning the old regions.
//
// There is no safepoint between (1) and (5), and both `marking` and the mutator's card table
// change only at its safepoints. That is why no fence is needed between (3) and (5): the refiner
// sweeps a table only after every mutator has left it in a handshake, which orders all their
// stores before the sweep.
//
// A machine supplies the types Word, Slot, Index and Card, and:
//
//   If(condition, body)              runs body() if the condition holds
//   Repeat(count, body)              runs body(Index) for 0 .. count-1
//   IsMarking()
//   IsReference(word)                neither null nor an immediate
//   RegionWords()                    the size of a region, in the unit of reference words
//   Load(slot, order), Store(slot, word, order), Exchange(slot, word, order)
//   CompareExchange(slot, expected, desired, order)       gives the word that it found
//   SlotAt(slot, index)              the slot `index` further on
//   Enqueue(word)                    into this mutator's SATB buffer
//   CardOf(slot)                     in this mutator's card table
//   ForEachCard(slot, count, body)   runs body(Card) for each card that `count` slots touch
//   IsClean(card, order), MarkCard(card, order)

#ifndef TENURE_SPEC_BARRIERS_H_
#define TENURE_SPEC_BARRIERS_H_

#include <atomic>

#include "tenure/spec/arithmetic.h"

namespace tenure::barrier {

template <class M>
void LogIfReference(M& m, typename M::Word word) {
  m.If(m.IsReference(word), [&] { m.Enqueue(word); });
}

// Makes `word` part of the snapshot.
template <class M>
void KeepAlive(M& m, typename M::Word word) {
  m.If(m.IsMarking(), [&] { LogIfReference(m, word); });
}

// Relaxed: the marker follows a logged word only if its object is older than the cycle.
template <class M>
void LogOverwritten(M& m, typename M::Slot slot) {
  LogIfReference(m, m.Load(slot, std::memory_order_relaxed));
}

template <class M>
void PreWrite(M& m, typename M::Slot slot) {
  m.If(m.IsMarking(), [&] { LogOverwritten(m, slot); });
}

// Reading first keeps a hot card's cache line shared. Any card that is not clean will be scanned.
template <class M>
void DirtyCard(M& m, typename M::Card card) {
  m.If(m.IsClean(card, std::memory_order_relaxed),
       [&] { m.MarkCard(card, std::memory_order_relaxed); });
}

// The card is tested first. It is seldom clean, since even a young region's start dirty, whereas a
// branch on the value is unpredictable and may have to wait for a load that missed the cache.
template <class M>
void PostWrite(M& m, typename M::Word object, typename M::Slot slot, typename M::Word value) {
  const auto card = m.CardOf(slot);
  m.If(m.IsClean(card, std::memory_order_relaxed), [&] {
    m.If(InDifferentRegions(object, value, m.RegionWords()),
         [&] { m.If(m.IsReference(value), [&] { m.MarkCard(card, std::memory_order_relaxed); }); });
  });
}

template <class M>
void PreWriteRange(M& m, typename M::Slot first, typename M::Index count) {
  m.If(m.IsMarking(), [&] {
    m.Repeat(count, [&](typename M::Index i) { LogOverwritten(m, m.SlotAt(first, i)); });
  });
}

template <class M>
void PostWriteRange(M& m, typename M::Slot first, typename M::Index count) {
  m.ForEachCard(first, count, [&](typename M::Card card) { DirtyCard(m, card); });
}

// Acquire: pairs with the release in Publish, so that the object read is seen initialised.
template <class M>
typename M::Word Load(M& m, typename M::Slot slot) {
  return m.Load(slot, std::memory_order_acquire);
}

// Release: pairs with the acquire in Load.
template <class M>
void Publish(M& m, typename M::Slot slot, typename M::Word value) {
  m.Store(slot, value, std::memory_order_release);
}

template <class M>
void Store(M& m, typename M::Word object, typename M::Slot slot, typename M::Word value) {
  PreWrite(m, slot);
  Publish(m, slot, value);
  PostWrite(m, object, slot, value);
}

// Logging after the write is soon enough, since Remark cannot come in between.
// Acquire and release: as Load and Publish.
template <class M>
typename M::Word Exchange(M& m, typename M::Word object, typename M::Slot slot,
                          typename M::Word value) {
  const typename M::Word previous = m.Exchange(slot, value, std::memory_order_acq_rel);
  KeepAlive(m, previous);
  PostWrite(m, object, slot, value);
  return previous;
}

// Acquire and release: as Load and Publish.
template <class M>
typename M::Word CompareExchange(M& m, typename M::Word object, typename M::Slot slot,
                                 typename M::Word expected, typename M::Word desired) {
  const typename M::Word found =
      m.CompareExchange(slot, expected, desired, std::memory_order_acq_rel);
  m.If(found == expected, [&] {
    KeepAlive(m, found);
    PostWrite(m, object, slot, desired);
  });
  return found;
}

// `order` maps the step to the index that it copies, so that ranges may overlap.
template <class M, class Order>
void Copy(M& m, typename M::Slot from, typename M::Slot to, typename M::Index count, Order order) {
  PreWriteRange(m, to, count);
  m.Repeat(count, [&](typename M::Index step) {
    const typename M::Index i = order(step);
    Publish(m, m.SlotAt(to, i), Load(m, m.SlotAt(from, i)));
  });
  PostWriteRange(m, to, count);
}

template <class M>
void Fill(M& m, typename M::Slot first, typename M::Index count, typename M::Word value) {
  PreWriteRange(m, first, count);
  m.Repeat(count, [&](typename M::Index i) { Publish(m, m.SlotAt(first, i), value); });
  m.If(m.IsReference(value), [&] { PostWriteRange(m, first, count); });
}

// The marker does not follow a weak slot, so what is read from one may be outside the snapshot.
template <class M>
typename M::Word LoadWeak(M& m, typename M::Slot slot) {
  const typename M::Word referent = Load(m, slot);
  KeepAlive(m, referent);
  return referent;
}

}  // namespace tenure::barrier

#endif  // TENURE_SPEC_BARRIERS_H_
