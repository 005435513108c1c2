// How tracing is shared among workers. Each has a private stack that costs no atomic operation, and
// hands half of it to the pool when another has nothing to do.

#ifndef TENURE_FAST_THREADS_WORK_POOL_H_
#define TENURE_FAST_THREADS_WORK_POOL_H_

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "tenure/fast/memory/offset.h"
#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// The part of a large object that is still to be scanned.
struct Slice {
  Offset object;
  Offset from;
};

class WorkPool {
 public:
  explicit WorkPool(uint64_t capacity = std::numeric_limits<uint64_t>::max())
      : capacity_(capacity) {}

  // A worker is busy from Join until Take gives it nothing, or until it calls Quit.
  void Join();
  void Quit();

  bool HasIdleWorker() const { return hungry_.Load(kRelaxed); }
  // Moves up to `count` of the oldest entries of `stack` here, and says how many did not fit.
  // Those are then the first in `stack`.
  uint64_t Give(std::vector<Offset>& stack, uint64_t count);
  void Give(Slice slice);

  // Fills the empty `stack` with at most `limit` entries, or sets `slice`, waiting while another
  // worker may still give some. False once all are idle.
  bool Take(std::vector<Offset>& stack, uint64_t limit, std::optional<Slice>& slice);

  // While no worker is busy.
  bool empty() const { return entries_.empty() && slices_.empty(); }
  std::span<const Offset> entries() const { return entries_; }
  std::span<const Slice> slices() const { return slices_; }
  void Clear();

 private:
  void Announce();

  const uint64_t capacity_;
  Mutex mutex_;
  Condition changed_;
  std::vector<Offset> entries_;
  std::vector<Slice> slices_;
  uint32_t busy_ = 0;
  alignas(64) Atomic<bool> hungry_;
};

// Delays each entry by a few others, so that what was prefetched for it has arrived.
template <class Entry>
class PrefetchRing {
 public:
  bool empty() const { return head_ == tail_; }
  bool full() const { return tail_ - head_ == kSize; }
  // Of a full ring.
  Entry middle() const { return entries_[(head_ + kSize / 2) % kSize]; }
  void Push(Entry entry) { entries_[tail_++ % kSize] = entry; }
  Entry Pop() { return entries_[head_++ % kSize]; }

 private:
  static constexpr uint64_t kSize = 32;

  std::array<Entry, kSize> entries_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_THREADS_WORK_POOL_H_
