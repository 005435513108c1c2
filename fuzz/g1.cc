#include "fuzz/targets.h"
#include "props/subject/targets.h"

namespace tenure::fuzz {

std::vector<props::Target> FuzzedTargets() { return props::CheckedG1Targets(); }

}  // namespace tenure::fuzz
