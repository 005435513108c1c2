#include <algorithm>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "props/check/coverage.h"
#include "props/check/isolation.h"
#include "tools/cli/common.h"

namespace tenure::cli {
namespace {

using props::Outcome;
using props::Scenario;
using props::Target;

// Unless formats were asked for: one of each width, which has immediates if the file needs them.
std::vector<Target> TargetsFor(const Scenario& scenario, const Selection& selection,
                               std::vector<Target> targets) {
  if (!selection.slots.empty()) return targets;
  constexpr auto kImmediates = props::Feature::kImmediates;
  const bool needed = props::Features::NeededBy(scenario).has(kImmediates);
  std::erase_if(targets, [&](const Target& t) { return t.features.has(kImmediates) != needed; });
  return targets;
}

void PrintHeld(const std::string& file, const Target& target, const props::Tally& tally,
               bool events) {
  absl::PrintF("%s: held (%s): %s operations, %s skipped, %s pauses\n", file, target.Name(),
               Grouped(tally.operations), Grouped(tally.skipped_operations), Grouped(tally.pauses));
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

ExitStatus ReplayFile(const std::string& file, const ReplayArguments& arguments,
                      const std::vector<Target>& targets) {
  const Result<Scenario> read = props::ReadScenario(file);
  if (!read.ok()) return Refuse(read.error().message);
  const Scenario& scenario = read.value();
  const bool verify = !arguments.selection.no_verify;

  ExitStatus status = kAllHeld;
  for (const Target& target : TargetsFor(scenario, arguments.selection, targets)) {
    props::Tally tally;
    const props::Verdict verdict = arguments.in_process
                                       ? RunScenario(scenario, target, {.verify = verify}, tally)
                                       : RunIsolated(scenario, target, verify, tally);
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
        if (!arguments.shrink) break;
        ShrinkBeside(file, scenario, target, verify, verdict);
        return status;
    }
  }
  return status;
}

}  // namespace

ExitStatus Replay(const ReplayArguments& arguments) {
  const Result<std::vector<Target>> targets = Select(arguments.selection);
  if (!targets.ok()) return Refuse(targets.error().message);
  ExitStatus worst = kAllHeld;
  for (const std::string& file : arguments.files) {
    worst = std::max(worst, ReplayFile(file, arguments, targets.value()));
  }
  return worst;
}

}  // namespace tenure::cli
