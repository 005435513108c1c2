// The pieces of a line in unified format: "[DECORATION]... GC(ID) MESSAGE".

#ifndef TENURE_TOOLS_REPORT_SYNTAX_H_
#define TENURE_TOOLS_REPORT_SYNTAX_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "tools/report/run.h"

namespace tenure::report {

struct Timestamp {
  double seconds = 0;
  bool since_start = false;  // Otherwise only differences mean anything.
};

struct Line {
  std::optional<Timestamp> time;
  std::string_view tags;  // Empty unless they begin with "gc".
  bool debug = false;     // At a level below info.
  std::optional<uint32_t> id;
  std::string_view message;
};

// Skips what precedes the decorations: a supervisor's prefix, or output that lacked its newline.
Line ParseLine(std::string_view text);

bool TakePrefix(std::string_view& text, std::string_view prefix);

// These read the start of `text`, and ignore the rest.
std::optional<double> LeadingNumber(std::string_view text);
std::optional<double> LeadingMegabytes(std::string_view text);

// These remove the last word of `text`, if it is "1.5ms" or "0.1s", and "9M->2M(16M)" or
// "9M(56%)->2M(12%)".
std::optional<double> TakeMillis(std::string_view& text);
std::optional<HeapChange> TakeHeapChange(std::string_view& text);

// Removes " (GROUP)" from the start. A group may hold parentheses, as "System.gc()" does.
std::optional<std::string_view> TakeGroup(std::string_view& text);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_SYNTAX_H_
