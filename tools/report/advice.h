// The likely causes of full collections and stalls, and what to try.

#ifndef TENURE_TOOLS_REPORT_ADVICE_H_
#define TENURE_TOOLS_REPORT_ADVICE_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/report/run.h"
#include "tools/report/statistics.h"

namespace tenure::report {

struct Diagnosis {
  std::string cause;
  // Its flags exist in the collector that wrote the log; where that is in doubt, in both.
  std::string remedy;
};

struct Finding {
  std::string what;  // Such as "3 full collections".
  Diagnosis diagnosis;
  std::optional<size_t> longest;  // An index of Run::pauses. Stalls have none.
};

// Of the full collection at that index of Run::pauses.
Diagnosis DiagnoseFull(const Run& run, const Statistics& statistics, size_t index);

// Full collections by cause, the costliest first; then failed evacuations, then stalls.
std::vector<Finding> Advise(const Run& run, const Statistics& statistics);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_ADVICE_H_
