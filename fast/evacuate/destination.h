#ifndef TENURE_FAST_EVACUATE_DESTINATION_H_
#define TENURE_FAST_EVACUATE_DESTINATION_H_

#include <algorithm>
#include <array>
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

// One worker's private parts of a Destination (PLABs), one for each lane. Objects in a lane lie
// together, so that a program that walks one kind of object touches few lines and pages.
class CopyBuffers {
 public:
  static constexpr uint32_t kLanes = 8;

  CopyBuffers(Destination& destination, uint64_t region_bytes)
      : destination_(&destination), largest_refill_(std::min(region_bytes / 8, 128 * kKB)) {}

  // 0 if there is no room.
  [[gnu::always_inline]] Offset Allocate(uint32_t lane, uint64_t size) {
    Buffer& buffer = buffers_[lane];
    if (size > buffer.end - buffer.top) [[unlikely]] {
      return AllocateSlowly(buffer, size);
    }
    buffer.top += size;
    return buffer.top - size;
  }
  // Takes back the last allocation.
  void Undo(uint32_t lane, Offset start, uint64_t size);
  void Retire();

 private:
  struct Buffer {
    Offset top = 0;
    Offset end = 0;
    Offset start = 0;
    uint64_t carved_bytes = 0;
  };

  Offset AllocateSlowly(Buffer& buffer, uint64_t size);
  void Retire(Buffer& buffer);

  std::array<Buffer, kLanes> buffers_;
  Destination* destination_;
  uint64_t largest_refill_;
  bool exhausted_ = false;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_EVACUATE_DESTINATION_H_
