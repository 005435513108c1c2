#ifndef TENURE_FAST_THREADS_MUTATOR_STATE_H_
#define TENURE_FAST_THREADS_MUTATOR_STATE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tenure/fast/memory/offset.h"
#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/roots.h"

namespace tenure::fast::inline TENURE_BUILD {

// A thread-local allocation buffer.
//
//   start <= top <= limit <= zeroed <= end
//
// The inline path bumps `top` up to `limit`. The slow path zeroes a little more, while it is about
// to be used and so stays in the cache, and stops `limit` short of the next allocation sample.
struct Tlab {
  // All that the mutator has allocated, inside TLABs or not.
  uint64_t allocated() const { return allocated_before + (top - start); }

  Offset top = 0;
  Offset limit = 0;
  Offset zeroed = 0;
  Offset start = 0;
  Offset end = 0;
  uint64_t waste_limit = 0;
  uint64_t last_size = 0;
  uint64_t allocated_before = 0;
};

// What the barriers need to know. A mutator's copy changes only at its own safepoints.
struct BarrierState {
  friend bool operator==(const BarrierState&, const BarrierState&) = default;
  Card* cards = nullptr;
  uint64_t good_colour = 0;
  uint64_t bad_colour = 0;
  bool marking = false;
  bool clearing = false;  // A referent that marking did not reach counts as cleared already.
  uint32_t handshakes = 0;
};

// One mutator's share of the heap's state.
struct alignas(64) MutatorState {
  // Makes no call, and fails if `word` would fill the buffer.
  bool TryLog(uint64_t word) {
    if (satb_buffer.capacity() - satb_buffer.size() <= 1) return false;
    satb_buffer.push_back(word);
    return true;
  }

  std::byte* base = nullptr;
  uint64_t region_words = 0;
  LocalLink* locals = nullptr;
  BarrierState barrier;
  Atomic<bool> poll;
  bool in_heap = false;
  Tlab tlab;

  std::vector<uint64_t> satb_buffer;
  const void* thread = nullptr;  // From ThisThread(), in the checked build.
  void* binding = nullptr;       // For the C interface, whose mutator is this struct.
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_THREADS_MUTATOR_STATE_H_
