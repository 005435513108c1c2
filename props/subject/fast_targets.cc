// Compiled twice, once against each build of fast/.

#include <algorithm>

#include "props/subject/heap_subject.h"
#include "props/subject/targets.h"
#include "tenure/fast/choose.h"

namespace tenure::props {
namespace {

Target Declared(const char* collector, std::initializer_list<Event> lacking,
                bool relocates = false) {
  Target target = {.collector = collector,
                   .build = fast::kChecked ? "checked" : "production",
                   .has_regions = true,
                   .has_verifier = true,
                   .schedulable = fast::kChecked};
  target.events.values.fill(true);
  for (const Event event : lacking) target.events[event] = false;
  using enum Event;
  for (const Event event :
       {kMarkStart, kMarkEnd, kRelocateStart, kRegionRelocated, kRelocatedByMutator})
    target.events[event] = relocates;
  return target;
}

// The choice overrides a file's own.
void AddParallel(std::vector<Target>& targets, const char* name, CollectorChoice choice) {
  using enum Event;
  const Target declared =
      Declared(name, {kConcurrentStart, kPrepareMixed, kMixedPause, kRemark, kCleanup,
                      kRootRegionScan, kConcurrentMark, kRebuild, kClearBitmap, kCycleAborted,
                      kYoungPauseDuringMarking, kSatbBufferFlushed, kEmptyRegionFreed,
                      kCardTableSwap, kSweepInterrupted, kAllocationStall});
  for (Target& target : AtEachSlotFormat<ParallelHeap>(declared)) {
    target.create = [choice, create = target.create](Setup setup) {
      setup.options.collector = choice;
      return create(std::move(setup));
    };
    targets.push_back(std::move(target));
  }
}

void AddZ(std::vector<Target>& targets) {
  using enum Event;
  const Target declared =
      Declared("z",
               {kYoungPause, kConcurrentStart, kPrepareMixed, kMixedPause, kRemark, kCleanup,
                kRootRegionScan, kRebuild, kYoungPauseDuringMarking, kCardTableSwap,
                kSweepInterrupted, kRemsetBitmap, kRemsetCoarsened, kEagerReclaim},
               /*relocates=*/true);
  targets.push_back(HeapSubject<ZHeap<Wide<>>>::Declare(declared, "wide"));
  targets.push_back(HeapSubject<ZHeap<NanBoxed>>::Declare(declared, "nan-boxed"));
}

}  // namespace

#ifdef TENURE_CHECKED
std::vector<Target> CheckedTargets() {
#else
std::vector<Target> ProductionTargets() {
#endif
  std::vector<Target> targets = AtEachSlotFormat<G1Heap>(Declared("g1", {}));
  AddParallel(targets, "parallel", CollectorChoice::kParallel);
  AddParallel(targets, "serial", CollectorChoice::kSerial);
  AddZ(targets);
  return targets;
}

}  // namespace tenure::props
