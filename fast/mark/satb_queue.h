#ifndef TENURE_FAST_MARK_SATB_QUEUE_H_
#define TENURE_FAST_MARK_SATB_QUEUE_H_

#include <cstdint>
#include <vector>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// The words that mutators have logged and handed over, in buffers.
class SatbQueue {
 public:
  using Buffer = std::vector<uint64_t>;

  explicit SatbQueue(Space& space) : space_(space) {}

  // By the buffer's mutator.
  void Log(Buffer& buffer, uint64_t word) {
    buffer.push_back(word);
    if (buffer.size() >= space_.options().satb_buffer_entries) FlushIfStillFull(buffer);
  }
  // Hands over what is in `buffer`, leaving it empty.
  void Flush(Buffer& buffer);

  // Empty if there is none.
  Buffer Take();

  // In a pause.
  std::vector<Buffer>& buffers() { return buffers_; }

 private:
  void FlushIfStillFull(Buffer& buffer);

  Space& space_;
  Mutex mutex_;
  std::vector<Buffer> buffers_;
  Atomic<uint64_t> backlog_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MARK_SATB_QUEUE_H_
