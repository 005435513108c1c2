// Numbers as the report writes them.

#ifndef TENURE_TOOLS_REPORT_UNITS_H_
#define TENURE_TOOLS_REPORT_UNITS_H_

#include <string>

#include "absl/strings/str_format.h"

namespace tenure::report {

inline std::string Millis(double ms) { return absl::StrFormat("%.3f ms", ms); }

inline std::string Megabytes(double size) {
  if (size > 0 && size < 1) return absl::StrFormat("%.0f KB", size * 1024);
  return absl::StrFormat("%.0f MB", size);
}

inline std::string Counted(size_t count, const std::string& noun) {
  return absl::StrFormat("%d %s%s", count, noun, count == 1 ? "" : "s");
}

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_UNITS_H_
