#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_format.h"
#include "props/check/coverage.h"
#include "props/check/isolation.h"
#include "tools/cli/common.h"
#include "tools/viewer/viewer.h"

namespace tenure::cli {
namespace {

using props::Outcome;
using props::Scenario;
using props::Target;

// Unless formats were asked for: one of each width, which has immediates if the file needs them.
std::vector<Target> TargetsFor(const Scenario& scenario, const Selection& selection,
                               std::vector<Target> targets) {
  if (!selection.slots.empty() || targets.front().opaque) return targets;
  constexpr auto kImmediates = props::Feature::kImmediates;
  const bool needed = props::Features::NeededBy(scenario).has(kImmediates);
  std::erase_if(targets, [&](const Target& t) { return t.features.has(kImmediates) != needed; });
  return targets;
}

void PrintHeld(const std::string& file, const Target& target, const props::Tally& tally,
               bool events) {
  absl::PrintF("%s: held (%s): %s, %s skipped, %s\n", file, target.Name(),
               Counted(tally.operations, "operation"), Grouped(tally.skipped_operations),
               Pauses(tally, target));
  for (const props::Coverage& event : EventCoverage(tally, target)) {
    if (events && event.count > 0) absl::PrintF("  %-28s%s\n", event.name, Grouped(event.count));
  }
}

void ShrinkBeside(const std::string& file, const Scenario& scenario, const Target& target,
                  bool verify, const props::Verdict& verdict) {
  const Result<props::Failure> failure = Investigate(
      scenario, target, verify, verdict, std::filesystem::path(file).replace_extension("shrunk"));
  if (failure.ok()) {
    absl::PrintF("%s", Explain(failure.value(), target, verify));
  } else {
    Refuse(failure.error().message);
  }
}

ExitStatus WritePage(const std::string& file, const viewer::Run& run) {
  const Result<std::string> page = viewer::Page(run);
  if (!page.ok()) return Refuse(page.error().message);
  std::ofstream out(file, std::ios::binary);
  out << page.value();
  out.close();
  if (!out)
    return Refuse(absl::StrFormat("--html: cannot write %s: %s", file, std::strerror(errno)));
  absl::PrintF("%s steps through the run on %s.\n", file, run.target.Name());
  return kAllHeld;
}

ExitStatus ReplayFile(const std::string& file, const ReplayArguments& arguments,
                      const std::vector<Target>& targets) {
  const Result<Scenario> read = props::ReadScenario(file);
  if (!read.ok()) return Refuse(read.error().message);
  const Scenario& scenario = read.value();
  const bool verify = !arguments.selection.no_verify;

  ExitStatus status = kAllHeld;
  const std::vector<Target> chosen = TargetsFor(scenario, arguments.selection, targets);
  std::optional<viewer::Run> shown;
  for (const Target& target : chosen) {
    props::Tally tally;
    const props::Verdict verdict = arguments.in_process
                                       ? RunScenario(scenario, target, {.verify = verify}, tally)
                                       : RunIsolated(scenario, target, verify, tally);
    // A failure is shown if there is one, and on the checked build if it fails there too.
    if (verdict.outcome == Outcome::kViolated ||
        (verdict.outcome == Outcome::kHeld && status == kAllHeld)) {
      shown.emplace(viewer::Run{file, scenario, target, verify, tally.operations});
    }
    switch (verdict.outcome) {
      case Outcome::kHeld:
        PrintHeld(file, target, tally, arguments.events);
        break;
      case Outcome::kSkipped:
        absl::PrintF("%s: skipped (%s): %s\n", file, target.Name(), verdict.message);
        break;
      case Outcome::kBadInput:
        return Refuse(Describe(file, scenario, target, verdict));
      case Outcome::kViolated:
        absl::PrintF("%s\n", Describe(file, scenario, target, verdict));
        status = kViolation;
        if (arguments.shrink) ShrinkBeside(file, scenario, target, verify, verdict);
    }
    if (status == kViolation && arguments.shrink) break;
  }
  if (!arguments.html) return status;
  return shown ? std::max(status, WritePage(*arguments.html, *shown))
               : Refuse("--html: the file was not run");
}

}  // namespace

ExitStatus Replay(const ReplayArguments& arguments) {
  const Result<std::vector<Target>> targets = Select(arguments.selection);
  if (!targets.ok()) return Refuse(targets.error().message);
  if (arguments.html && arguments.files.size() > 1) return Refuse("--html takes one scenario file");
  if (std::error_code unknown;
      arguments.html && std::filesystem::equivalent(*arguments.html, arguments.files[0], unknown)) {
    return Refuse("--html would replace the scenario file");
  }
  ExitStatus worst = kAllHeld;
  for (const std::string& file : arguments.files) {
    worst = std::max(worst, ReplayFile(file, arguments, targets.value()));
  }
  return worst;
}

}  // namespace tenure::cli
