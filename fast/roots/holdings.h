#ifndef TENURE_FAST_ROOTS_HOLDINGS_H_
#define TENURE_FAST_ROOTS_HOLDINGS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "tenure/fast/memory/offset.h"

namespace tenure::fast::inline TENURE_BUILD {

// What objects that are traced by callback hold outside the heap, as one pause found it. Each
// holder is like the key of an ephemeron: its objects are traced once it has been reached.
struct Holdings {
  struct Holder {
    Offset object;
    size_t first;
    size_t count;
  };

  std::span<Offset> Of(const Holder& holder) {
    return std::span(objects).subspan(holder.first, holder.count);
  }

  std::vector<Holder> holders;
  std::vector<Offset> objects;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_HOLDINGS_H_
