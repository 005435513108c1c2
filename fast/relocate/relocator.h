// Moves objects while the mutators run. spec/colours.h has the protocol.
//
//   1. Add each region of the relocation set, which gives it a forwarding table.
//   2. Start, in a pause: change the good colour, which makes every reference in the heap stale,
//      and relocate what the roots refer to.
//   3. Run: relocate the rest and free the regions. A mutator that loads a stale word relocates
//      its object first, if nobody has.
//   4. The next marking heals every stale word that is left, and the tables go.
//
// An object that moves loses its mark, so walks pass over its old place as over a dead object. One
// for which there is no room is forwarded to itself, and its region stays.

#ifndef TENURE_FAST_RELOCATE_RELOCATOR_H_
#define TENURE_FAST_RELOCATE_RELOCATOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tenure/fast/allocate/allocator.h"
#include "tenure/fast/references/reference_processor.h"
#include "tenure/fast/relocate/forwarding.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/fast/threads/gang.h"
#include "tenure/spec/colours.h"

namespace tenure::fast::inline TENURE_BUILD {

class Relocator {
 public:
  Relocator(Space& space, World& world, Allocator& allocator);

  // Beside the mutators, once marking has left no stale word. Forget drops the last round's tables.
  void Forget();
  void Add(const Region& region);

  // In a pause. Pinned regions leave the set, the colours change, and the roots' objects move.
  void Start(const Roots& roots, ReferenceProcessor& references);
  // Relocates the rest, emptiest region first, and frees each. True once all are done.
  bool Run(Gang& gang, uint32_t workers, Budget& budget);
  // In a pause. Ends relocation, or what was to be one; stale words can still be healed.
  void Finish(Gang& gang);

  // The slow half of the load barrier. Gives the word without its colour.
  uint64_t Heal(Offset slot, uint64_t word);
  // The load barrier, for the marker.
  [[gnu::always_inline]] uint64_t LoadForMarking(Offset slot) {
    const uint64_t word = objects_.At<uint64_t>(slot).Load(kRelaxed);
    return IsStale(word) ? Heal(slot, word) : word;
  }

  // Every Nth copy fails; 0 for none.
  void InjectFailures(uint64_t every) { failure_every_.Store(every, kRelaxed); }

  // These change nothing, and are for checking.
  bool IsStale(uint64_t word) const {
    return colour::IsStale(word, good_ ^ colour::kBoth, objects_.format().immediate_mask);
  }
  // Whether a slot may hold this word: stale only from Relocate Start until marking has ended.
  bool IsWellColoured(uint64_t word, bool marked_since) const;
  // Of an object that was in the set: where it is by now.
  Offset PeekForwardee(Offset object) const;
  // What a slot's word stands for now, without its colour.
  uint64_t Peek(uint64_t word) const;
  // Of an object in use.
  bool IsPending(Offset object) const;

 private:
  class Machine;

  struct Task {
    Region* region;
    uint64_t next_card = 0;
  };

  Forwarding* TableOf(Offset object) const {
    return tables_[RegionIndexOf(object, space_.region_shift())].get();
  }
  std::optional<Task> Take();
  // False if the budget ran out first.
  bool Relocate(Machine& machine, Task& task, Budget& budget);

  Space& space_;
  const Objects objects_;
  World& world_;
  Allocator& allocator_;
  uint64_t good_ = colour::kFirst;
  bool started_ = false;  // The tables are those of the last Relocate Start.
  std::vector<std::unique_ptr<Forwarding>> tables_;  // By region.
  Atomic<uint64_t> failure_every_;
  Atomic<uint64_t> copies_;

  Mutex mutex_;
  std::vector<Task> tasks_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_RELOCATE_RELOCATOR_H_
