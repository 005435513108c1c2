#include "tenure/fast/g1/collector.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

using Intent = Collections::Intent;

Result<std::unique_ptr<G1Collector>> G1Collector::Create(const Options& options,
                                                         SlotFormat format) {
  const Result<Options> resolved = options.Resolve(format);
  if (!resolved.ok()) return resolved.error();
  Result<std::unique_ptr<Space>> space = Space::Create(resolved.value(), format);
  if (!space.ok()) return space.error();
  Result<std::unique_ptr<Log>> log =
      options.logs.empty() ? std::unique_ptr<Log>() : Log::Open(resolved.value(), format);
  if (!log.ok()) return log.error();

  std::unique_ptr<G1Collector> collector(
      new G1Collector(std::move(space).value(), std::move(log).value()));
  if (!options.background_threads) return collector;
  std::optional<Error> error = collector->cycle_.StartThread();
  if (!error && options.concurrent_refinement) {
    error = collector->StartRefiner();
  }
  if (error) return *std::move(error);
  return collector;
}

G1Collector::G1Collector(std::unique_ptr<Space> space, std::unique_ptr<Log> log)
    : parts_(std::move(space), std::move(log)) {}

std::optional<Error> G1Collector::StartRefiner() {
  const auto step = [this](Budget& budget) {
    // A round that a pause has taken over is not begun again.
    if (parts_.refiner.idle() && !round_wanted_.Exchange(false, kRelaxed)) return false;
    return parts_.refiner.Step(nullptr, budget);
  };
  return refinement_.StartThread(parts_.starter, "tenure-refiner", step, [] {});
}

Allocator::Block G1Collector::TryAllocate(MutatorState& self, uint64_t size, bool after_pause) {
  if (!parts_.space.IsHumongous(size)) return parts_.allocator.AllocateOrdinary(self, size);
  const Allocator::Block block = parts_.allocator.AllocateHumongous(size, after_pause);
  if (block.start != 0) self.tlab.allocated_before += size;
  return block;
}

Allocator::Block G1Collector::Allocate(MutatorState& self, uint64_t size) {
  for (bool may_stall = true;;) {
    std::optional<Allocator::Block> block = TryAllocate(self, size, /*after_pause=*/false);
    if (block->start != 0) return *block;
    if (!may_stall || !parts_.allowance.running_out || !cycle_.running() || cycle_.held()) {
      const auto collect = [&] { block = CollectAndAllocate(self, size, may_stall); };
      if (!parts_.TryWithWorldStopped(&self, collect)) continue;
      if (block) return *block;
    }
    parts_.space.events().Add(Event::kAllocationStall);
    cycle_.Finish(self);
    may_stall = false;
  }
}

// Each remedy costs more than the one before. The allocation is tried with the world still
// stopped, so no other thread can take the space, and a refusal is final after one round.
std::optional<Allocator::Block> G1Collector::CollectAndAllocate(MutatorState& self, uint64_t size,
                                                                bool may_stall) {
  Allocator::Block block;
  const auto allocated = [&] {
    self.barrier.cards = parts_.refiner.primary().data();  // The pause has swapped the tables.
    block = TryAllocate(self, size, /*after_pause=*/true);
    return block.start != 0;
  };
  const bool humongous = parts_.space.IsHumongous(size);
  const Cause cause = humongous ? Cause::kHumongousAllocation : Cause::kAllocation;
  do {
    collections_.Evacuate(Intent::kWhatIsDue, cause, humongous ? size : 0);
    if (allocated()) return block;
  } while (collections_.has_candidates() && parts_.candidates.has_marked() &&
           parts_.space.free_regions() > 0);
  if (may_stall && cycle_.running()) return std::nullopt;

  collections_.CollectFully(cause, /*last_resort=*/false);
  if (allocated()) return block;
  collections_.CollectFully(Cause::kLastResort, /*last_resort=*/true);
  allocated();
  return block;
}

bool G1Collector::IsRefinementDue() {
  const uint64_t every = parts_.allowance.refine_every;
  if (every == 0) return false;
  const uint64_t round = parts_.allocator.eden_regions() / every;
  return refined_at_eden_.Exchange(round, kRelaxed) != round && round != 0;
}

void G1Collector::KeepPace(MutatorState& self, uint64_t bytes) {
  parts_.space.clock().Charge(bytes);
  if (!parts_.options.background_threads) {
    if (IsRefinementDue()) StepRefinement(self, Budget::kUnlimited);
    cycle_.KeepPace(self, bytes);
  } else if (IsRefinementDue()) {
    round_wanted_.Store(true, kRelaxed);
    refinement_.Wake();
  }
}

void G1Collector::Collect(MutatorState& self, Collection collection) {
  parts_.WithWorldStopped(&self, [&] {
    if (collection == Collection::kFull) {
      return collections_.CollectFully(Cause::kRequested, /*last_resort=*/false);
    }
    const Intent intent =
        collection == Collection::kMixed ? Intent::kWhatIsDue : Intent::kYoungOnly;
    if (collections_.Evacuate(intent, Cause::kRequested) == PauseKind::kPrepareMixed &&
        collection == Collection::kMixed) {
      collections_.Evacuate(intent, Cause::kRequested);
    }
  });
}

void G1Collector::RunCycleTo(MutatorState& self, CyclePoint point) {
  cycle_.RunTo(self, point, [&] {
    parts_.TryWithWorldStopped(
        &self, [&] { collections_.Evacuate(Intent::kStartCycle, Cause::kRequested); });
  });
}

void G1Collector::StepRefinement(MutatorState& self, uint64_t cards) {
  const ConcurrentTask::Turn turn(refinement_, self);
  Budget budget(cards, parts_.world);
  parts_.refiner.Step(&self, budget);
}

}  // namespace tenure::fast::inline TENURE_BUILD
