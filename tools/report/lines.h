// Splits a file into lines, in constant memory.

#ifndef TENURE_TOOLS_REPORT_LINES_H_
#define TENURE_TOOLS_REPORT_LINES_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tenure/spec/result.h"

namespace tenure::report {

// Of a very long line only the end is given, which is where a line of the log would be.
std::optional<Error> ForEachLine(const std::string& path,
                                 const std::function<void(std::string_view)>& visit);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_LINES_H_
