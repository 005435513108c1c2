#include "tools/cli/common.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "props/check/shrink.h"
#include "props/plugin/library.h"
#include "props/subject/targets.h"

namespace tenure::cli {
namespace {

std::string ShellWord(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("/._-").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

// As the user would start this program.
std::string Program() {
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (workspace == nullptr) return ShellWord(program_invocation_name);
  std::error_code unknown;
  const bool here = std::filesystem::equivalent(workspace, ".", unknown);
  return ShellWord(absl::StrCat(here ? "." : workspace, "/bazelw")) + " run //:tenure --";
}

}  // namespace

Result<std::vector<props::Target>> Select(const Selection& selection) {
  if (!selection.plugin.file.empty()) {
    const Result<const tenure_plugin*> plugin = props::LoadPlugin(selection.plugin.file);
    if (!plugin.ok()) return plugin.error();
    props::Target target = props::TargetOf(*plugin.value(), selection.plugin.options);
    target.plugin_file = std::filesystem::absolute(selection.plugin.file).lexically_normal();
    return std::vector{std::move(target)};
  }
  const auto among = [](const std::vector<std::string>& wanted, const std::string& value) {
    return wanted.empty() || std::ranges::count(wanted, value) > 0;
  };
  std::vector<props::Target> selected;
  for (const auto& list : {props::ProductionTargets, props::CheckedTargets, props::RefTargets}) {
    for (props::Target& target : list()) {
      if (target.collector == selection.collector && among(selection.builds, target.build) &&
          among(selection.slots, target.slots)) {
        selected.push_back(std::move(target));
      }
    }
  }
  if (selected.empty()) return Error{selection.collector + " has no such build"};
  return selected;
}

ExitStatus Refuse(const std::string& message) {
  std::fflush(stdout);
  absl::FPrintF(stderr, "tenure: %s\n", message);
  return kBadInput;
}

uint64_t SeedOr(std::optional<uint64_t> seed) { return seed ? *seed : std::random_device()(); }

std::string Grouped(uint64_t number) {
  std::string text = absl::StrCat(number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string Counted(uint64_t number, std::string_view noun) {
  return absl::StrFormat("%s %s%s", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string Pauses(const props::Tally& tally, const props::Target& target) {
  return Counted(tally.pauses, target.opaque ? "requested collection" : "pause");
}

double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

StatusLine::StatusLine() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

void StatusLine::Show(const std::string& text) const {
  if (on_terminal_) absl::FPrintF(stderr, "\r%s\x1b[K", text);
}

std::string ReplayCommand(const props::Failure& failure, const props::Target& target, bool verify) {
  const std::string heap = target.opaque
                               ? "--plugin=" + ShellWord(target.plugin_file)
                               : absl::StrFormat("--collector=%s --build=%s --slots=%s",
                                                 target.collector, target.build, target.slots);
  return absl::StrFormat("%s replay %s%s %s", Program(), heap, verify ? "" : " --no-verify",
                         ShellWord(absolute(failure.file).lexically_normal()));
}

std::string Explain(const props::Failure& failure, const props::Target& target, bool verify) {
  std::string text = absl::StrFormat("\n%s has %s:\n\n", failure.file.string(),
                                     Counted(props::CountLines(failure.scenario), "operation"));
  constexpr size_t kMostLines = 50;
  const std::string printed = Print(failure.scenario);
  const std::vector<std::string> lines = absl::StrSplit(printed, '\n', absl::SkipEmpty());
  for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) text += "    " + lines[i] + "\n";
  if (lines.size() > kMostLines) text += "    ...\n";
  text += "\n" + Describe(failure.file, failure.scenario, target, failure.verdict) + "\n";
  if (failure.failed_runs == 0) {
    absl::StrAppendFormat(&text,
                          "It did not fail again in %d runs. It may depend on timing, on the cases "
                          "before it, or on what freed memory holds.\n",
                          failure.runs);
  } else if (failure.failed_runs < failure.runs) {
    absl::StrAppendFormat(&text, "It fails only sometimes: in %d of %d runs.\n",
                          failure.failed_runs, failure.runs);
  }
  return text + "\nTo replay it:\n    " + ReplayCommand(failure, target, verify) + "\n";
}

}  // namespace tenure::cli
