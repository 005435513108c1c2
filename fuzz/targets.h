#ifndef TENURE_FUZZ_TARGETS_H_
#define TENURE_FUZZ_TARGETS_H_

#include <vector>

#include "props/subject/subject.h"

namespace tenure::fuzz {

// The collector that the oracle fuzzer is linked with, at each slot format.
std::vector<props::Target> FuzzedTargets();

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_TARGETS_H_
