// Scenarios from a RapidCheck state machine, whose commands are the Author's moves and whose model
// is the Sketch.

#ifndef TENURE_PROPS_GENERATE_MACHINE_H_
#define TENURE_PROPS_GENERATE_MACHINE_H_

#include <cstdint>
#include <vector>

#include "props/generate/configuration.h"
#include "props/scenario/features.h"
#include "props/scenario/scenario.h"

namespace rc {
template <class T>
class Gen;
}

namespace tenure::props {

// For properties. A scenario has up to as many moves as RapidCheck's size, and shrinks by moves.
// It has one of `threadings`, or any if that is empty.
rc::Gen<Scenario> Scenarios(Features features, std::vector<Threading> threadings = {});

// One of those, decided by the seed alone.
Scenario GenerateScenario(uint64_t seed, Features features, std::vector<Threading> threadings = {});

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_MACHINE_H_
