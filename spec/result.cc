#include "tenure/spec/result.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_format.h"

namespace tenure {

void Fatal(std::string_view message) {
  absl::FPrintF(stderr, "tenure: %s\n", std::string(message));
  std::abort();
}

}  // namespace tenure
