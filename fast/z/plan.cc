// Z's cycle.
//
//   1. Mark Start (a pause): all regions join the snapshot, as old. Mark from the roots.
//   2. Mark, with G1's SATB barrier, and heal the words that the last relocation left stale.
//   3. Mark End (a pause): drain the logs, or go back to 2 if that would take long.
//   4. Clear soft and weak references, and choose the relocation set.
//   5. Relocate Start (a pause): free dead regions, change colours, move the roots' objects.
//   6. Relocate.
//   7. Scrub the dead objects out of the regions that stay, and clear the bitmap.
//
// Mutators that would fill the heap before marking ends help with it, a little at a time. An
// allocation that still finds no room stalls, and works on the cycle meanwhile. Only if a whole
// cycle that began after it has not made room is the heap compacted in a pause.

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "tenure/fast/plan/cycle.h"
#include "tenure/fast/plan/moving.h"
#include "tenure/fast/z/heap.h"
#include "tenure/fast/z/policy.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

class ZPlan final : public Plan {
 public:
  explicit ZPlan(Parts::Foundation foundation) : Plan(std::move(foundation)) { Replan(); }
  std::optional<Error> StartThreads() {
    return parts_.options.background_threads ? cycle_.StartThread() : std::nullopt;
  }

  Allocator::Block Allocate(MutatorState& self, const Request& request) override {
    Allocator::Block block = TryAllocate(self, request, /*after_pause=*/false);
    if (block.start != 0) return block;
    parts_.space.events().Add(Event::kAllocationStall);
    for (const uint64_t cycles_before = cycles_; block.start == 0;) {
      if (cycle_.running()) {
        cycle_.FinishPhase(self);
      } else if (cycles_ == cycles_before) {
        TryStart(self, Cause::kAllocation);
      } else if (parts_.TryWithWorldStopped(&self,
                                            [&] { block = CompactAndAllocate(self, request); })) {
        break;
      }
      block = TryAllocate(self, request, /*after_pause=*/false);
    }
    return block;
  }

  void KeepPace(MutatorState& self, uint64_t bytes) override {
    const uint64_t allocated = allocated_bytes_.FetchAdd(bytes, kRelaxed);
    if (!cycle_.running() && used_regions() >= trigger_.Load(kRelaxed))
      TryStart(self, Cause::kAllocation);
    if (!parts_.options.background_threads) return cycle_.KeepPace(self, bytes);
    if (cycle_.phase() == CyclePhase::kMarking &&
        director_.IsMarkingBehind(allocated, cycle_.spent_units())) {
      cycle_.Assist(self, Director::kAssistUnits, /*may_pause=*/false);
    }
  }

  // A cycle is the nearest thing to a young pause, but it would end a hold.
  void Collect(MutatorState& self, Collection collection, Cause cause) override {
    if (collection == Collection::kFull) {
      parts_.WithWorldStopped(&self, [&] { CollectFully(cause); });
    } else if (!cycle_.held()) {
      cycle_.Finish(self);
      RunCycleTo(self, CyclePoint::kIdle, cause);
    }
  }

  void RunCycleTo(MutatorState& self, CyclePoint point, Cause cause) override {
    cycle_.RunTo(self, point, [&] { TryStart(self, cause); });
  }
  void StepCycle(MutatorState& self, uint64_t objects) override { cycle_.StepHeld(self, objects); }
  void ReleaseCycle() override { cycle_.Release(); }

  void Replan() override {
    heap_ = parts_.occupancy();
    SetTrigger();
    parts_.Allow({.eden = heap_.max,
                  .humongous = std::numeric_limits<uint64_t>::max(),
                  .spare = Director::Reserve(heap_),
                  .first_eden_may_take_spare = !cycle_.running(),
                  .expected_eden = 1 + Excess(director_.Capacity(heap_),
                                              heap_.used() + Director::Reserve(heap_))},
                 0);
    parts_.young_target_bytes.Store(0, kRelaxed);
  }

 private:
  // About a fifth of a millisecond.
  static constexpr uint64_t kMostObjectsInMarkEnd = 4096;

  uint64_t used_regions() const {
    return Excess(parts_.space.committed_regions(), parts_.space.free_regions());
  }
  // Not until another region has been filled and the next taken. Mark Start retires the region in
  // use, so in a full heap each compaction would otherwise make room for just one object.
  void SetTrigger() {
    trigger_.Store(std::max(director_.Trigger(heap_), used_regions() + 2), kRelaxed);
  }

  void TryStart(MutatorState& self, Cause cause) {
    parts_.TryWithWorldStopped(&self, [&] {
      if (!cycle_.running()) MarkStart(cause);
    });
  }

  void MarkStart(Cause cause) {
    const uint64_t id = parts_.next_collection_id++;
    Pause pause(*this, id, cause);
    parts_.allocator.Restart();
    for (Region& region : parts_.space.regions()) {
      if (region.IsYoung()) region.set_type(RegionType::kOld);
    }
    const Occupancy heap = parts_.occupancy();
    const uint64_t runway =
        1 + Excess(director_.Capacity(heap), heap.used() + Director::Reserve(heap)) / 2;
    cycle_.Start(director_.WantsSoftCleared(heap), runway * parts_.space.region_bytes());
    director_.RecordMarkStart(heap);
    allocated_bytes_.Store(0, kRelaxed);
    ++cycles_;
    cycle_.Announce(id);
    pause.End(PauseKind::kMarkStart);
  }

