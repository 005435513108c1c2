// Takes the place of all that `tenure` links beside the checked build of fast/, so that a mutant's
// first checker needs the collector compiled only once.

#include "props/subject/targets.h"
#include "tools/cli/common.h"

namespace tenure {

std::vector<props::Target> props::ProductionTargets() { return {}; }

std::vector<props::Target> props::RefTargets() { return {}; }

cli::ExitStatus cli::Stress(const StressArguments& /*arguments*/) {
  return Refuse("this program has no stress test; use //:tenure");
}

}  // namespace tenure
