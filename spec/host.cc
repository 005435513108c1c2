#include "tenure/spec/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"

namespace tenure {
namespace {

using Words = std::vector<std::string>;

std::vector<Words> ReadTable(const std::string& path, absl::ByChar separator, int splits = -1) {
  std::vector<Words> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    rows.push_back(absl::StrSplit(line, absl::MaxSplits(separator, splits)));
  }
  return rows;
}

// A missing file, "max" and -1 all mean that there is no limit, and read as 0 or less.
std::array<int64_t, 2> ReadNumbers(const std::string& path) {
  std::array<int64_t, 2> numbers = {};
  std::ifstream(path) >> numbers[0] >> numbers[1];
  return numbers;
}

void Tighten(Host& host, const std::string& group) {
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
    const int64_t limit = ReadNumbers(group + file)[0];
    if (limit > 0) host.memory_bytes = std::min<uint64_t>(host.memory_bytes, limit);
  }
  const std::array v1 = {ReadNumbers(group + "/cpu.cfs_quota_us")[0],
                         ReadNumbers(group + "/cpu.cfs_period_us")[0]};
  for (const auto& [quota, period] : {v1, ReadNumbers(group + "/cpu.max")}) {
    if (quota > 0 && period > 0)
      host.cpus = std::min<uint64_t>(host.cpus, (quota - 1) / period + 1);
  }
}

// Whether a line of mountinfo mounts the hierarchy of `controllers`; none means v2.
bool Mounts(const Words& mount, const std::string& controllers) {
  constexpr size_t kLeastFields = 10;
  if (mount.size() < kLeastFields) return false;
  const std::string& type = mount[mount.size() - 3];
  if (controllers.empty()) return type == "cgroup2";
  return type == "cgroup" &&
         (mount.back() + ",").find("," + controllers + ",") != std::string::npos;
}

}  // namespace

Host Host::CgroupLimits(const std::string& root) {
  Host host;
  const std::vector<Words> mounts = ReadTable(root + "/proc/self/mountinfo", absl::ByChar(' '));
  for (const Words& group : ReadTable(root + "/proc/self/cgroup", absl::ByChar(':'), 2)) {
    for (const Words& mount : mounts) {
      if (group.size() != 3 || !Mounts(mount, group[1])) continue;
      // A container often mounts only its own part of the hierarchy.
      const std::string mounted = mount[3] == "/" ? "" : mount[3];
      std::string path = (group[2] + "/").starts_with(mounted + "/")
                             ? group[2].substr(mounted.size())
                             : std::string();
      const std::string top = root + mount[4];
      for (; !path.empty(); path.resize(path.rfind('/'))) Tighten(host, top + path);
      Tighten(host, top);
    }
  }
  return host;
}

Host Host::Current() {
  static const Host kLimits = CgroupLimits();
  Host host = kLimits;
  const uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  host.memory_bytes = std::min(host.memory_bytes, physical);
  std::array<cpu_set_t, 8> allowed = {};  // The kernel has at most 8192 CPUs.
  sched_getaffinity(0, sizeof(allowed), allowed.data());
  host.cpus = std::clamp<uint64_t>(CPU_COUNT_S(sizeof(allowed), allowed.data()), 1, host.cpus);
  return host;
}

}  // namespace tenure
