#include "fuzz/targets.h"
#include "props/subject/targets.h"

namespace tenure::fuzz {

std::vector<props::Target> FuzzedTargets() { return props::CheckedTargets(); }

}  // namespace tenure::fuzz
