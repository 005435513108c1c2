#ifndef TENURE_SPEC_PROOFS_SCENARIO_H_
#define TENURE_SPEC_PROOFS_SCENARIO_H_

#include <string>

#include "tenure/spec/proofs/engine/search.h"
#include "tenure/spec/proofs/marking.h"

namespace tenure::proofs {

// An execution of one mutator as a .gc file for `tenure replay`. A file cannot tell the marker what
// to scan next, so the marker is held until Remark.
std::string ToScenario(const MarkingModel& model, const Execution& execution);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_SCENARIO_H_
