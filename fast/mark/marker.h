// Marks what is reachable below each region's top at mark start (TAMS), beside the mutators or in
// a pause. It serves both the concurrent cycle and the full collection.
//
// An object is marked when it is first reached, and scanned later. Until then it is grey, and is
// found through one of these (proof: SnapshotIsCovered):
//
//   the mark stack    a worker's own, or the pool, which has them all between calls
//   a slice           the rest of a large object
//   an overflow       when the stack is full, its card, whose marked objects are all scanned again
//
// Root regions are survivors: above TAMS, so live, and scanned once with referents taken as strong.
// A humongous object may be reclaimed while the stack or a SATB buffer names it. That resets its
// TAMS, so every entry is compared with TAMS again before it is followed.

#ifndef TENURE_FAST_MARK_MARKER_H_
#define TENURE_FAST_MARK_MARKER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tenure/fast/mark/satb_queue.h"
#include "tenure/fast/references/tracer.h"
#include "tenure/fast/regions/space.h"
#include "tenure/fast/relocate/relocator.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/fast/threads/gang.h"
#include "tenure/fast/threads/work_pool.h"

namespace tenure::fast::inline TENURE_BUILD {

class Marker final : public Tracer {
 public:
  enum class Goal : uint8_t { kRootRegions, kEverything };

  // What marking has found in a region.
  struct Census {
    uint64_t marked_bytes = 0;
    uint64_t referring_cards = 0;  // Of other regions. An estimate.
  };

  // With a `relocator`, it heals each slot that it reads.
  Marker(Space& space, SatbQueue& satb, Relocator* relocator);

  // In a pause, with TAMS set and the bitmap clear. Unless `clear_soft`, soft references are
  // strong.
  void Start(const Roots& roots, bool clear_soft);
  void AddRootRegion(const Region& region);

  // True if the goal was reached, false if the budget ran out first.
  bool Run(Goal goal, Gang& gang, uint32_t workers, Budget& budget);

  // Between runs. Reaches the values of the ephemerons whose keys have been marked since they were
  // scanned, and the holdings of marked objects, and says whether there were any.
  bool WakeEphemerons();

  // The rest are for pauses.
  bool has_root_regions() const { return !root_ranges_.empty(); }
  bool clears_soft() const { return clear_soft_; }

  Census CensusOf(const Region& region) const;
  // Drops all work and gives back its memory. Leaves the bitmap as it is.
  void Reset();
  // For the verifier: calls visit(object) for each object that is still to be scanned.
  void ForEachGrey(const std::function<void(Offset)>& visit) const;

  uint32_t worker_count() const override { return states_.size(); }
  Discovered& discovered(uint32_t worker) override { return states_[worker].discovered; }
  Holdings& holdings() override { return holdings_; }
  const Holdings& holdings() const { return holdings_; }
  Offset Resolve(Offset object) const override;
  void Redirect(uint32_t /*worker*/, Offset /*slot*/, Offset /*target*/) override {}
  void TraceFrom(std::vector<Offset>& objects, const std::vector<Offset>& slots,
                 WaitingEphemerons& waiting) override;

 private:
  template <class Word>
  friend class MarkWorker;

  struct RegionCount {
    uint64_t marked_bytes = 0;
    uint32_t referring_cards = 0;
    uint32_t last_card = 0;
  };

  struct alignas(64) WorkerState {
    std::vector<Offset> stack;
    std::vector<RegionCount> counts;  // By region; empty until the worker first runs.
    Discovered discovered;
  };

  void AddRootRange(Window range);
  std::optional<Window> TakeRootRange();
  void AddOverflow(Offset object);
  // A card.
  std::optional<uint64_t> TakeOverflow();

  Space& space_;
  SatbQueue& satb_;
  Relocator* const relocator_;
  WorkPool pool_;
  std::vector<WorkerState> states_;
  bool clear_soft_ = false;
  // A copy made at the start is part of the snapshot, so native storage needs no barrier.
  Holdings holdings_;

  Mutex mutex_;
  std::vector<Window> root_ranges_;
  std::map<uint64_t, uint64_t> overflows_;  // A sparse bitmap of cards.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MARK_MARKER_H_
