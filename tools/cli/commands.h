// The subcommands of `tenure`. Each gives the exit status.

#ifndef TENURE_TOOLS_CLI_COMMANDS_H_
#define TENURE_TOOLS_CLI_COMMANDS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "props/subject/subject.h"
#include "tenure/spec/events.h"

namespace tenure::cli {

enum ExitStatus : uint8_t { kAllHeld = 0, kViolation = 1, kBadInput = 2 };

// Someone else's collector, if `file` is not empty.
struct PluginChoice {
  std::string file;
  std::optional<std::string> options;
};

// Which heaps to run on, and how. An empty list means no preference.
struct Selection {
  std::string collector = "g1";
  std::vector<std::string> builds;
  std::vector<std::string> slots;
  PluginChoice plugin;
  bool no_verify = false;
};

// By props::Threading.
inline constexpr std::array kThreadings = {"stepped", "scheduled", "free"};

struct CheckArguments {
  Selection selection;
  std::optional<Duration> time;
  std::optional<uint64_t> cases;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> jobs;
  std::vector<std::string> threads;
  std::string out = ".";
  bool json = false;
};

struct ReplayArguments {
  Selection selection;
  std::vector<std::string> files;
  std::optional<std::string> html;
  bool events = false;
  bool shrink = false;
  bool in_process = false;
};

struct StressArguments {
  std::string collector = "g1";
  std::optional<uint64_t> threads;
  Duration time;
  std::optional<uint64_t> seed;
  std::vector<std::string> flags;
  bool scheduled = false;
  PluginChoice plugin;
};

ExitStatus Check(const CheckArguments& arguments);
ExitStatus Replay(const ReplayArguments& arguments);
ExitStatus Stress(const StressArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_TOOLS_CLI_COMMANDS_H_
