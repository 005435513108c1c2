#ifndef TENURE_PROPS_CHECK_SHRINK_H_
#define TENURE_PROPS_CHECK_SHRINK_H_

#include <cstddef>
#include <functional>

#include "props/scenario/scenario.h"

namespace tenure::props {

// Removes and simplifies lines and flags for as long as the result still `fails`. It works on the
// file alone, so it serves for a crash as for any other failure, wherever the file came from.
// Every scenario that it tries or gives is exactly what its printed text parses to.
Scenario Shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& fails);

// The lines that its text has for operations.
size_t CountLines(const Scenario& scenario);

}  // namespace tenure::props

#endif  // TENURE_PROPS_CHECK_SHRINK_H_
