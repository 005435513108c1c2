// Moves that build and change the graph.

#include <algorithm>

#include "props/generate/author.h"

namespace tenure::props {

using enum OpKind;
constexpr Name kScratch = Sketch::kScratch;

void Author::NewSmall() { EmitNew(AnyName()); }

void Author::NewLarge() { EmitLarge(AnyName()); }

// A young object that only one slot holds, which the post-barrier must record.
void Author::Attach() {
  const std::optional<Slot> slot = AnySlot();
  if (!slot) return;
  EmitNew(kScratch);
  EmitWrite(*slot, kScratch);
  Emit(kDrop, {kScratch});
}

void Author::Link() {
  const std::optional<Slot> slot = AnySlot();
  if (!slot) return;
  const Name value = AnyObject();
  if (choices_.OneIn(10)) return Emit(kCas, {slot->holder, AnyName(), value}, {slot->index});
  EmitWrite(*slot, value);
  if (value != slot->holder) Release(value);
}

void Author::Unlink() {
  if (const std::optional<Slot> edge = AnyEdge()) EmitWrite(*edge, kNull);
}

void Author::Follow() {
  const std::optional<Slot> slot = choices_.OneIn(6) ? AnySlot() : AnyEdge();
  if (slot) Emit(kLoad, {AnyName(), slot->holder}, {slot->index});
}

// Takes what may be an object's only edge to where a marker has already been: a root, or another
// object. Only the pre-barrier then saves it.
void Author::Hide() {
  const std::optional<Slot> edge = AnyEdge();
  const Name hidden = AnyName();
  if (!edge || hidden == edge->holder) return;
  if (choices_.OneIn(4)) {
    Emit(kSwap, {hidden, edge->holder, kNull}, {edge->index});
  } else {
    Emit(kLoad, {hidden, edge->holder}, {edge->index});
    EmitWrite(*edge, choices_.OneIn(4) ? AnyName() : kNull);
  }
  MaybeBury(hidden);
}

// A parent from the snapshot dies before it is traced, and its memory may be used again, while its
// child lives on in a root.
void Author::Abandon() {
  const Name child = AnyName();
  const bool with_slots = !choices_.OneIn(3);
  choices_.OneIn(4) ? EmitNew(kScratch) : EmitHumongous(kScratch, with_slots);
  EmitNew(child);
  Emit(kStore, {kScratch, child});
  Emit(kDrop, {child});
  const std::optional<Slot> grave = choices_.OneIn(3) ? std::nullopt : AnySlot();
  if (choices_.OneIn(2)) CollectFully();
  if (grave) {
    Emit(kStore, {grave->holder, kScratch}, {grave->index});
    Emit(kDrop, {kScratch});
  }
  Emit(kMark, {}, {static_cast<uint64_t>(CyclePoint::kStarted)});
  if (choices_.OneIn(3)) Emit(kMarkStep, {}, {choices_.Magnitude(16)});
  if (grave) Emit(kSwap, {kScratch, grave->holder, kNull}, {grave->index});
  Emit(kLoad, {child, kScratch});
  Emit(kDrop, {kScratch});
  CollectYoung();
  if (choices_.OneIn(2)) return;
  EmitHumongous(kScratch, choices_.OneIn(2));
  Emit(kMarkStep, {}, {choices_.Magnitude(16)});
  Emit(kDrop, {kScratch});
  CollectYoung();
}

// Logs one object until the marker is far behind, and hides it, in that cycle or the next.
void Author::Flood() {
  const std::optional<Slot> edge = AnyEdge();
  const Name hidden = AnyName();
  if (!edge || hidden == edge->holder) return;
  const auto rewrite = [&](uint64_t times) {
    Emit(kMark, {}, {static_cast<uint64_t>(CyclePoint::kStarted)});
    Emit(kLoad, {hidden, edge->holder}, {edge->index});
    Repeat(times, [&] { Emit(kStore, {edge->holder, hidden}, {edge->index}); });
  };
  if (choices_.OneIn(2)) CollectFully();
  rewrite(70 * std::min<uint64_t>(options_.satb_buffer_entries, 3));
  if (choices_.OneIn(2)) {
    Emit(kDrop, {hidden});
    Emit(kMark, {}, {static_cast<uint64_t>(CyclePoint::kIdle)});
    rewrite(choices_.Below(3));
  }
  Emit(kStore, {edge->holder, kNull}, {edge->index});
}

void Author::Drop() {
  if (choices_.OneIn(4)) return Emit(kSet, {AnyName(), AnyName()});
  if (const Name name = AnyObject()) Emit(kDrop, {name});
}

void Author::CopyRange() {
  const std::optional<Slot> from = choices_.OneIn(2) ? AnySlot() : AnyEdge();
  const std::optional<Slot> to = AnySlot();
  if (!from || !to) return;
  const uint64_t room = std::min(sketch_.At(from->holder)->slots - from->index,
                                 sketch_.At(to->holder)->slots - to->index);
  if (room > sketch_.At(from->holder)->slots) return;
  Emit(kCopy, {from->holder, to->holder}, {from->index, to->index, choices_.Below(room + 1)});
}

// Many cards that point into one region fill its remembered set.
void Author::FillRange() {
  const std::optional<Slot> slot = AnySlot();
  if (!slot) return;
  const uint64_t first = choices_.OneIn(2) ? slot->index : 0;
  const uint64_t room = sketch_.At(slot->holder)->slots - first;
  const Name value = choices_.OneIn(4) ? kNull : Victim();
  Emit(kFill, {slot->holder, value}, {first, choices_.OneIn(2) ? choices_.Below(room + 1) : room});
  if (value != kNull) Release(value);
}

void Author::Clone() {
  const Name original = PickName(
      [&](Name name) { return sketch_.At(name) && sketch_.At(name)->kind == ObjectKind::kPlain; });
  if (original == kNull) return;
  const Name copy = AnyName();
  Emit(kClone, {copy, original});
  if (copy != original) Release(original);
}

void Author::Touch() {
  const Name name = AnyObject();
  if (name == kNull) return;
  const OpKind kind = choices_.Among<OpKind>({kHash, kHash, kRead, kRead, kRewrite, kBits});
  Emit(kind, {name}, {kind == kBits ? choices_.Below(header::RuntimeBits::kMax + 1) : 0});
}

// A collector that takes this for a reference keeps a dead object, or changes the immediate.
void Author::Disguise() {
  const Name model = choices_.OneIn(4) ? kNull : AnyObject();
  const Name name = AnyName();
  const uint64_t tag = choices_.Below(19);
  if (model == kNull) {
    Emit(kImmediate, {name}, {choices_.Magnitude(kMaxImmediate + 1) - 1, tag});
  } else {
    Emit(kLookalike, {name, model}, {tag});
  }
  const std::optional<Slot> slot = AnySlot();
  if (slot && slot->holder != name) EmitWrite(*slot, name);
  if (plan_.features.has(Feature::kReferences) && choices_.OneIn(8)) {
    Emit(kReference, {AnyName(), name}, {choices_.Below(3)});
  }
}

// Two lists that share their regions leave them half empty when one dies.
void Author::GrowList() {
  const std::array heads = {AnyName(), AnyName()};
  const uint64_t lists = choices_.Between(1, 2);
  const uint64_t bytes = choices_.Among({0, 16, 100, 400, 900});
  const uint64_t most = std::min<uint64_t>(options_.max_heap_bytes / 8 / (bytes + 24), 100);
  Repeat(choices_.Magnitude(most), [&] {
    for (const Name head : std::span(heads).first(lists)) {
      Emit(kNew, {kScratch}, {2, bytes});
      Emit(kStore, {kScratch, head});
      Emit(kSet, {head, kScratch});
    }
  });
  Emit(kDrop, {kScratch});
}

// Many children at once overflow a mark stack and a worker's queue.
void Author::FanOut() {
  const Name parent = AnyName();
  const uint64_t children = 2 + choices_.Magnitude(150);
  const Name grandchild = AnyName();
  Emit(kNew, {parent}, {children});
  Repeat(children, [&] {
    Emit(kCopy, {parent, parent}, {0, 1, children - 1});
    Emit(kNew, {kScratch}, {1});
    Emit(kStore, {kScratch, grandchild});
    Emit(kStore, {parent, kScratch});
  });
  Emit(kDrop, {kScratch});
}

// Many cards of several regions that point at one object take its remembered set through its tiers.
void Author::FanIn() {
  const Name array = AnyName();
  const uint64_t slots = choices_.Between(options_.region_bytes / 4, options_.region_bytes / 2);
  Emit(kNew, {array}, {slots});
  const bool humongous = choices_.OneIn(3);
  if (humongous) EmitHumongous(kScratch, /*with_slots=*/false);
  const Name target = humongous ? kScratch : Victim();
  Emit(kFill, {array, target}, {0, slots});
  Release(target);
  if (choices_.OneIn(2)) Refine();
}

// Fills the heap with live objects, to its limit or nearly.
void Author::Exhaust() {
  const Name hoard = AnyName();
  const uint64_t region = options_.region_bytes;
  const uint64_t bytes =
      std::max(choices_.Between(region / 4, choices_.Among({region / 2, 3 * region})),
               options_.max_heap_bytes / 64);
  const uint64_t count = options_.max_heap_bytes / AlignUp(bytes, bytes > region / 2 ? region : 8);
  const uint64_t rounds = choices_.Between(count / 2 + 1, count + 1);
  if (plan_.features.has(Feature::kReferences) && choices_.OneIn(2)) {
    EmitLarge(kScratch);
    Emit(kReference, {AnyName(), kScratch});
  }
  Emit(kNew, {hoard}, {rounds + 1});
  Repeat(rounds, [&] {
    Emit(kCopy, {hoard, hoard}, {0, 1, rounds});
    Emit(kNew, {kScratch}, {0, bytes});
    Emit(kStore, {hoard, kScratch});
  });
  if (choices_.OneIn(2)) {
    // Holes, which only moving humongous objects can join.
    for (uint64_t slot = 0; slot < rounds; slot += 2) Emit(kStore, {hoard, kNull}, {slot});
    Emit(kNew, {kScratch}, {0, choices_.Between(region, options_.max_heap_bytes / 2)});
  }
  Emit(kDrop, {kScratch});
  if (!choices_.OneIn(8)) Emit(kDrop, {hoard});
}

// Sizes that wrap round in 32 or 64 bits, and sizes that only an empty heap could hold.
void Author::AskTooMuch() {
  if (plan_.vast_heap) return;
  if (choices_.OneIn(3)) {
    Emit(kNew, {kScratch}, {0, choices_.Between(1, 8) * options_.max_heap_bytes / 8});
    return Emit(kDrop, {kScratch});
  }
  const uint64_t wraps = uint64_t{1} << choices_.Among({29, 30, 32, 36, 61, 62, 63});
  const uint64_t length = choices_.OneIn(8) ? UINT64_MAX : wraps + choices_.Below(4) - 1;
  const bool of_slots = choices_.OneIn(2);
  Emit(kExpectOom, {kScratch}, {of_slots ? length : 0, of_slots ? 0 : length});
}

}  // namespace tenure::props
