#include "tenure/fast/plan/plan.h"

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {

HeapView Plan::view() {
  return {parts_.space,   parts_.world,  parts_.roots, parts_.references,
          parts_.refiner, parts_.marker, parts_.satb,  parts_.relocator.get()};
}

Allocator::Block Plan::TryAllocate(MutatorState& self, const Request& request, bool after_pause) {
  // The pause may have swapped the tables.
  if (after_pause) self.barrier.cards = parts_.refiner.primary().data();
  if (StartsTenured(request)) return AllocateTenured(self, request, after_pause);
  const Allocator::Block block = parts_.allocator.AllocateOrdinary(self, request.size);
  if (block.start != 0 || !parts_.immovables.has_borrowed()) return block;
  return AllocateTenured(self, request, after_pause);
}

Allocator::Block Plan::AllocateTenured(MutatorState& self, const Request& request,
                                       bool ignore_limits) {
  const Allocator::Block block =
      parts_.space.IsHumongous(request.size)
          ? parts_.allocator.AllocateHumongous(request.size, ignore_limits)
          : Allocator::Block{parts_.immovables.Allocate(request, ignore_limits), /*zeroed=*/true};
  if (block.start == 0) return block;
  self.tlab.allocated_before += request.size;
  if (request.immovable) parts_.space.RegionOf(block.start).set_immovable(true);
  return block;
}

Allocator::Block Plan::AllocateWithoutCollecting(MutatorState& self, const Request& request) {
  if (StartsTenured(request)) return AllocateTenured(self, request, /*ignore_limits=*/true);
  while (true) {
    const Allocator::Block block = TryAllocate(self, request, /*after_pause=*/false);
    if (block.start != 0 || !parts_.allocator.ExtendEden(self, request.size)) return block;
  }
}

Allocator::Block Plan::CompactAndAllocate(MutatorState& self, const Request& request) {
  CollectFully(CauseOf(request.size));
  const Allocator::Block block = TryAllocate(self, request, /*after_pause=*/true);
  if (block.start != 0) return block;
  CollectFully(Cause::kLastResort);
  if (parts_.space.available_regions() == 0) parts_.immovables.BorrowSparseRegions();
  return TryAllocate(self, request, /*after_pause=*/true);
}

void Plan::ForEachLiveObject(MutatorState& self, const std::function<void(Offset)>& visit) {
  parts_.WithWorldStopped(&self, [&] {
    CollectFully(Cause::kRequested);
    parts_.world.Host(self);
    ForEachObject(parts_.space, [&](Offset object, uint64_t /*header*/) { visit(object); });
  });
}

}  // namespace tenure::fast::inline TENURE_BUILD
