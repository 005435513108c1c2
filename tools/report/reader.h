// Reads a log of Tenure or HotSpot.

#ifndef TENURE_TOOLS_REPORT_READER_H_
#define TENURE_TOOLS_REPORT_READER_H_

#include <string>
#include <vector>

#include "tenure/spec/result.h"
#include "tools/report/run.h"

namespace tenure::report {

// The runs in the file that hold a collection. Lines that are not understood are skipped.
Result<std::vector<Run>> ReadLog(const std::string& path);

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_READER_H_
