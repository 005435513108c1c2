// Moves with special layouts, external memory and the heap walk.

#include "props/generate/author.h"

namespace tenure::props {

using enum OpKind;

void Author::EmitMake(Name name, Trait trait) {
  const uint64_t region = options_.region_bytes;
  const uint64_t bytes = choices_.OneIn(12) ? choices_.Between(region / 8, region)
                                            : choices_.Among({0, 8, 20, 100, 600});
  Emit(kMake, {name},
       {choices_.OneIn(4) ? 1U : 0U, static_cast<uint64_t>(trait), choices_.Among({1, 2, 0, 5, 40}),
        bytes});
}

void Author::MakeSpecial() {
  using enum Trait;
  const Name name = AnyName();
  EmitMake(name, choices_.Among<Trait>({kImmovable, kImmovable, kTraced, kTraced, kDestructor,
                                        kDestructor, kImmovableTraced, kPlain}));
  MaybeBury(name);
}

// Native storage has no barrier, so only the copy made at the start of marking saves the object.
void Author::HideInNative() {
  const Name holder = AnyName();
  const Name hidden = AnyName();
  if (holder == hidden) return;
  EmitMake(holder, Trait::kTraced);
  choices_.OneIn(3) ? EmitMake(hidden, Trait::kTraced) : EmitNew(hidden);
  Emit(kStore, {holder, hidden});
  if (choices_.OneIn(3)) Emit(kStore, {hidden, holder});
  Emit(kDrop, {hidden});
  choices_.OneIn(2) ? CollectFully() : CollectYoung();
  Emit(kMark, {}, {static_cast<uint64_t>(CyclePoint::kStarted)});
  Emit(kSwap, {hidden, holder, kNull});
  MaybeBury(holder);
}

// Every other one dies, and after a collection others are put in the holes.
void Author::PerforateImmovables() {
  const Name head = AnyName();
  const auto immovable = static_cast<uint64_t>(Trait::kImmovable);
  for (uint64_t round = 0; round < 2; ++round) {
    Repeat(choices_.Magnitude(16), [&] {
      Emit(kMake, {Sketch::kScratch}, {0, immovable, 1, choices_.Among({0, 24, 520})});
      Emit(kMake, {Sketch::kScratch}, {0, immovable, 2, choices_.Among({0, 24, 520})});
      Emit(kStore, {Sketch::kScratch, head});
      Emit(kSet, {head, Sketch::kScratch});
    });
    Emit(kDrop, {Sketch::kScratch});
    if (round == 0)
      choices_.OneIn(3) ? CollectFully() : choices_.OneIn(2) ? CollectMixed() : AdvanceCycle();
  }
}

void Author::UseExternalMemory() {
  Emit(kExternal, {},
       {choices_.OneIn(3) ? 1U : 0U, choices_.Magnitude(4 * options_.max_heap_bytes)});
}

void Author::WalkHeap() { Emit(kWalk); }

}  // namespace tenure::props
