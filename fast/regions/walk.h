// Walking the objects of a region.

#ifndef TENURE_FAST_REGIONS_WALK_H_
#define TENURE_FAST_REGIONS_WALK_H_

#include <algorithm>
#include <cstdint>

#include "tenure/fast/regions/space.h"

namespace tenure::fast::inline TENURE_BUILD {

// Calls visit(object, header) for the objects and fillers that overlap `window`, except those known
// to be dead. The window starts on a card of a tenured region, or at the bottom of a young one, and
// ends no later than the region's top. Safe while the region is being scrubbed.
template <class Visit>
[[gnu::always_inline]] inline void ForEachObjectIn(const Space& space, const Region& region,
                                                   Window window, Visit visit) {
  if (window.begin >= window.end) return;
  const Objects objects = space.objects();
  Offset object = region.humongous_object;
  if (object == 0) {
    // Acquire: pairs with the release that ends scrubbing, after which the fillers can be read.
    const Offset parsable = region.parsable_bottom.Load(kAcquire);
    object = window.begin == region.bottom ? region.bottom
                                           : space.block_offsets().ObjectCovering(window.begin);
    // A dead run may start far back, and nothing in it is wanted.
    if (object < parsable && !space.bitmap().IsMarked(object)) object = window.begin;
    const Offset unparsable_end = std::min(parsable, window.end);
    while (object < unparsable_end) {
      object = space.bitmap().NextMarked(object, unparsable_end);
      if (object == unparsable_end) break;
      const uint64_t header = objects.Header(object);
      visit(object, header);
      object += objects.SizeOf(header);
    }
  }
  while (object < window.end) {
    const uint64_t header = objects.Header(object);
    const uint64_t size = objects.SizeOf(header);
    visit(object, header);
    object += size;
  }
}

// Calls visit(slot) for each slot inside `window`, weak ones included.
template <class Word, class Visit>
[[gnu::always_inline]] inline void ForEachSlotIn(const Space& space, const Region& region,
                                                 Window window, Visit visit) {
  const Objects objects = space.objects();
  ForEachObjectIn(space, region, window,
                  [&](Offset object, uint64_t header) __attribute__((always_inline)) {
                    objects.ForEachSlot<Word>(object, header, window, visit);
                  });
}

// Calls visit(object, header) for each object in the heap that is not known to be dead.
template <class Visit>
void ForEachObject(Space& space, Visit visit) {
  for (const Region& region : space.regions()) {
    if (region.humongous_object != 0 && !region.StartsHumongous()) continue;
    if (region.IsDead()) continue;
    ForEachObjectIn(space, region, {region.bottom, region.top},
                    [&](Offset object, uint64_t header) {
                      if (!Objects::IsFiller(header)) visit(object, header);
                    });
  }
}

// Turns the space between marked objects into fillers, and calls visit(object, size) for each of
// those objects. Starts at `from`, and stops at `end` or at the first boundary at or after `pause`,
// which it returns.
template <class Visit>
Offset Scrub(const Space& space, Offset from, Offset pause, Offset end, Visit visit) {
  const Objects objects = space.objects();
  while (from < std::min(pause, end)) {
    const Offset live = space.bitmap().NextMarked(from, end);
    if (live != from) {
      objects.Poison(from + header::kBytes, live);
      objects.WriteFiller(from, live);
      space.block_offsets().Record(from, live);
    }
    if (live == end) return end;
    const uint64_t size = objects.SizeOf(objects.Header(live));
    visit(live, size);
    from = live + size;
  }
  return from;
}

// Makes a region whose live objects are marked, and stay where they are, into an ordinary old
// region, and clears its marks.
inline void TenureInPlace(const Space& space, Region& region) {
  const Objects objects = space.objects();
  region.dead_bytes = region.used();
  Scrub(space, region.bottom, region.top, region.top, [&](Offset object, uint64_t size) {
    objects.SetHeader(object, header::Kept::Set<uint64_t>(objects.Header(object), 0));
    space.block_offsets().Record(object, object + size);
    region.dead_bytes -= size;
  });
  space.bitmap().Clear(region.bottom, region.end);
  region.top_at_mark_start = region.bottom;
  region.remset = nullptr;
  region.set_type(RegionType::kOld);
}

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REGIONS_WALK_H_
