// Allocates objects that never move. They share old regions that no collector evacuates.
//
// Marking turns the dead ones into holes, which are filled by best fit. No other thread may be
// walking the place meanwhile. So the refiner passes over these regions' cards, and while a cycle
// runs, objects go only above a region's top, where they are also live without a mark.
//
// Pins that are spread over every region would leave a nearly empty heap with nowhere to allocate.
// Sparse regions are then borrowed, and take ordinary objects in the same way, until the next trace
// of the whole heap.

#ifndef TENURE_FAST_ALLOCATE_IMMOVABLES_H_
#define TENURE_FAST_ALLOCATE_IMMOVABLES_H_

#include <cstdint>
#include <map>
#include <set>

#include "tenure/fast/allocate/allocator.h"

namespace tenure::fast::inline TENURE_BUILD {

class Immovables {
 public:
  Immovables(Space& space, Allocator& allocator) : space_(space), allocator_(allocator) {}

  // A zeroed object that has its header, or 0. It is not humongous.
  Offset Allocate(const Allocator::Request& request, bool ignore_limits);

  // Forgets the free space that it knows of, and gives back what it has borrowed. A cycle closes
  // the holes, and opens them at its end.
  void Reset(bool holes_open);

  // In a pause, after a full collection that has left no region free.
  void BorrowSparseRegions();
  bool has_borrowed() const { return has_borrowed_.Load(kRelaxed); }

 private:
  Offset TakeFromGaps(uint64_t size);
  void FindGaps(const Region& region);

  Space& space_;
  Allocator& allocator_;
  Mutex mutex_;
  bool holes_open_ = true;
  // Those that have no immovable object.
  std::set<Region*> borrowed_;
  Atomic<bool> has_borrowed_;
  uint64_t regions_searched_ = 0;
  // The start of each hole and each region's unused end, by size.
  std::multimap<uint64_t, Offset> gaps_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ALLOCATE_IMMOVABLES_H_
