// A run with all that is said about it, which the text and the page only lay out.

#ifndef TENURE_TOOLS_REPORT_SUMMARY_H_
#define TENURE_TOOLS_REPORT_SUMMARY_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/report/advice.h"
#include "tools/report/run.h"
#include "tools/report/statistics.h"

namespace tenure::report {

struct Figure {
  std::string name;
  std::string value;
};

struct Summary {
  Run run;
  Statistics statistics;
  std::string collector;
  std::vector<Figure> figures;  // Every run has the same, in the same order.
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // What the log leaves out.
};

Summary Summarize(Run run, std::optional<double> goal_ms);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_SUMMARY_H_