  void Work(const Cycle::Shift& shift) {
    switch (cycle_.phase()) {
      case CyclePhase::kStarted:
        cycle_.BeginLogged(ConcurrentPhase::kMark);
        parts_.space.events().Add(Event::kConcurrentMark);
        return cycle_.Enter(CyclePhase::kMarking);
      case CyclePhase::kTraced:
        parts_.TryWithWorldStopped(shift.self, [&] { MarkEnd(); });
        return;
      case CyclePhase::kRemarked:
        cycle_.BeginLogged(ConcurrentPhase::kProcessReferences);
        parts_.references.SettleUnqueued(parts_.marker, shift.gang);
        parts_.marker.Reset();
        cycle_.BeginLogged(ConcurrentPhase::kSelectRelocationSet);
        SelectRelocationSet();
        cycle_.EndLogged();
        return cycle_.Enter(CyclePhase::kSelected);
      case CyclePhase::kSelected:
        parts_.TryWithWorldStopped(shift.self, [&] { RelocateStart(); });
        return;
      case CyclePhase::kRelocating:
        if (relocator_.Run(shift.gang, shift.workers, shift.budget)) AfterRelocation();
        return;
      case CyclePhase::kScrubbing:
        if (!cycle_.rebuilder().Run(shift.gang, shift.workers, shift.budget)) return;
        return AwaitMutators(shift.self);
      default:
        return cycle_.BeginClearing();
    }
  }

  void MarkEnd() {
    cycle_.EndLogged();
    Pause pause(*this, cycle_.id(), Cause::kMarkingCycle);
    const bool finished = cycle_.FinishMarking(kMostObjectsInMarkEnd, pause.record());
    if (finished) {
      parts_.references.ProcessAllButUnqueued(parts_.marker);
      parts_.world.SetClearing(true);
      director_.RecordMarkEnd(cycle_.spent_units());
      director_.RecordLiveBytes(cycle_.TakeCensus());
      cycle_.rebuilder().StartRebuild(/*scan=*/false);
    }
    cycle_.Enter(finished ? CyclePhase::kRemarked : CyclePhase::kMarking);
    pause.End(PauseKind::kMarkEnd);
    if (!finished) cycle_.BeginLogged(ConcurrentPhase::kMark);
  }

  // Mutators may be taking the regions that are not in the snapshot.
  void SelectRelocationSet() {
    relocator_.Forget();
    std::vector<std::pair<uint64_t, const Region*>> chosen;
    for (const Region& region : parts_.space.regions()) {
      if (region.top_at_mark_start == region.bottom || !region.IsMovableOld()) continue;
      const uint64_t live = region.used() - region.dead_bytes;
      if (live != 0 && director_.IsWorthRelocating(live)) chosen.emplace_back(live, &region);
    }
    std::ranges::sort(chosen);
    for (const auto& [live, region] : chosen) relocator_.Add(*region);
  }

  // Not until now may a dead region be used again: a reference that is still to be cleared would
  // seem to refer to something new.
  void RelocateStart() {
    Pause pause(*this, cycle_.id(), Cause::kMarkingCycle);
    parts_.world.SetClearing(false);
    cycle_.FreeDeadRegions();
    relocator_.Start(parts_.roots.Gather(), parts_.references);
    cycle_.Enter(CyclePhase::kRelocating);
    pause.End(PauseKind::kRelocateStart);
    cycle_.BeginLogged(ConcurrentPhase::kRelocate);
  }

  void AfterRelocation() {
    director_.RecordAllocationDuringCycle(allocated_bytes_.Load(kRelaxed));
    SetTrigger();
    const uint64_t capacity = director_.Capacity(heap_);
    parts_.allocator.ShrinkTo(capacity + capacity / 4);
    cycle_.BeginLogged(ConcurrentPhase::kScrub);
    cycle_.Enter(CyclePhase::kScrubbing);
  }

  // The checked build's mutators read the marks of a region until they have seen it scrubbed.
  void AwaitMutators(MutatorState* self) {
    cycle_.Enter(CyclePhase::kScrubbed);
    parts_.world.BeginHandshake();
    const World::Outside outside(parts_.world, self);
    parts_.world.AwaitHandshake();
  }

  void CollectFully(Cause cause) override {
    RunFullCollection(*this, director_, cause, /*clear_soft=*/false, [&] {
      if (parts_.world.clearing())
        parts_.references.SettleUnqueued(parts_.marker, parts_.pause_gang);
      parts_.world.SetClearing(false);
      relocator_.Finish(parts_.pause_gang);
      cycle_.Abort();
    });
  }

  Relocator& relocator_ = *parts_.relocator;
  Director director_{parts_.options};
  Occupancy heap_;  // At the last pause.
  uint64_t cycles_ = 0;
  Atomic<uint64_t> trigger_;
  Atomic<uint64_t> allocated_bytes_;  // Since Mark Start.
  Cycle cycle_{parts_, CyclePhase::kRelocating, [this](const Cycle::Shift& shift) { Work(shift); }};
};

}  // namespace

Result<std::unique_ptr<Plan>> Z::CreatePlan(const Options& options, SlotFormat format) {
  Result<Parts::Foundation> foundation =
      Parts::Foundation::Lay(options, format, CollectorChoice::kZ);
  if (!foundation.ok()) return foundation.error();
  auto plan = std::make_unique<ZPlan>(std::move(foundation).value());
  if (std::optional<Error> error = plan->StartThreads()) return *std::move(error);
  return std::unique_ptr<Plan>(std::move(plan));
}

}  // namespace tenure::fast::inline TENURE_BUILD
