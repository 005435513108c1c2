// `tenure report`: what a GC log says, as text and as a page. See docs/report.md.

#ifndef TENURE_TOOLS_REPORT_REPORT_H_
#define TENURE_TOOLS_REPORT_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/result.h"

namespace tenure::report {

struct Request {
  std::vector<std::string> logs;
  std::optional<std::string> html;  // Where to write the page.
  std::optional<double> goal_ms;    // For logs that state no goal; 200 if absent.
};

// Gives the summary, and writes the page if asked. A file with no collections is named in both and
// left out, and is an error only if all are such. Other errors: a file that cannot be read or
// written, a page that would replace one of the logs, and a goal that is not positive.
Result<std::string> Report(const Request& request);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_REPORT_H_
