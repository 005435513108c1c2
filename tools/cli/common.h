// What the subcommands share.

#ifndef TENURE_TOOLS_CLI_COMMON_H_
#define TENURE_TOOLS_CLI_COMMON_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "props/check/failure.h"
#include "tools/cli/commands.h"

namespace tenure::cli {

inline constexpr Duration kDefaultTime = std::chrono::seconds(30);

// Never empty.
Result<std::vector<props::Target>> Select(const Selection& selection);

// Prints "tenure: MESSAGE" to standard error.
ExitStatus Refuse(const std::string& message);

// The one that was asked for, or a new one.
uint64_t SeedOr(std::optional<uint64_t> seed);

// Such as "1,234,567".
std::string Grouped(uint64_t number);
// "1 case", "1,000 cases".
std::string Counted(uint64_t number, std::string_view noun);
// Such as "12 pauses". Of an opaque heap, only the collections that were asked for are known.
std::string Pauses(const props::Tally& tally, const props::Target& target);
double Seconds(Duration duration);

// One line that is rewritten in place, if standard error is a terminal.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine() { Show(""); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  void Show(const std::string& text) const;

 private:
  const bool on_terminal_;
};

// For a shell.
std::string ReplayCommand(const props::Failure& failure, const props::Target& target, bool verify);
// The shrunk file, what went wrong in it, and how to see that again.
std::string Explain(const props::Failure& failure, const props::Target& target, bool verify);

}  // namespace tenure::cli

#endif  // TENURE_TOOLS_CLI_COMMON_H_
