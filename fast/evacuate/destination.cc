#include "tenure/fast/evacuate/destination.h"

namespace tenure::fast::inline TENURE_BUILD {

Window Destination::Carve(uint64_t least, uint64_t most) {
  const Lock lock(mutex_);
  if (current_ == nullptr || current_->room() < least) {
    Region* region = regions_left_ > 0 ? space_.Take(type_) : nullptr;
    if (region == nullptr) return {0, 0};
    --regions_left_;
    on_take_(*region);
    current_ = region;
  }
  const Offset start = current_->top;
  current_->top += std::min(most, current_->room());
  return {start, current_->top};
}

void Destination::Return(Window unused) {
  if (unused.begin == unused.end) return;
  const Lock lock(mutex_);
  Region& region = space_.RegionOf(unused.begin);
  if (region.top == unused.end) {
    region.top = unused.begin;
    return;
  }
  space_.objects().WriteFiller(unused.begin, unused.end);
  if (type_ == RegionType::kOld) space_.block_offsets().Record(unused.begin, unused.end);
}

// A buffer is a small share of what its lane has had, since the pause may end with it unused, but
// holds many objects like this one. An object goes beside the buffer rather than waste much of it.
Offset CopyBuffers::AllocateSlowly(Buffer& buffer, uint64_t size) {
  if (exhausted_) return 0;
  const uint64_t wanted = std::max({buffer.carved_bytes / 16, largest_refill_ / 32, 32 * size});
  const uint64_t refill = std::min(AlignUp(wanted, kGranuleBytes), largest_refill_);
  const bool beside = size > refill || buffer.end - buffer.top > refill / 32;
  if (!beside) Retire(buffer);
  const Window carved = destination_->Carve(size, beside ? size : refill);
  buffer.carved_bytes += carved.end - carved.begin;
  exhausted_ = carved.begin == 0 && size <= refill;
  if (!beside && !exhausted_) {
    buffer.start = carved.begin;
    buffer.top = carved.begin + size;
    buffer.end = carved.end;
  }
  return carved.begin;
}

void CopyBuffers::Undo(uint32_t lane, Offset start, uint64_t size) {
  Buffer& buffer = buffers_[lane];
  if (start >= buffer.start && start + size == buffer.top) {
    buffer.top = start;
  } else {
    destination_->Return({start, start + size});
  }
}

void CopyBuffers::Retire(Buffer& buffer) {
  destination_->Return({buffer.top, buffer.end});
  buffer.start = buffer.top = buffer.end = 0;
}

void CopyBuffers::Retire() {
  for (Buffer& buffer : buffers_) Retire(buffer);
}

}  // namespace tenure::fast::inline TENURE_BUILD
