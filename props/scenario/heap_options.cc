#include <algorithm>

#include "props/scenario/scenario.h"

namespace tenure::props {

Result<Options> OptionsOf(const Scenario& scenario) {
  constexpr uint64_t kHeapBytes = 256 * kMB;
  constexpr uint64_t kRegions = 16;
  std::vector<std::string> flags = {"-XX:+UseFakeClock", "-XX:-UseBackgroundThreads",
                                    "-XX:ParallelGCThreads=1", "-XX:ConcGCThreads=1"};
  flags.insert(flags.end(), scenario.flags.begin(), scenario.flags.end());
  Result<Options> parsed = Options::Parse(flags);
  if (!parsed.ok()) return parsed;
  Options& options = parsed.value();
  if (options.max_heap_bytes == 0) {
    options.max_heap_bytes = std::max({kHeapBytes, kRegions * options.region_bytes,
                                       options.initial_heap_bytes, options.min_heap_bytes});
  }
  if (options.initial_heap_bytes == 0) {
    options.initial_heap_bytes =
        std::max(options.min_heap_bytes, std::min(options.max_heap_bytes, kHeapBytes));
  }
  return parsed;
}

std::vector<std::string> FlagsOf(const Options& options) {
  std::vector<std::string> flags = options.ToFlags();
  // ToFlags leaves out a heap's defaults, and these are not a scenario's.
  if (options.background_threads) flags.emplace_back("-XX:+UseBackgroundThreads");
  if (!options.fake_clock) flags.emplace_back("-XX:-UseFakeClock");
  return flags;
}

}  // namespace tenure::props
