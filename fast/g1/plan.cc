#include "tenure/fast/g1/plan.h"

#include <utility>

#include "tenure/fast/g1/heap.h"
#include "tenure/fast/plan/moving.h"

namespace tenure::fast::inline TENURE_BUILD {

Result<std::unique_ptr<Plan>> G1::CreatePlan(const Options& options, SlotFormat format) {
  Result<Parts::Foundation> foundation =
      Parts::Foundation::Lay(options, format, CollectorChoice::kG1);
  if (!foundation.ok()) return foundation.error();
  auto plan = std::make_unique<G1Plan>(std::move(foundation).value());
  if (std::optional<Error> error = plan->StartThreads()) return *std::move(error);
  return std::unique_ptr<Plan>(std::move(plan));
}

G1Plan::G1Plan(Parts::Foundation foundation) : Plan(std::move(foundation)) { Replan(); }

std::optional<Error> G1Plan::StartThreads() {
  if (!parts_.options.background_threads) return std::nullopt;
  if (std::optional<Error> error = cycle_.StartThread()) return error;
  if (!parts_.options.concurrent_refinement) return std::nullopt;
  const auto step = [this](Budget& budget) {
    // A round that a pause has taken over is not begun again.
    if (parts_.refiner.idle() && !round_wanted_.Exchange(false, kRelaxed)) return false;
    return parts_.refiner.Step(nullptr, budget);
  };
  return refinement_.StartThread(parts_.starter, "tenure-refiner", step, [] {});
}

void G1Plan::Replan() {
  const bool cycle_over = cycle_.phase() >= CyclePhase::kClearingBitmap;
  allowance_ =
      policy_.Allow(parts_.occupancy(), cycle_over ? candidates_.Costs() : std::vector<GroupCost>(),
                    cycle_over && !candidates_.has_marked());
  parts_.Allow({allowance_.eden, allowance_.humongous, allowance_.spare, allowance_.least_spare},
               policy_.survivor_limit());
}

HeapView G1Plan::view() {
  HeapView view = Plan::view();
  view.rebuilding =
      cycle_.phase() == CyclePhase::kRemarked || cycle_.phase() == CyclePhase::kRebuilding;
  return view;
}

Allocator::Block G1Plan::Allocate(MutatorState& self, const Request& request) {
  for (bool may_stall = true;;) {
    std::optional<Allocator::Block> block = TryAllocate(self, request, /*after_pause=*/false);
    if (block->start != 0) return *block;
    if (!may_stall || !allowance_.running_out || !cycle_.running() || cycle_.held()) {
      const auto collect = [&] { block = CollectAndAllocate(self, request, may_stall); };
      if (!parts_.TryWithWorldStopped(&self, collect)) continue;
      if (block) return *block;
    }
    parts_.space.events().Add(Event::kAllocationStall);
    cycle_.Finish(self);
    may_stall = false;
  }
}

// Each remedy costs more than the one before.
std::optional<Allocator::Block> G1Plan::CollectAndAllocate(MutatorState& self,
                                                           const Request& request, bool may_stall) {
  do {
    const uint64_t size = request.size;
    Evacuate(Intent::kWhatIsDue, CauseOf(size), parts_.space.IsHumongous(size) ? size : 0);
    const Allocator::Block block = TryAllocate(self, request, /*after_pause=*/true);
    if (block.start != 0) return block;
  } while (has_candidates() && candidates_.has_marked() && parts_.space.free_regions() > 0);
  if (may_stall && cycle_.running()) return std::nullopt;
  return CompactAndAllocate(self, request);
}

PauseKind G1Plan::ChooseKind(Intent intent) {
  if (intent == Intent::kStartCycle || !has_candidates()) return PauseKind::kYoung;
  if (!candidates_.has_marked()) {
    // Evacuation failures must not put off marking for ever.
    if (policy_.WantsMarking(parts_.occupancy(), 0)) return PauseKind::kYoung;
  } else if (!std::exchange(mixed_prepared_, true)) {
    return PauseKind::kPrepareMixed;
  }
  return intent == Intent::kWhatIsDue ? PauseKind::kMixed : PauseKind::kYoung;
}

// Whether a cycle starts is decided last, when the pause has shown what stays in old.
PauseKind G1Plan::Evacuate(Intent intent, Cause cause, uint64_t pending_bytes) {
  Pause pause(*this, parts_.next_collection_id++, cause);
  const bool move_all = cause == Cause::kStress && !cycle_.running();
  if (move_all) candidates_.Clear();
  PauseKind kind = ChooseKind(intent);
  const bool tracking = !candidates_.empty();
  auto [result, report] = RunEvacuation(parts_, policy_, pause, [&] {
    marking_.BeforeEvacuation();
    if (move_all) return TakeAllMovableRegions(parts_);
    return kind == PauseKind::kMixed ? candidates_.TakeForPause(parts_.occupancy())
                                     : std::vector<Region*>();
  });
  report.sample.tracking = tracking;
  policy_.RecordEvacuation(report);
  if (report.for_allocation) parts_.space.Resize(policy_.GrownSize(parts_.occupancy()));

  const Occupancy heap = parts_.occupancy();
  const bool due = !candidates_.has_marked() && policy_.WantsMarking(heap, pending_bytes);
  if (kind == PauseKind::kYoung && !cycle_.running() && (due || intent == Intent::kStartCycle)) {
    kind = PauseKind::kConcurrentStart;
    mixed_prepared_ = false;
    marking_.Start();
  }
  // During a cycle, Remark or the next cycle finds them.
  if (!cycle_.running() && !due) candidates_.AddFailed(std::move(result.kept_young), heap);
  pause.End(kind);
  if (kind == PauseKind::kConcurrentStart) cycle_.Announce(parts_.next_collection_id++);
  return kind;
}

void G1Plan::CollectFully(Cause cause) {
  RunFullCollection(*this, policy_, cause, /*clear_soft=*/false, [&] {
    cycle_.Abort();
    candidates_.Clear();
  });
}

bool G1Plan::IsRefinementDue() {
  const uint64_t every = allowance_.refine_every;
  if (every == 0) return false;
  const uint64_t round = parts_.allocator.eden_regions() / every;
  return refined_at_eden_.Exchange(round, kRelaxed) != round && round != 0;
}

void G1Plan::KeepPace(MutatorState& self, uint64_t bytes) {
  if (!parts_.options.background_threads) {
    if (IsRefinementDue()) StepRefinement(self, Budget::kUnlimited);
    cycle_.KeepPace(self, bytes);
  } else if (IsRefinementDue()) {
    round_wanted_.Store(true, kRelaxed);
    refinement_.Wake();
  }
}

void G1Plan::Collect(MutatorState& self, Collection collection, Cause cause) {
  if (cause == Cause::kStress && !cycle_.held()) cycle_.Finish(self);
  parts_.WithWorldStopped(&self, [&] {
    if (collection == Collection::kFull) return CollectFully(cause);
    const Intent intent =
        collection == Collection::kMixed ? Intent::kWhatIsDue : Intent::kYoungOnly;
    if (Evacuate(intent, cause) == PauseKind::kPrepareMixed && collection == Collection::kMixed) {
      Evacuate(intent, cause);
    }
  });
}

void G1Plan::RunCycleTo(MutatorState& self, CyclePoint point, Cause cause) {
  cycle_.RunTo(self, point, [&] {
    parts_.TryWithWorldStopped(&self, [&] { Evacuate(Intent::kStartCycle, cause); });
  });
}

void G1Plan::StepRefinement(MutatorState& self, uint64_t cards) {
  const ConcurrentTask::Turn turn(refinement_, self);
  Budget budget(cards, parts_.world);
  parts_.refiner.Step(&self, budget);
}

}  // namespace tenure::fast::inline TENURE_BUILD
