#ifndef TENURE_FAST_EVACUATE_DESTINATION_H_
#define TENURE_FAST_EVACUATE_DESTINATION_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// The regions of one type that a pause copies into, shared by its workers.
class Destination {
 public:
  // `on_take` hears of each new region before any of it is handed out.
  Destination(Space& space, Mutex& mutex, RegionType type,
              std::function<void(const Region&)> on_take)
      : space_(space), mutex_(mutex), type_(type), on_take_(std::move(on_take)) {}

  // `current` is a partly filled region to go on with, or null.
  void Open(Region* current, uint64_t region_limit) {
    current_ = current;
    regions_left_ = region_limit;
  }
  Region* current() const { return current_; }

  // Between `least` and `most` bytes; empty if there is no room.
  Window Carve(uint64_t least, uint64_t most);
  // Takes back unused memory, or makes it walkable.
  void Return(Window unused);

 private:
  Space& space_;
  Mutex& mutex_;
  const RegionType type_;
  const std::function<void(const Region&)> on_take_;
  Region* current_ = nullptr;
  uint64_t regions_left_ = 0;
};

// One worker's private part of a Destination (a PLAB).
class CopyBuffer {
 public:
  CopyBuffer(Destination& destination, uint64_t region_bytes)
      : destination_(&destination), refill_bytes_(std::min(region_bytes / 8, 128 * kKB)) {}

  // 0 if there is no room.
  [[gnu::always_inline]] Offset Allocate(uint64_t size) {
    if (size > end_ - top_) [[unlikely]] {
      return AllocateSlowly(size);
    }
    top_ += size;
    return top_ - size;
  }
  // Takes back the last allocation.
  void Undo(Offset start, uint64_t size);
  void Retire();

 private:
  Offset AllocateSlowly(uint64_t size);

  Offset top_ = 0;
  Offset end_ = 0;
  Offset start_ = 0;
  Destination* destination_;
  uint64_t refill_bytes_;
  bool exhausted_ = false;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_EVACUATE_DESTINATION_H_
