#include "tenure/fast/mark/satb_queue.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

// Drops the entries that the marker would ignore. Reading mark bits misses the cache, so a mutator
// does that only when the marker is behind.
void SatbQueue::FlushIfStillFull(Buffer& buffer) {
  constexpr uint64_t kBehind = 64;
  const bool behind = backlog_.Load(kRelaxed) > kBehind;
  std::erase_if(buffer, [&](uint64_t word) {
    const Offset object = space_.objects().Decode(word);
    return object >= space_.RegionOf(object).top_at_mark_start ||
           (behind && space_.bitmap().IsMarked(object));
  });
  if (2 * buffer.size() >= space_.options().satb_buffer_entries) {
    space_.events().Add(Event::kSatbBufferFlushed);
    Flush(buffer);
    buffer.reserve(space_.options().satb_buffer_entries);
  }
}

void SatbQueue::Flush(Buffer& buffer) {
  if (buffer.empty()) return;
  const Lock lock(mutex_);
  buffers_.push_back(std::exchange(buffer, {}));
  backlog_.Store(buffers_.size(), kRelaxed);
}

SatbQueue::Buffer SatbQueue::Take() {
  const Lock lock(mutex_);
  if (buffers_.empty()) return {};
  Buffer buffer = std::move(buffers_.back());
  buffers_.pop_back();
  backlog_.Store(buffers_.size(), kRelaxed);
  return buffer;
}

}  // namespace tenure::fast::inline TENURE_BUILD
