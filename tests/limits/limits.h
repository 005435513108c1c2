// The tests in this folder run at small sizes as :limits, and at full sizes as :full_size.

#ifndef TENURE_TESTS_LIMITS_LIMITS_H_
#define TENURE_TESTS_LIMITS_LIMITS_H_

#include <cstdint>
#include <cstdlib>

#include "tests/conformance/fixture.h"
#include "tests/limits/process.h"

namespace tenure::test {

inline bool IsFullSize() { return std::getenv("TENURE_FULL_SIZE") != nullptr; }

inline uint64_t Scaled(uint64_t small, uint64_t full) {
  if (IsFullSize()) return full;
  return kSanitized ? small / 20 : small;
}

using Limits = AnyCollector;

}  // namespace tenure::test

#endif  // TENURE_TESTS_LIMITS_LIMITS_H_
