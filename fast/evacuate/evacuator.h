// Moves the live objects out of a collection set, in parallel, with the world stopped.
//
//   1. Prepare: give each region its Fate.
//   2. Merge the remembered sets of what is collected into the dirty cards.
//   3. Evacuate: trace from the roots and the dirty cards, copying what is reached. References
//      that must still be remembered go on the other card table, or into remembered sets.
//   4. (The caller processes references.)
//   5. Finish: free the emptied regions and the humongous objects that were not reached.
//
// A worker claims an object by swapping its header, before copying it, so only one version of it
// ever exists (proof: OneVersionOfEachObject). An object that is pinned, or for which there is no
// room, is claimed as kept instead, and its region becomes old (proof: NoReferenceIntoFreeRegion).
//
// A humongous object whose remembered set is small is traced like the rest, without moving: its
// cards are scanned only once it is reached, so a dead one keeps nothing alive.

#ifndef TENURE_FAST_EVACUATE_EVACUATOR_H_
#define TENURE_FAST_EVACUATE_EVACUATOR_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tenure/fast/evacuate/destination.h"
#include "tenure/fast/references/tracer.h"
#include "tenure/fast/regions/space.h"
#include "tenure/fast/roots/root_set.h"
#include "tenure/fast/threads/gang.h"
#include "tenure/fast/threads/work_pool.h"

namespace tenure::fast::inline TENURE_BUILD {

using BytesByAge = std::array<uint64_t, header::Age::kMax + 1>;

struct EvacuationPlan {
  // With every young region. Regions that share a remembered set are all here or none is. Where
  // one has no set, the caller has dirtied every card that could refer into it.
  std::vector<Region*> old_regions;
  uint64_t tenuring_threshold = 0;
  uint64_t survivor_regions = 0;  // At most.
  bool marking = false;
  const CardTable* dirty_cards = nullptr;
  const CardTable* next_cards = nullptr;
};

// What an evacuation found alive, and what that cost.
struct EvacuationWork {
  BytesByAge young_bytes = {};     // By the age that they had: 0 is eden.
  BytesByAge survivor_bytes = {};  // Those of them that are still young.
  uint64_t old_bytes = 0;
  uint64_t cards = 0;
  Duration card_time = {};  // These two are summed over the workers.
  Duration worker_time = {};
  bool copy_failed = false;
};

struct EvacuationResult {
  EvacuationWork work;
  std::vector<Region*> kept_young;  // Old by now.
  bool kept_pinned = false;
  uint64_t freed_regions = 0;
  uint64_t reclaimed_humongous_regions = 0;
};

class Evacuator final : public Tracer {
 public:
  Evacuator(Space& space, Gang& gang);

  void Prepare(EvacuationPlan plan, const Roots& roots);
  void MergeRememberedSets();
  void Evacuate(const Roots& roots, uint32_t workers);
  EvacuationResult Finish();

  // Every Nth copy fails; 0 for none.
  void InjectFailures(uint64_t every) { failure_every_.Store(every, kRelaxed); }

  uint32_t worker_count() const override { return states_.size(); }
  Discovered& discovered(uint32_t worker) override { return states_[worker].discovered; }
  Holdings& holdings() override { return holdings_; }
  Offset Resolve(Offset object) const override;
  void Redirect(uint32_t worker, Offset slot, Offset target) override;
  void TraceFrom(std::vector<Offset>& objects, const std::vector<Offset>& slots,
                 WaitingEphemerons& waiting) override;

 private:
  template <class Word>
  friend class EvacuationWorker;

  enum class Fate : uint8_t {
    kStays,      // Null, free regions, and old ones that nobody tracks.
    kTracked,    // Stays, and has a remembered set.
    kSurvivor,   // Filled by this pause.
    kCandidate,  // A humongous object that goes unless it is reached.
    // The collection set.
    kYoung,
    kOld,
    kPinned,
  };

  struct alignas(64) WorkerState {
    CopyBuffers survivor;
    CopyBuffers old;
    std::vector<Offset> stack;
    Discovered discovered;
    EvacuationWork work;
  };

  static bool IsCollected(Fate fate) { return fate >= Fate::kYoung; }
  Fate& FateOf(Offset offset) { return fates_[RegionIndexOf(offset, space_.region_shift())]; }
  uint64_t card_chunk_bytes() const { return std::min(space_.region_bytes(), kMB); }

  bool MayReclaimEagerly(const Region& first) const;
  // `slot` is in a tenured region, or one that is about to be, and `target` is where it will stay.
  void Remember(uint32_t worker, Offset slot, Offset target);

  Space& space_;
  Gang& gang_;
  Mutex destination_mutex_;
  Destination survivors_;
  Destination old_;
  WorkPool pool_;
  std::vector<WorkerState> states_;
  Atomic<uint64_t> failure_every_;
  Atomic<uint64_t> copies_;

  EvacuationPlan plan_;
  Holdings holdings_;
  std::vector<Fate> fates_;
  // By region: an object is kept in it, or the candidate that starts in it was reached.
  std::vector<Atomic<bool>> retained_;
  std::vector<Region*> collected_;
  std::vector<Region*> candidates_;
  std::vector<Window> card_chunks_;
  Tickets root_batches_;
  Tickets card_tickets_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_EVACUATE_EVACUATOR_H_
