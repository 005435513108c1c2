// The report for a terminal.

#ifndef TENURE_TOOLS_REPORT_TEXT_H_
#define TENURE_TOOLS_REPORT_TEXT_H_

#include <deque>
#include <string>
#include <vector>

#include "tools/report/summary.h"

namespace tenure::report {

// `notes` are about the files, not about one run.
std::string Text(const std::deque<Summary>& summaries, const std::vector<std::string>& notes);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_TEXT_H_
