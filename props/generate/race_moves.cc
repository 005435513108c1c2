// Moves in which mutators run at once. Each is a few short sections that meet at one slot, header
// or phase, since a schedule finds a race the sooner, the less else there is to run.

#include "props/generate/author.h"

namespace tenure::props {

using enum OpKind;

void Author::Race(absl::FunctionRef<void(Name)> section) {
  Emit(kTogether, {}, {choices_.Below(1000)});
  const uint64_t threads = choices_.Among({2, 2, 2, 3, 4});
  for (uint64_t thread = 0; thread < threads; ++thread) {
    Emit(kThread, {}, {thread});
    section(Sketch::kScratch - thread);
    if (choices_.OneIn(6)) Emit(kDetach);
  }
  Emit(kEnd);
}

// What the collector may be doing meanwhile.
void Author::Meddle() {
  (this->*choices_.Among<void (Author::*)()>({&Author::Refine, &Author::Refine, &Author::Refine,
                                              &Author::AdvanceCycle, &Author::AdvanceCycle,
                                              &Author::StepCycle, &Author::CollectYoung,
                                              &Author::CollectYoung, &Author::Churn}))();
}

void Author::RaceAnyMoves() {
  Race([&](Name /*own*/) {
    for (uint64_t moves = choices_.Magnitude(12); moves > 0; --moves) {
      const Move& move = PickMove();
      if (move.needs != Feature::kThreads) (this->*move.write)();
    }
  });
}

void Author::UseSlot(Slot slot, Slot other, Name own) {
  switch (choices_.Below(8)) {
    case 0:
      Emit(kLoad, {own, slot.holder}, {slot.index});
      return Emit(kRead, {own});
    case 1:
      return Emit(kCopy, {slot.holder, other.holder}, {slot.index, other.index, 1});
    case 2:
      return Emit(kSwap, {own, slot.holder, kNull}, {slot.index});
    case 3:
      return Emit(kClone, {own, slot.holder});
    default:
      EmitNew(own);
  }
  switch (choices_.Below(4)) {
    case 0:
      return Emit(kSwap, {own, slot.holder, own}, {slot.index});
    case 1:
      return Emit(kCas, {slot.holder, kNull, own}, {slot.index});
    default:
      return Emit(kStore, {slot.holder, own}, {slot.index});
  }
}

void Author::RaceOnSlot() {
  const std::optional<Slot> slot = AnySlot();
  const std::optional<Slot> other = AnySlot();
  if (!slot || !other) return;
  const uint64_t meddles_one_in = choices_.Among({2, 4, 100});
  if (choices_.OneIn(2)) Emit(kStore, {slot->holder, kNull}, {slot->index});
  // Where objects move beside the mutators, the slot is then stale and its object still to move.
  if (choices_.OneIn(4)) {
    EmitNew(Sketch::kScratch);
    Emit(kStore, {slot->holder, Sketch::kScratch}, {slot->index});
    Emit(kDrop, {Sketch::kScratch});
    Emit(kMark, {}, {static_cast<uint64_t>(CyclePoint::kRebuilt)});
  }
  Race([&](Name own) {
    for (uint64_t uses = choices_.Between(1, 4); uses > 0; --uses) {
      choices_.OneIn(meddles_one_in) ? Meddle() : UseSlot(*slot, *other, own);
    }
    Emit(kDrop, {own});
  });
  // Before another store can make up for a card that is missing.
  if (choices_.OneIn(2)) CollectYoung();
}

// The object is new, so that its hash and its finalizer are still to be had.
void Author::RaceOnHeader() {
  const Name object = choices_.Between(1, Sketch::kScratch - 4);
  const OpKind finalizer = plan_.features.has(Feature::kFinalizers) ? kFinalizer : kHash;
  const OpKind favourite = choices_.Among<OpKind>({kHash, kBits, finalizer});
  choices_.OneIn(2) ? Emit(kNew, {object}, {0, 200}) : EmitNew(object);
  Race([&](Name /*own*/) {
    const OpKind kind = choices_.OneIn(2) ? favourite : choices_.Among<OpKind>({kHash, finalizer});
    Emit(kind, {object}, {kind == kBits ? choices_.Between(1, header::RuntimeBits::kMax) : 0});
  });
  Emit(kHash, {object});
  Emit(kRead, {object});
}

// Some threads drive the collector, and the rest need its barriers.
void Author::RaceWithCollector() {
  Race([&](Name own) {
    const bool drives = own == Sketch::kScratch || choices_.OneIn(3);
    for (uint64_t moves = choices_.Between(1, 3); moves > 0; --moves) {
      if (drives) {
        Meddle();
      } else if (choices_.OneIn(8)) {
        Emit(kDetach);
      } else {
        choices_.OneIn(2) ? Hide() : Attach();
      }
    }
  });
}

}  // namespace tenure::props
