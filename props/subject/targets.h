// The collectors that are built into the kit.

#ifndef TENURE_PROPS_SUBJECT_TARGETS_H_
#define TENURE_PROPS_SUBJECT_TARGETS_H_

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "props/subject/subject.h"

namespace tenure::props {

// As `--collector` names them.
inline constexpr std::array kCollectorNames = {"g1", "g1", "parallel", "serial", "z"};
inline const char* CollectorName(CollectorChoice choice) {
  return kCollectorNames.at(static_cast<size_t>(choice));
}
inline CollectorChoice CollectorNamed(std::string_view name) {
  return static_cast<CollectorChoice>(
      std::find(kCollectorNames.begin() + 1, kCollectorNames.end(), name) -
      kCollectorNames.begin());
}

// Each at every slot format that is checked and that it has: narrow, wide, tagged and nan-boxed.
std::vector<Target> RefTargets();
std::vector<Target> ProductionTargets();
std::vector<Target> CheckedTargets();

}  // namespace tenure::props

#endif  // TENURE_PROPS_SUBJECT_TARGETS_H_
