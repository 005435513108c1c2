#ifndef TENURE_FAST_ALLOCATE_ALLOCATOR_H_
#define TENURE_FAST_ALLOCATE_ALLOCATOR_H_

#include <array>
#include <cstdint>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/sync/threads.h"
#include "tenure/fast/threads/mutator_state.h"
#include "tenure/fast/threads/world.h"

namespace tenure::fast::inline TENURE_BUILD {

// Gives mutators memory from eden and humongous regions. It never collects: when it gives 0, the
// collector decides what to do.
class Allocator {
 public:
  // The memory of an object that has no header yet.
  struct Block {
    Offset start = 0;
    bool zeroed = false;
  };

  struct Request {
    uint64_t size = 0;
    uint64_t header = 0;
    bool immovable = false;
  };

  // In regions.
  struct Limits {
    uint64_t eden = 1;
    uint64_t humongous = 0;  // From now on, with those for immovable objects.
    // To be left available once eden is full, and while it is empty.
    uint64_t spare = 0;
    uint64_t least_spare = spare;
    bool first_eden_may_take_spare = true;
    uint64_t expected_eden = eden;  // By which TLABs are sized.
  };

  Allocator(Space& space, const World& world) : space_(space), world_(world) {}

  // In the TLAB, which may be refilled, or beside it.
  Block AllocateOrdinary(MutatorState& mutator, uint64_t size);
  Block AllocateHumongous(uint64_t size, bool ignore_limits);
  // Takes one more eden region for an object of `size`, whatever the limits. False if none is free.
  bool ExtendEden(const MutatorState& mutator, uint64_t size);
  // An empty old region; null if the limits or the heap have none.
  Region* TakeImmovableRegion(bool ignore_limits);

  // Takes `size` from the TLAB, zeroing ahead of it. 0 if it has no room.
  Offset Bump(Tlab& tlab, uint64_t size) const;
  // Leaves the TLAB empty, and its memory walkable.
  void Retire(Tlab& tlab) const;

  // For relocating beside the mutators. Between `least` and `most` bytes of an old region, within
  // no limit but the heap's; empty if there is no room.
  Window CarveForCopies(uint64_t least, uint64_t most);
  void ReturnFromCopies(Window unused);
  void Free(Region& region);
  void ShrinkTo(uint64_t regions);

  // In a pause. Restart says that all eden regions are being collected.
  void SetLimits(Limits limits) { limits_ = limits; }
  void Restart();

  // Taken since Restart. The second is for pauses.
  uint64_t eden_regions() const { return eden_regions_.Load(kRelaxed); }
  uint64_t humongous_regions() const { return humongous_regions_; }

 private:
  struct Extent {
    Offset start = 0;
    uint64_t size = 0;
  };

  // The regions being filled, for small objects and for medium ones.
  using Cursors = std::array<Region*, 2>;

  uint64_t Spare() const;
  // These three need the lock.
  bool MayTakeTenured(uint64_t regions) const;
  void CountTenured(uint64_t regions);
  bool TakeEden(const MutatorState& mutator, Region*& cursor);
  Region*& CursorFor(Cursors& cursors, uint64_t size) const;
  uint64_t NextTlabSize(const Tlab& tlab) const;
  bool Refill(MutatorState& mutator, uint64_t size);
  // Between `least` and `most` bytes of eden.
  Extent Carve(const MutatorState& mutator, uint64_t least, uint64_t most);

  Space& space_;
  const World& world_;
  Mutex mutex_;
  Cursors eden_ = {};
  Cursors copies_ = {};
  Limits limits_;
  uint64_t humongous_regions_ = 0;
  Atomic<uint64_t> eden_regions_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ALLOCATE_ALLOCATOR_H_
