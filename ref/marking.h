// The reference collector's marking, written once over a small machine. Tracer runs it on a Graph,
// and ref/proof runs the same text on Z3 terms, so every branch on the heap and every loop over it
// goes through the machine.
//
// Strengths are marked one after another, strongest first; an object keeps its first mark. Within a
// strength there are three kinds of work, each done in constant time:
//
//   a cursor      shade one ordinary slot, and move on to the next
//   a reference   shade its referent, or defer it to the next strength
//   an ephemeron  shade its value, or wait until its key is marked
//
// An ephemeron is also a reference, as weak as a phantom, to its key. It waits at most once, so a
// chain of them takes linear time in any order.
//
// A machine supplies the types Word, Index and Bool, and:
//
//   If(condition, then [, otherwise]), While(condition, body), ForEachRoot(strength, body)
//   IsObject(word), Is(object, kind), SlotCount(object), Slot(object, index), IndexOf(number)
//   IsMarked(object), Mark(object, strength)
//   PushCursor(object, index), HasCursor(), PopCursor()
//   PushReference(object), HasReference(), PopReference()
//   PushEphemeron(object), HasEphemeron(), PopEphemeron()
//   Defer(reference), RetryDeferred()       which pushes every deferred reference again
//   Await(key, ephemeron), Wake(key)        which pushes every ephemeron that awaits the key

#ifndef TENURE_REF_MARKING_H_
#define TENURE_REF_MARKING_H_

#include "tenure/spec/layout.h"
#include "tenure/spec/reachability.h"

namespace tenure::ref {

template <class M>
class Marking {
 public:
  explicit Marking(M& machine) : m_(machine) {}

  // Starts with nothing marked, and marks exactly what is reachable at `weakest` or more, each
  // object with its strength (proof: MarksExactlyTheReachable).
  void Run(Strength weakest) {
    for (const Strength strength : kStrongestFirst) {
      if (strength < weakest) return;
      strength_ = strength;
      m_.RetryDeferred();
      m_.ForEachRoot(strength, [&](const Word& root) { Shade(root); });
      m_.While([&] { return m_.HasCursor() || m_.HasReference() || m_.HasEphemeron(); },
               [&] { Step(); });
    }
  }

 private:
  using Word = typename M::Word;
  using Index = typename M::Index;
  using Bool = typename M::Bool;

  void Step() {
    const auto step_other = [&] {
      m_.If(m_.HasReference(), [&] { StepReference(); }, [&] { StepEphemeron(); });
    };
    m_.If(m_.HasCursor(), [&] { StepCursor(); }, step_other);
  }

  void StepCursor() {
    const auto [object, index] = m_.PopCursor();
    ScanFrom(object, index + 1);
    Shade(m_.Slot(object, index));
  }

  void StepReference() {
    const Word reference = m_.PopReference();
    const Bool follow = (m_.Is(reference, ObjectKind::kSoft) && strength_ <= Strength::kSoft) ||
                        (m_.Is(reference, ObjectKind::kWeak) && strength_ <= Strength::kWeak) ||
                        strength_ <= Strength::kPhantom;
    const Word referent = m_.Slot(reference, m_.IndexOf(kReferentSlot));
    m_.If(follow, [&] { Shade(referent); }, [&] { m_.Defer(reference); });
  }

  void StepEphemeron() {
    const Word ephemeron = m_.PopEphemeron();
    const Word key = m_.Slot(ephemeron, m_.IndexOf(kReferentSlot));
    const Word value = m_.Slot(ephemeron, m_.IndexOf(kEphemeronValueSlot));
    m_.If(IsUnmarkedObject(key), [&] { m_.Await(key, ephemeron); }, [&] { Shade(value); });
  }

  void Shade(const Word& word) {
    m_.If(IsUnmarkedObject(word), [&] {
      m_.Mark(word, strength_);
      m_.Wake(word);
      const auto scan_plain = [&] { ScanFrom(word, m_.IndexOf(0)); };
      m_.If(m_.Is(word, ObjectKind::kPlain), scan_plain, [&] { Discover(word); });
    });
  }

  void Discover(const Word& reference) {
    m_.PushReference(reference);
    m_.If(
        m_.Is(reference, ObjectKind::kEphemeron),
        [&] {
          m_.PushEphemeron(reference);
          ScanFrom(reference, m_.IndexOf(kEphemeronValueSlot + 1));
        },
        [&] { ScanFrom(reference, m_.IndexOf(kReferentSlot + 1)); });
  }

  void ScanFrom(const Word& object, const Index& index) {
    m_.If(index < m_.SlotCount(object), [&] { m_.PushCursor(object, index); });
  }

  Bool IsUnmarkedObject(const Word& word) { return m_.IsObject(word) && !m_.IsMarked(word); }

  M& m_;
  Strength strength_ = Strength::kStrong;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_MARKING_H_
