#include "tenure/spec/reachability.h"

#include <algorithm>
#include <utility>

namespace tenure {
namespace {

bool KeyLives(const AbstractHeap::Object& object, const ObjectSet& set) {
  if (object.kind != ObjectKind::kEphemeron) return false;
  const std::optional<size_t> key = object.slots[kReferentSlot];
  return !key.has_value() || set[*key];
}

ObjectSet LeastFixpoint(const AbstractHeap& heap, Strength strength) {
  ObjectSet set(heap.objects.size());
  while (true) {
    ObjectSet next = Demanded(heap, strength, set);
    if (next == set) return set;
    set = std::move(next);
  }
}

}  // namespace

ObjectSet Demanded(const AbstractHeap& heap, Strength strength, const ObjectSet& set) {
  ObjectSet demanded(set.size());
  for (size_t holder = 0; holder < set.size(); ++holder) {
    const AbstractHeap::Object& object = heap.objects[holder];
    if (object.root >= strength) demanded[holder] = true;
    if (!set[holder]) continue;
    const auto is = [&](ObjectKind kind) { return object.kind == kind; };
    for (size_t slot = 0; slot < object.slots.size(); ++slot) {
      const std::optional<size_t> target = object.slots[slot];
      if (target.has_value() && Retains(strength, is, slot, KeyLives(object, set))) {
        demanded[*target] = true;
      }
    }
  }
  return demanded;
}

std::vector<Strength> StrengthsOf(const AbstractHeap& heap) {
  std::vector<Strength> strengths(heap.objects.size(), Strength::kNone);
  for (const Strength strength : kStrongestFirst) {
    const ObjectSet reachable = LeastFixpoint(heap, strength);
    for (size_t object = 0; object < strengths.size(); ++object) {
      if (reachable[object]) strengths[object] = std::max(strengths[object], strength);
    }
  }
  return strengths;
}

}  // namespace tenure
