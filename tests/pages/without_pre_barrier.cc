// Makes the `tenure` command's G1 one that logs nothing.

#include "props/subject/targets.h"
#include "tests/oracle/wrong_collectors.h"
#include "tools/cli/common.h"

namespace tenure {

std::vector<props::Target> props::CheckedTargets() {
  return {WrongCollector(Fault::kNoPreBarrier)};
}
std::vector<props::Target> props::RefTargets() { return {}; }
cli::ExitStatus cli::Stress(const StressArguments& /*arguments*/) {
  return Refuse("this program has no stress test");
}

}  // namespace tenure
