#ifndef TENURE_PROPS_PLUGIN_STRESS_H_
#define TENURE_PROPS_PLUGIN_STRESS_H_

#include <cstdint>
#include <string>

#include "props/oracle/verdict.h"
#include "tenure/plugin.h"
#include "tenure/spec/events.h"

namespace tenure::props {

inline constexpr uint64_t kMostPluginThreads = 100;

struct PluginStress {
  std::string options;
  uint64_t threads = 1;  // More need the plug-in's `attach`.
  uint64_t seed = 0;
  Duration time = {};
};

// Threads replace, move and check the objects of one shared table, on one heap. They count their
// operations in `operations`, and beat `pulse`.
Verdict StressPlugin(const tenure_plugin& plugin, const PluginStress& plan, Pulse& pulse,
                     std::atomic<uint64_t>& operations);

}  // namespace tenure::props

#endif  // TENURE_PROPS_PLUGIN_STRESS_H_
