#include "tenure/fast/plan/plan.h"

namespace tenure::fast::inline TENURE_BUILD {

HeapView Plan::view() {
  return {parts_.space,   parts_.world,  parts_.roots, parts_.references,
          parts_.refiner, parts_.marker, parts_.satb,  parts_.relocator.get()};
}

Allocator::Block Plan::TryAllocate(MutatorState& self, uint64_t size, bool after_pause) {
  // The pause may have swapped the tables.
  if (after_pause) self.barrier.cards = parts_.refiner.primary().data();
  if (!parts_.space.IsHumongous(size)) return parts_.allocator.AllocateOrdinary(self, size);
  const Allocator::Block block = parts_.allocator.AllocateHumongous(size, after_pause);
  if (block.start != 0) self.tlab.allocated_before += size;
  return block;
}

Allocator::Block Plan::CompactAndAllocate(MutatorState& self, uint64_t size) {
  CollectFully(CauseOf(size));
  const Allocator::Block block = TryAllocate(self, size, /*after_pause=*/true);
  if (block.start != 0) return block;
  CollectFully(Cause::kLastResort);
  return TryAllocate(self, size, /*after_pause=*/true);
}

}  // namespace tenure::fast::inline TENURE_BUILD
