#include "tests/limits/process.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <thread>

#include "tenure/spec/result.h"

namespace tenure::test {
namespace {

int64_t Status(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (int64_t number = 0; word == field && status >> number) return number;
  }
  Fatal("a field is missing from /proc/self/status");
}

}  // namespace

int64_t ResidentBytes() { return Status("VmRSS:") * 1024; }
int64_t PeakResidentBytes() { return Status("VmHWM:") * 1024; }
void ResetPeakResident() { std::ofstream("/proc/self/clear_refs") << "5"; }
int64_t MappedBytes() { return Status("VmSize:") * 1024; }

int64_t MallocBytes() {
  const struct mallinfo2 info = mallinfo2();
  return static_cast<int64_t>(info.uordblks + info.hblkhd);
}

int64_t Mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

int64_t Descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

int64_t Threads(int64_t expected) {
  for (int i = 0; i < 1000 && Status("Threads:") > expected; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return Status("Threads:");
}

}  // namespace tenure::test
