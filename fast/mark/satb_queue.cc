#include "tenure/fast/mark/satb_queue.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kBacklogBuffers = 64;

}  // namespace

// Drops the entries that the marker would ignore. Reading bitmaps misses the cache, so a mutator
// does that only when the marker is behind.
void SatbQueue::FilterAndFlush(Buffer& buffer) {
  // Acquire: pairs with the release in Flush, which has made `handed_over_`.
  const bool behind = behind_.Load(kAcquire);
  std::erase_if(buffer, [&](uint64_t word) {
    const Offset object = space_.objects().Decode(word);
    if (object >= space_.RegionOf(object).top_at_mark_start) return true;
    return behind &&
           (space_.bitmap().IsMarked(object) || !handed_over_->Mark(object, /*shared=*/true));
  });
  if (buffer.empty()) return;
  space_.events().Add(Event::kSatbBufferFlushed);
  Flush(buffer);
}

void SatbQueue::Flush(Buffer& buffer) {
  if (buffer.empty()) return;
  Buffer copy = buffer;
  buffer.clear();
  const Lock lock(mutex_);
  buffers_.push_back(std::move(copy));
  if (buffers_.size() <= kBacklogBuffers || handed_over_) return;
  Result<Reservation> memory = Reservation::Open(MarkBitmap::BytesFor(space_.regions().back().end));
  if (!memory.ok()) return;
  handed_over_.emplace(std::move(memory).value());
  // Release: pairs with the acquire in FilterAndFlush.
  behind_.Store(true, kRelease);
}

SatbQueue::Buffer SatbQueue::Take() {
  const Lock lock(mutex_);
  if (buffers_.empty()) return {};
  Buffer buffer = std::move(buffers_.back());
  buffers_.pop_back();
  return buffer;
}

void SatbQueue::Reset() {
  buffers_ = std::vector<Buffer>();
  handed_over_.reset();
  behind_.Store(false, kRelaxed);
}

}  // namespace tenure::fast::inline TENURE_BUILD
