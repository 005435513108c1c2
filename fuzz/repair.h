// Mends a scenario whose lines have been cut, moved or spliced.

#ifndef TENURE_FUZZ_REPAIR_H_
#define TENURE_FUZZ_REPAIR_H_

#include <vector>

#include "props/generate/choices.h"
#include "props/scenario/scenario.h"

namespace tenure::fuzz {

// Gives it the generators' names, so that their moves and other inputs' lines fit into it.
void UseGeneratorNames(props::Scenario& scenario);

// Afterwards the blocks nest as the parser demands.
void BalanceBlocks(std::vector<props::Op>& ops);

// Points lines that would be skipped at objects and slots that are there. Needs the generators'
// names.
void AimAtObjects(std::vector<props::Op>& ops, props::Choices& choices);

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_REPAIR_H_
