#ifndef TENURE_FAST_PLAN_PARTS_H_
#define TENURE_FAST_PLAN_PARTS_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "tenure/fast/allocate/allocator.h"
#include "tenure/fast/allocate/immovables.h"
#include "tenure/fast/evacuate/evacuator.h"
#include "tenure/fast/mark/marker.h"
#include "tenure/fast/monitor/monitor.h"
#include "tenure/fast/plan/external_memory.h"
#include "tenure/fast/policy/size.h"
#include "tenure/fast/references/reference_processor.h"
#include "tenure/fast/remember/refiner.h"
#include "tenure/fast/verify/write_audit.h"
#include "tenure/spec/inspector.h"

namespace tenure::fast::inline TENURE_BUILD {

// The mechanisms that a collector is made of, and the state that its pauses share.
struct Parts {
  // All that can fail to be made.
  struct Foundation {
    static Result<Foundation> Lay(const Options& options, SlotFormat format,
                                  CollectorChoice collector);

    std::unique_ptr<Space> space;
    std::unique_ptr<Log> log;
  };

  explicit Parts(Foundation foundation);

  Occupancy occupancy() const;
  // Until the next pause.
  void Allow(Allocator::Limits limits, uint64_t survivor_regions);

  // Runs `body` with the world stopped and the TLABs retired, and gives true; or sits out another
  // thread's pause instead, and gives false.
  bool TryWithWorldStopped(MutatorState* self, const std::function<void()>& body);
  void WithWorldStopped(MutatorState* self, const std::function<void()>& body);

  // The log, the listeners and the destructors are told of pauses afterwards, from outside the
  // heap. This is for mutators: a destructor never runs on a thread that the program does not know.
  bool HasUndelivered() { return monitor.HasUndelivered() || roots.natives().HasDueDestructors(); }
  void Deliver() {
    monitor.Deliver();
    roots.natives().RunDestructors();
  }

  const std::unique_ptr<Space> owned_space;
  Space& space = *owned_space;
  const Options& options = space.options();
  const bool verifies = options.verify || options.stress;
  World world{options.stress};
  ThreadStarter starter{options.thread_failure_from};
  Gang pause_gang;
  RootSet roots{space, world};
  Allocator allocator{space, world};
  Immovables immovables{space, allocator};
  Refiner refiner{space, world};
  SatbQueue satb{space};
  const std::unique_ptr<Relocator> relocator =
      space.coloured() ? std::make_unique<Relocator>(space, world, allocator) : nullptr;
  Marker marker{space, satb, relocator.get()};
  ReferenceProcessor references{space, roots, pause_gang};
  Evacuator evacuator{space, pause_gang};
  Monitor monitor;
  ExternalMemory external{options.external_step_bytes};
  // Coloured slots need none: the verifier sees a word that has no colour.
  const std::unique_ptr<WriteAudit> audit =
      kChecked && verifies && !space.coloured() ? std::make_unique<WriteAudit>(space) : nullptr;

  PauseObserver observer;
  uint64_t eden_target_regions = 0;
  uint64_t survivor_limit_regions = 0;
  Atomic<uint64_t> young_target_bytes;
  Atomic<uint64_t> mutators_attached;
  uint64_t next_collection_id = 0;
  Duration pause_start = {};  // When the stop was asked for, or the pause before this one ended.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_PLAN_PARTS_H_
