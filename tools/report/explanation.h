// Why one pause took as long as it did.

#ifndef TENURE_TOOLS_REPORT_EXPLANATION_H_
#define TENURE_TOOLS_REPORT_EXPLANATION_H_

#include <string>
#include <vector>

#include "tools/report/run.h"
#include "tools/report/statistics.h"

namespace tenure::report {

// Sentences about the pause at that index of Run::pauses.
std::vector<std::string> Explain(const Run& run, const Statistics& statistics, size_t index);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_EXPLANATION_H_
