// The arithmetic of policies.

#ifndef TENURE_FAST_POLICY_QUANTITIES_H_
#define TENURE_FAST_POLICY_QUANTITIES_H_

#include <algorithm>
#include <cstdint>

#include "tenure/fast/sync/build.h"
#include "tenure/spec/events.h"

namespace tenure::fast::inline TENURE_BUILD {

inline uint64_t Percent(uint64_t whole, uint64_t percent) { return whole * percent / 100; }
inline uint64_t Excess(uint64_t a, uint64_t b) { return a - std::min(a, b); }
inline double Real(uint64_t count) { return static_cast<double>(count); }
inline double Real(Duration time) { return static_cast<double>(time.count()); }

// The largest count up to `most` for which `fits` holds, as it does for all smaller ones; or 0.
template <class Fits>
uint64_t Largest(uint64_t most, Fits fits) {
  uint64_t least = 0;
  while (least < most) {
    const uint64_t middle = (least + most + 1) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_POLICY_QUANTITIES_H_
