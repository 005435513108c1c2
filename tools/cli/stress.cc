#include "tools/cli/common.h"

namespace tenure::cli {

ExitStatus Stress(const StressArguments& /*arguments*/) {
  return Refuse("stress is not built into this version");
}

}  // namespace tenure::cli
