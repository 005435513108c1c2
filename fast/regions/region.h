#ifndef TENURE_FAST_REGIONS_REGION_H_
#define TENURE_FAST_REGIONS_REGION_H_

#include <cstdint>
#include <memory>

#include "tenure/fast/memory/offset.h"
#include "tenure/fast/regions/remembered_set.h"
#include "tenure/fast/sync/atomic.h"

namespace tenure::fast::inline TENURE_BUILD {

enum class RegionType : uint8_t { kFree, kEden, kSurvivor, kOld, kHumongous };

// One of the heap's equal parts. Outside pauses it changes only when a mutator takes it from the
// free regions, in `top` while it is eden or immovable, and when the cycle has scrubbed it or
// cleared its marks.
struct Region {
  // Acquire: pairs with the release in set_type, which comes after the other fields are set.
  RegionType type() const { return type_.Load(kAcquire); }
  void set_type(RegionType type) { type_.Store(type, kRelease); }

  bool IsFree() const { return type() == RegionType::kFree; }
  bool IsYoung() const {
    const RegionType now = type();
    return now == RegionType::kEden || now == RegionType::kSurvivor;
  }
  // Old or humongous: a region whose cards matter.
  bool IsTenured() const { return type() >= RegionType::kOld; }
  bool StartsHumongous() const { return humongous_object == bottom && bottom != 0; }

  // Taken for immovable objects, until it is freed or a full collection finds none of them alive.
  // Release and acquire: its type is seen with it.
  bool IsImmovable() const { return immovable_.Load(kAcquire); }
  void set_immovable(bool immovable) { immovable_.Store(immovable, kRelease); }
  // Old, and so may be evacuated or relocated.
  bool IsMovableOld() const { return type() == RegionType::kOld && !IsImmovable(); }

  uint64_t used() const { return top - bottom; }
  uint64_t room() const { return end - top; }
  // Marking has found nothing in it.
  bool IsDead() const { return dead_bytes != 0 && dead_bytes == used(); }

  // The marker treats what lies at or above this as live. `bottom` outside a cycle.
  Offset top_at_mark_start = 0;
  // Present while references into the region are tracked. Shared by regions that go together.
  std::shared_ptr<RememberedSet> remset;

  Offset bottom = 0;
  Offset top = 0;
  Offset end = 0;
  Offset humongous_object = 0;

  // From Remark until it is scrubbed, the part below this holds dead objects whose references
  // dangle, and only the bitmap tells them from the live.
  Atomic<Offset> parsable_bottom;
  Offset top_at_rebuild = 0;

  uint64_t dead_bytes = 0;       // Below `top`, as far as is known.
  uint64_t referring_cards = 0;  // As the last marking estimated.
  uint32_t index = 0;
  bool zeroed = true;  // Not written since the system gave it.

 private:
  Atomic<RegionType> type_;
  Atomic<bool> immovable_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REGIONS_REGION_H_
