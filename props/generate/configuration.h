#ifndef TENURE_PROPS_GENERATE_CONFIGURATION_H_
#define TENURE_PROPS_GENERATE_CONFIGURATION_H_

#include <cstdint>

#include "props/generate/choices.h"
#include "props/scheduler/style.h"
#include "tenure/spec/options.h"

namespace tenure::props {

enum class Threading : uint8_t {
  kStepped,    // One thread, which takes the collector through its phases in steps.
  kScheduled,  // Several, under the seeded scheduler where the build has one.
  kFree,       // Several, which the system schedules.
};

// A heap so small that a hundred operations reach its rare paths.
struct Configuration {
  Options options;
  bool free_schedule = false;
  uint64_t schedule_seed = 0;
  ScheduleStyle schedule_style = {};
};

Configuration ChooseConfiguration(Choices& choices, Threading threading);
ScheduleStyle ChooseScheduleStyle(Choices& choices);

// The same options for a heap whose young regions lie past 32 bits. Little of it is ever touched.
Options ChooseVastHeap(Choices& choices, Options options);

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_CONFIGURATION_H_
