#include "tenure/fast/plan/parts.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

Result<Parts::Foundation> Parts::Foundation::Lay(const Options& options, SlotFormat format,
                                                 CollectorChoice collector) {
  const Result<Options> resolved = options.Resolve(format);
  if (!resolved.ok()) return resolved.error();
  Result<std::unique_ptr<Space>> space =
      Space::Create(resolved.value(), format, /*coloured=*/collector == CollectorChoice::kZ);
  if (!space.ok()) return space.error();
  Result<std::unique_ptr<Log>> log = options.logs.empty()
                                         ? std::unique_ptr<Log>()
                                         : Log::Open(resolved.value(), format, collector);
  if (!log.ok()) return log.error();
  return Foundation{std::move(space).value(), std::move(log).value()};
}

Parts::Parts(Foundation foundation)
    : owned_space(std::move(foundation.space)),
      pause_gang(starter, "tenure-worker", options.parallel_threads, !options.dynamic_threads),
      monitor(std::move(foundation.log)) {}

Occupancy Parts::occupancy() const {
  const auto count = [&](RegionType type) { return space.CountRegions(type); };
  return {.max = space.attainable_regions(),
          .committed = space.committed_regions(),
          .eden = count(RegionType::kEden),
          .survivor = count(RegionType::kSurvivor),
          .old = count(RegionType::kOld),
          .humongous = count(RegionType::kHumongous)};
}

void Parts::Allow(Allocator::Limits limits, uint64_t survivor_regions) {
  allocator.SetLimits(limits);
  eden_target_regions = limits.eden;
  survivor_limit_regions = survivor_regions;
  const uint64_t survivors = space.CountRegions(RegionType::kSurvivor);
  young_target_bytes.Store((limits.eden + survivors) * space.region_bytes(), kRelaxed);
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

}  // namespace tenure::fast::inline TENURE_BUILD
