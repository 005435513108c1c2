// The collectors that are built into the kit.

#ifndef TENURE_PROPS_SUBJECT_TARGETS_H_
#define TENURE_PROPS_SUBJECT_TARGETS_H_

#include <vector>

#include "props/subject/subject.h"

namespace tenure::props {

// Each at every slot format that is checked: narrow, wide, tagged and nan-boxed.
std::vector<Target> RefTargets();
std::vector<Target> ProductionTargets();
std::vector<Target> CheckedTargets();

}  // namespace tenure::props

#endif  // TENURE_PROPS_SUBJECT_TARGETS_H_
