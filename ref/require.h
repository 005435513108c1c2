#ifndef TENURE_REF_REQUIRE_H_
#define TENURE_REF_REQUIRE_H_

#include <string_view>

#include "tenure/spec/result.h"

namespace tenure::ref {

// Stops the program if it has misused the heap. Always on.
inline void Require(bool condition, std::string_view misuse) {
  if (!condition) Fatal(misuse);
}

}  // namespace tenure::ref

#endif  // TENURE_REF_REQUIRE_H_
