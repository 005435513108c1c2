// Slides the marked objects of the whole heap towards its bottom, in parallel, in address order.
//
//   1. Measure each region: for each card, the live bytes before the first object on it.
//   2. Plan: give each region the one or two places that its objects go to.
//   3. Adjust every reference. An object's new place follows from the plan, its card's count and
//      the bits below it in the bitmap, so headers are left alone and no memory is needed.
//   4. Move. A region waits only for those that it moves into to be emptied.
//
// Step 1 sets the bitmap's bits for the whole of each object, as far as the end of its first card,
// and borrows the block offset table for the counts; step 4 rebuilds both.

#ifndef TENURE_FAST_COMPACT_COMPACTOR_H_
#define TENURE_FAST_COMPACT_COMPACTOR_H_

#include <array>
#include <cstdint>
#include <vector>

#include "tenure/fast/mark/marker.h"
#include "tenure/fast/references/reference_processor.h"
#include "tenure/fast/regions/space.h"
#include "tenure/fast/roots/root_set.h"
#include "tenure/fast/threads/gang.h"

namespace tenure::fast::inline TENURE_BUILD {

class Compactor {
 public:
  // Unless `maximal`, humongous objects and nearly full regions stay where they are. `cards` is the
  // table that mutators go on with.
  Compactor(Space& space, Gang& gang, uint32_t workers, const CardTable& cards, bool maximal);

  void Plan(const Marker& marker, const Roots& roots);
  void Adjust(const Roots& roots, ReferenceProcessor& references);
  void Move();
  // Leaves every region free, old or humongous, with clean side tables.
  void Finish();

 private:
  enum class Role : uint8_t { kNone, kDead, kStays, kSlides };

  struct RegionPlan {
    // As a source. The first `split` live bytes go to to[0], and the rest to to[1].
    std::array<Offset, 2> to = {};
    uint64_t split = 0;
    Role role = Role::kNone;
    bool moved = false;
    Offset humongous_object = 0;
    Offset top = 0;
    uint64_t live = 0;
    // As a destination.
    bool taken = false;
    Offset new_top = 0;
  };

  RegionPlan& PlanOf(Offset offset) { return plans_[RegionIndexOf(offset, space_.region_shift())]; }
  void ForEachRegion(const std::function<void(Region&, RegionPlan&)>& body);
  template <class Visit>
  void ForEachMarked(const Region& region, Visit visit);

  void ChooseRoles(const Marker& marker, const Roots& roots);
  bool HasLiveImmovable(const Region& region);
  void Measure(const Region& region);
  void PlaceObjects(const Region& region);
  void PlaceHumongous(const Region& first);
  uint64_t LiveBytesThatFit(const Region& region, uint64_t room);

  Offset Forward(Offset object);
  template <class Word>
  void AdjustObject(Offset object, Window window);

  void TakeDestinations();
  void AwaitEmptied(const Region& source, Offset begin, Offset end);
  void MoveObjects(const Region& region);

  Space& space_;
  Gang& gang_;
  const uint32_t workers_;
  const CardTable& cards_;
  const bool maximal_;
  std::vector<RegionPlan> plans_;
  uint64_t first_untaken_ = 1;
  Region* filling_ = nullptr;

  Mutex mutex_;
  Condition moved_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_COMPACT_COMPACTOR_H_
