// What the machine lets this process use, from which Options::Resolve chooses its defaults.

#ifndef TENURE_SPEC_HOST_H_
#define TENURE_SPEC_HOST_H_

#include <cstdint>
#include <limits>
#include <string>

#include "tenure/spec/options.h"

namespace tenure {

struct Host {
  // Physical memory and the calling thread's affinity, within the cgroup limits that held at the
  // process's first call.
  static Host Current();
  // The tightest limits of this process's cgroups (v1 or v2) and their ancestors. `root` is put
  // before every path that is read.
  static Host CgroupLimits(const std::string& root = "");

  uint64_t memory_bytes = std::numeric_limits<uint64_t>::max();
  uint64_t cpus = std::numeric_limits<uint64_t>::max();
};

// Options::Resolve, for any host.
Result<Options> ResolveFor(const Host& host, Options options, SlotFormat format);

}  // namespace tenure

#endif  // TENURE_SPEC_HOST_H_
