// `tenure replay --html`: a page that steps through a run.

#ifndef TENURE_TOOLS_VIEWER_VIEWER_H_
#define TENURE_TOOLS_VIEWER_VIEWER_H_

#include <cstdint>
#include <string>

#include "props/oracle/verdict.h"
#include "props/scenario/scenario.h"
#include "props/subject/subject.h"

namespace tenure::viewer {

struct Run {
  std::string file;
  const props::Scenario& scenario;
  const props::Target& target;
  bool verify = true;
  uint64_t operations = 0;  // That it took before, so that only its end need be drawn.
};

// Runs the scenario again in a child process, which may crash, and gives the page.
Result<std::string> Page(const Run& run);

}  // namespace tenure::viewer

#endif  // TENURE_TOOLS_VIEWER_VIEWER_H_
