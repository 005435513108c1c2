#ifndef TENURE_FAST_G1_PARTS_H_
#define TENURE_FAST_G1_PARTS_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "tenure/fast/allocate/allocator.h"
#include "tenure/fast/evacuate/evacuator.h"
#include "tenure/fast/g1/candidates.h"
#include "tenure/fast/g1/policy.h"
#include "tenure/fast/mark/marker.h"
#include "tenure/fast/mark/rebuilder.h"
#include "tenure/fast/monitor/monitor.h"
#include "tenure/fast/references/reference_processor.h"
#include "tenure/fast/remember/refiner.h"
#include "tenure/fast/verify/verifier.h"
#include "tenure/spec/inspector.h"

namespace tenure::fast::inline TENURE_BUILD {

// Where the marking cycle is, in order. It can be held at those that CyclePoint names.
enum class CyclePhase : uint8_t {
  kStarted,
  kScanningRootRegions,
  kMarking,
  kTraced,
  kRemarked,
  kRebuilding,
  kRebuilt,
  kClearingBitmap,
  kIdle,
};

// The mechanisms that G1 is made of, and the state that its pauses share.
struct Parts {
  Parts(std::unique_ptr<Space> heap_space, std::unique_ptr<Log> log);

  CyclePhase phase() const { return cycle_phase.Load(kRelaxed); }
  Occupancy occupancy() const;
  HeapView view();

  // Runs `body` with the world stopped and the TLABs retired, and gives true; or sits out another
  // thread's pause instead, and gives false.
  bool TryWithWorldStopped(MutatorState* self, const std::function<void()>& body);
  void WithWorldStopped(MutatorState* self, const std::function<void()>& body);

  // In a pause: tells the allocator what the policy allows from now on.
  void Replan();

  const std::unique_ptr<Space> owned_space;
  Space& space = *owned_space;
  const Options& options = space.options();
  World world;
  ThreadStarter starter{options.thread_failure_from};
  Gang pause_gang;
  Gang concurrent_gang;
  RootSet roots{space.objects(), world};
  Allocator allocator{space, world};
  Refiner refiner{space, world};
  SatbQueue satb{space};
  Marker marker{space, satb};
  Rebuilder rebuilder{space};
  ReferenceProcessor references{space, roots, pause_gang};
  Evacuator evacuator{space, pause_gang};
  Monitor monitor;
  Policy policy{options};
  Candidates candidates{space, policy};

  PauseObserver observer;
  Atomic<CyclePhase> cycle_phase{CyclePhase::kIdle};
  Policy::Allowance allowance;
  Atomic<uint64_t> young_target_bytes;
  Atomic<uint64_t> mutators_attached;
  uint64_t next_collection_id = 0;
  Duration pause_start = {};  // When the stop was asked for, or the pause before this one ended.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_PARTS_H_
