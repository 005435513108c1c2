#ifndef TENURE_FAST_MARK_SATB_QUEUE_H_
#define TENURE_FAST_MARK_SATB_QUEUE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// The words that mutators have logged and handed over, in buffers.
//
// Once the marker has fallen behind, each object is handed over at most once more in that cycle. So
// however fast the mutators store, the queue is bounded by the snapshot and marking ends.
class SatbQueue {
 public:
  using Buffer = std::vector<uint64_t>;

  explicit SatbQueue(Space& space) : space_(space) {}

  // By the buffer's mutator.
  void Log(Buffer& buffer, uint64_t word) {
    buffer.reserve(space_.options().satb_buffer_entries);
    buffer.push_back(word);
    if (buffer.size() >= space_.options().satb_buffer_entries) FilterAndFlush(buffer);
  }
  // Hands over what is in `buffer`, leaving it empty.
  void Flush(Buffer& buffer);

  // Empty if there is none.
  Buffer Take();

  // In a pause.
  const std::vector<Buffer>& buffers() const { return buffers_; }
  void Reset();

 private:
  void FilterAndFlush(Buffer& buffer);

  Space& space_;
  Mutex mutex_;
  std::vector<Buffer> buffers_;
  std::optional<MarkBitmap> handed_over_;
  Atomic<bool> behind_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MARK_SATB_QUEUE_H_
