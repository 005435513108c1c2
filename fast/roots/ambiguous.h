#ifndef TENURE_FAST_ROOTS_AMBIGUOUS_H_
#define TENURE_FAST_ROOTS_AMBIGUOUS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tenure/fast/regions/space.h"

namespace tenure::fast::inline TENURE_BUILD {

// Finds the objects that words of unknown meaning could refer to, with the world stopped.
//
// An object that is dead, but not yet known to be, may be found too. That is safe, since the
// collector keeps such an object's slots right as if it lived.
class AmbiguousWords {
 public:
  explicit AmbiguousWords(Space& space) : space_(space) {}

  void Add(std::span<const std::byte> range, uint64_t tag);
  // Calls visit(object, tag) for each word that lies in an object.
  void ForEachHit(const std::function<void(Offset, uint64_t)>& visit);

 private:
  struct Guess {
    Offset offset;
    uint64_t tag;
  };

  void Consider(Offset offset, uint64_t tag);

  Space& space_;
  std::vector<Guess> guesses_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_AMBIGUOUS_H_
