#ifndef TENURE_FAST_MEMORY_OFFSET_H_
#define TENURE_FAST_MEMORY_OFFSET_H_

#include <cstdint>

#include "tenure/fast/sync/build.h"

namespace tenure::fast::inline TENURE_BUILD {

// A place in the heap, in bytes from its base. 0 is no place.
using Offset = uint64_t;

inline constexpr uint64_t kLineBytes = 64;  // Of the cache.

// What a card says about the 512 bytes that it covers.
enum class Card : uint8_t {
  kClean = 0,
  kDirty = 1,
  // Refined, and found to refer to a young region. These cards are the young regions' remembered
  // set: the next pause scans them in any case, so they are not copied anywhere else.
  kToYoung = 2,
  // Within a pause: clean, but named by a remembered set that was merged.
  kMerged = 3,
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MEMORY_OFFSET_H_
