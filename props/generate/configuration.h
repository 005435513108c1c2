#ifndef TENURE_PROPS_GENERATE_CONFIGURATION_H_
#define TENURE_PROPS_GENERATE_CONFIGURATION_H_

#include <cstdint>

#include "props/generate/choices.h"
#include "tenure/spec/options.h"

namespace tenure::props {

// A heap so small that a hundred operations reach its rare paths.
struct Configuration {
  Options options;
  bool free_schedule = false;
  uint64_t schedule_seed = 0;
};

// Without `threads`, the collector gets none of its own.
Configuration ChooseConfiguration(Choices& choices, bool threads);

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_CONFIGURATION_H_
