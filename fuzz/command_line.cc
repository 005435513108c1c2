#include "fuzz/command_line.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

// A run makes many small allocations, and unwinding for each is a large part of its time. The
// quarantine still holds all that one input frees. ASAN_OPTIONS overrides these.
extern "C" const char* __asan_default_options() {  // NOLINT: the name is ASan's.
  return "malloc_context_size=2:quarantine_size_mb=16";
}

namespace tenure::fuzz {

std::map<std::string, std::string> ReadCommandLine(char** argv, std::string_view help,
                                                   std::initializer_list<std::string_view> known) {
  std::map<std::string, std::string> flags;
  for (++argv; *argv != nullptr; ++argv) {
    const std::string word = *argv;
    if (word == "--help" || word == "-h") {
      std::printf(
          "%s\nGiven files, it runs each once. Given folders, it fuzzes, and adds to the first.\n"
          "-help=1 lists libFuzzer's own flags, and docs/fuzzing.md says more.\n",
          std::string(help).c_str());
      std::exit(0);
    }
    if (!word.starts_with("--")) continue;
    const std::string name = word.substr(0, word.find('='));
    if (std::ranges::count(known, name) == 0) Refuse("unknown flag " + name + "; try --help");
    flags[name] = word.substr(std::min(name.size() + 1, word.size()));
  }
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY"); folder && chdir(folder) != 0) {
    Refuse(std::string("cannot enter ") + folder);
  }
  return flags;
}

void AwaitFuzzersOwnThread() {
  static bool asleep = false;
  const auto is_awake = [](const std::filesystem::directory_entry& task) {
    std::string stat;
    std::getline(std::ifstream(task.path() / "stat"), stat);
    return stat.find(") S ") == std::string::npos;
  };
  for (; !asleep; sched_yield()) {
    asleep = std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/task"),
                                   is_awake) <= 1;
  }
}

void Refuse(const std::string& message) {
  std::fprintf(stderr, "tenure: %s\n", message.c_str());
  std::exit(2);
}

}  // namespace tenure::fuzz
