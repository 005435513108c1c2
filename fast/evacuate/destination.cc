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

// An object goes beside the buffer rather than waste much of it.
Offset CopyBuffer::AllocateSlowly(uint64_t size) {
  if (exhausted_) return 0;
  const bool beside = size > refill_bytes_ || end_ - top_ > refill_bytes_ / 32;
  if (!beside) Retire();
  const Window carved = destination_->Carve(size, beside ? size : refill_bytes_);
  if (!beside) {
    exhausted_ = carved.begin == 0;
    if (exhausted_) return 0;
    start_ = carved.begin;
    top_ = carved.begin + size;
    end_ = carved.end;
  }
  return carved.begin;
}

void CopyBuffer::Undo(Offset start, uint64_t size) {
  if (start >= start_ && start + size == top_) {
    top_ = start;
  } else {
    destination_->Return({start, start + size});
  }
}

void CopyBuffer::Retire() {
  destination_->Return({top_, end_});
  start_ = top_ = end_ = 0;
}

}  // namespace tenure::fast::inline TENURE_BUILD
