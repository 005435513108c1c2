#include "tenure/fast/g1/parts.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

Parts::Parts(std::unique_ptr<Space> heap_space, std::unique_ptr<Log> log)
    : owned_space(std::move(heap_space)),
      pause_gang(starter, "tenure-worker", options.parallel_threads, !options.dynamic_threads),
      concurrent_gang(starter, "tenure-marker", options.concurrent_threads,
                      !options.dynamic_threads),
      monitor(std::move(log)) {
  Replan();
}

Occupancy Parts::occupancy() const {
  const auto count = [&](RegionType type) { return space.CountRegions(type); };
  return {.max = space.attainable_regions(),
          .committed = space.committed_regions(),
          .eden = count(RegionType::kEden),
          .survivor = count(RegionType::kSurvivor),
          .old = count(RegionType::kOld),
          .humongous = count(RegionType::kHumongous)};
}

HeapView Parts::view() {
  const bool rebuilding = phase() == CyclePhase::kRemarked || phase() == CyclePhase::kRebuilding;
  return {space, world, roots, references, refiner, marker, satb, rebuilding};
}

bool Parts::TryWithWorldStopped(MutatorState* self, const std::function<void()>& body) {
  const Duration requested = space.clock().Now();
  if (!world.TryStop(self)) return false;
  pause_start = requested;
  for (MutatorState* mutator : world.mutators()) allocator.Retire(mutator->tlab);
  body();
  world.Resume(self);
  return true;
}

void Parts::WithWorldStopped(MutatorState* self, const std::function<void()>& body) {
  while (!TryWithWorldStopped(self, body)) {
  }
}

void Parts::Replan() {
  const Occupancy heap = occupancy();
  const bool cycle_over = phase() >= CyclePhase::kClearingBitmap;
  allowance = policy.Allow(heap, cycle_over ? candidates.Costs() : std::vector<GroupCost>(),
                           cycle_over && !candidates.has_marked());
  allocator.SetLimits({allowance.eden, allowance.humongous, allowance.spare});
  young_target_bytes.Store((allowance.eden + heap.survivor) * space.region_bytes(), kRelaxed);
}

}  // namespace tenure::fast::inline TENURE_BUILD
