// The report for a browser.

#ifndef TENURE_TOOLS_REPORT_PAGE_H_
#define TENURE_TOOLS_REPORT_PAGE_H_

#include <deque>
#include <string>
#include <vector>

#include "tools/report/summary.h"

namespace tenure::report {

// The size of the page is bounded for each run, however long its log.
std::string Page(const std::deque<Summary>& summaries, const std::vector<std::string>& notes);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_PAGE_H_
