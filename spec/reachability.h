// What it means for an object to be reachable.
//
// At each strength, the reachable objects are the LEAST set that
//
//   1. holds every root of at least that strength, and
//   2. holds the object in each slot that retains, in each object that it holds.
//
// `Retains` below says which slots do. It only turns from false to true as the set grows or the
// strength falls, so the least set exists, and each strength's set holds the one before. An
// object's strength is the greatest at which it is reachable.
//
// Nothing here is an algorithm for a collector. It is what `ref` is tested and proved against.

#ifndef TENURE_SPEC_REACHABILITY_H_
#define TENURE_SPEC_REACHABILITY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tenure/spec/layout.h"

namespace tenure {

// A greater value is stronger.
enum class Strength : uint8_t {
  kNone,
  kPhantom,  // Also through phantom references, ephemeron keys and weak handles.
  kFinal,    // Also from the objects whose finalizer is registered and not yet due.
  kWeak,     // Also through weak references.
  kSoft,     // Also through soft references.
  kStrong,   // From the program's roots, due finalizers and enqueued references.
};

inline constexpr std::array kStrongestFirst = {Strength::kStrong, Strength::kSoft, Strength::kWeak,
                                               Strength::kFinal, Strength::kPhantom};

// Whether slot number `slot` retains at `strength`. `is(kind)` says whether its object is of a
// kind, and `key_lives` whether that object's key is in the set or is no object at all.
// A template, so that the proof of `ref` reads the same text as a formula.
template <class Index, class IsKind, class Bool>
Bool Retains(Strength strength, IsKind is, const Index& slot, const Bool& key_lives) {
  constexpr int kReferent = kReferentSlot;
  constexpr int kValue = kEphemeronValueSlot;
  const Bool referent_retains = (is(ObjectKind::kSoft) && strength <= Strength::kSoft) ||
                                (is(ObjectKind::kWeak) && strength <= Strength::kWeak) ||
                                strength <= Strength::kPhantom;
  return is(ObjectKind::kPlain) || (slot == kReferent && referent_retains) ||
         (slot == kValue && (!is(ObjectKind::kEphemeron) || key_lives)) || slot > kValue;
}

// A heap as the definition sees it. Objects are named by their index.
struct AbstractHeap {
  struct Object {
    ObjectKind kind = ObjectKind::kPlain;
    Strength root = Strength::kNone;  // Of the strongest root that holds it.
    // Numbered as in layout.h. Null and immediates are empty.
    std::vector<std::optional<size_t>> slots;
  };

  std::vector<Object> objects;
};

using ObjectSet = std::vector<bool>;

// What rules 1 and 2 demand of a set that holds `set`.
ObjectSet Demanded(const AbstractHeap& heap, Strength strength, const ObjectSet& set);

// Each object's strength, by applying Demanded to the empty set until nothing changes. Quadratic.
std::vector<Strength> StrengthsOf(const AbstractHeap& heap);

}  // namespace tenure

#endif  // TENURE_SPEC_REACHABILITY_H_
