// Parallel and Serial: young pauses, and a full collection when old is full or could not take the
// promotions. Nothing runs between pauses, so the card tables change places only in them.

#include <memory>
#include <utility>
#include <vector>

#include "tenure/fast/parallel/heap.h"
#include "tenure/fast/parallel/policy.h"
#include "tenure/fast/plan/moving.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

class ParallelPlan final : public Plan {
 public:
  explicit ParallelPlan(Parts::Foundation foundation) : Plan(std::move(foundation)) { Replan(); }

  Allocator::Block Allocate(MutatorState& self, const Request& request) override {
    while (true) {
      Allocator::Block block = TryAllocate(self, request, /*after_pause=*/false);
      if (block.start != 0) return block;
      const auto collect = [&] { block = CollectAndAllocate(self, request); };
      if (parts_.TryWithWorldStopped(&self, collect)) return block;
    }
  }

  void Collect(MutatorState& self, Collection collection, Cause cause) override {
    parts_.WithWorldStopped(&self, [&] {
      if (collection == Collection::kFull) return CollectFully(cause);
      CollectYoung(cause);
    });
  }

  // A full collection finds all that a whole cycle would.
  void RunCycleTo(MutatorState& self, CyclePoint point, Cause cause) override {
    if (point == CyclePoint::kIdle) Collect(self, Collection::kFull, cause);
  }

  void Replan() override {
    const Allocator::Limits limits = policy_.Allow(parts_.occupancy());
    parts_.Allow(limits, policy_.survivor_limit());
  }

 private:
  Allocator::Block CollectAndAllocate(MutatorState& self, const Request& request) {
    if (!policy_.WantsFullCollection(parts_.occupancy()) && CollectYoung(CauseOf(request.size))) {
      const Allocator::Block block = TryAllocate(self, request, /*after_pause=*/true);
      if (block.start != 0) return block;
    }
    return CompactAndAllocate(self, request);
  }

  // False if there was no room for some copy.
  bool CollectYoung(Cause cause) {
    Pause pause(*this, parts_.next_collection_id++, cause);
    const auto [result, report] = RunEvacuation(parts_, policy_, pause, [&] {
      return cause == Cause::kStress ? TakeAllMovableRegions(parts_) : std::vector<Region*>();
    });
    policy_.RecordEvacuation(report);
    if (report.for_allocation) parts_.space.Resize(policy_.GrownSize(parts_.occupancy()));
    pause.End(PauseKind::kYoung);
    return !result.work.copy_failed;
  }

  void CollectFully(Cause cause) override {
    const Duration start = parts_.space.clock().Now();
    const bool clear_soft =
        cause != Cause::kRequested && policy_.WantsSoftCleared(parts_.occupancy());
    RunFullCollection(*this, policy_, cause, clear_soft, [] {});
    policy_.RecordFullCollection(parts_.space.clock().Now() - start);
  }

  ThroughputPolicy policy_{parts_.options};
};

Result<std::unique_ptr<Plan>> CreateParallelPlan(const Options& options, SlotFormat format,
                                                 CollectorChoice name) {
  Result<Parts::Foundation> foundation = Parts::Foundation::Lay(options, format, name);
  if (!foundation.ok()) return foundation.error();
  return std::unique_ptr<Plan>(std::make_unique<ParallelPlan>(std::move(foundation).value()));
}

}  // namespace

Result<std::unique_ptr<Plan>> Parallel::CreatePlan(const Options& options, SlotFormat format) {
  if (options.collector == CollectorChoice::kSerial) return Serial::CreatePlan(options, format);
  return CreateParallelPlan(options, format, CollectorChoice::kParallel);
}

Result<std::unique_ptr<Plan>> Serial::CreatePlan(const Options& options, SlotFormat format) {
  Options alone = options;
  alone.parallel_threads = alone.concurrent_threads = 1;
  return CreateParallelPlan(alone, format, CollectorChoice::kSerial);
}

}  // namespace tenure::fast::inline TENURE_BUILD
