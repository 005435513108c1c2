#include "props/check/failure.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "props/check/isolation.h"
#include "props/check/shrink.h"

namespace tenure::props {
namespace {

using Clock = std::chrono::steady_clock;

// A failure that takes seconds to show, such as a hang, is shrunk only as far as this allows.
constexpr auto kShrinkingTime = std::chrono::seconds(60);
constexpr size_t kSureRuns = 3;
constexpr size_t kUnsureRuns = 20;

// With every option that the heap chose for itself, so that the file outlives a change of default.
Scenario WithResolvedOptions(Scenario scenario) {
  if (const Result<Options> options = OptionsOf(scenario); options.ok()) {
    const Result<Options> resolved = options.value().Resolve(Wide<>::kFormat);
    if (resolved.ok()) scenario.flags = FlagsOf(resolved.value());
  }
  return scenario;
}

// Makes it the failure's scenario, with the lines that it has in the file.
std::optional<Error> Save(const Scenario& scenario, const Target& target,
                          const std::filesystem::path& file, Failure& failure) {
  const std::string text =
      absl::StrCat("# Failed on ", target.Name(), ".\n",
                   Print(target.opaque ? scenario : WithResolvedOptions(scenario)));
  std::ofstream stream(file, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) {
    return Error{absl::StrFormat("cannot write %s: %s. It would have held:\n%s", file.string(),
                                 std::strerror(errno), text)};
  }
  failure.scenario = ParseScenario(text, "").value();
  return std::nullopt;
}

class Trial {
 public:
  Trial(const Target& target, bool verify) : target_(target), verify_(verify) {}

  Verdict Run(const Scenario& scenario, bool hasty = false) const {
    Tally unused;
    return RunIsolated(scenario, target_, verify_, unused, hasty);
  }

  bool Fails(const Scenario& scenario) const {
    for (size_t run = 0; run < kUnsureRuns; ++run) {
      if (Run(scenario).outcome == Outcome::kViolated) return true;
    }
    return false;
  }

  // Threads that the system schedules may do otherwise on each run.
  void CountFailures(Failure& failure) const {
    failure.runs = failure.failed_runs = 0;
    while (failure.runs < (failure.runs == failure.failed_runs ? kSureRuns : kUnsureRuns)) {
      ++failure.runs;
      if (Verdict verdict = Run(failure.scenario); verdict.outcome == Outcome::kViolated) {
        ++failure.failed_runs;
        failure.verdict = std::move(verdict);
      }
    }
  }

  Scenario Shrunk(const Failure& failure, bool hasty) const {
    const Clock::time_point deadline = Clock::now() + kShrinkingTime;
    const size_t tries =
        failure.runs == failure.failed_runs ? 1 : 2 * failure.runs / failure.failed_runs;
    // Deleting lines makes `expect` fail for no fault of the collector's.
    const bool by_expectation = failure.verdict.property == Property::kExpectation;
    return Shrink(failure.scenario, [&](const Scenario& candidate) {
      for (size_t i = 0; i < tries && Clock::now() < deadline; ++i) {
        const Verdict verdict = Run(candidate, hasty);
        if (verdict.outcome != Outcome::kViolated) continue;
        return (verdict.property == Property::kExpectation) == by_expectation;
      }
      return false;
    });
  }

 private:
  const Target& target_;
  const bool verify_;
};

}  // namespace

Result<Failure> Investigate(const Scenario& scenario, const Target& target, bool verify,
                            const Verdict& verdict, const std::filesystem::path& stem,
                            const std::function<void(const Failure&)>& on_saved) {
  Failure failure = {.verdict = verdict};
  failure.verdict.line = 0;
  std::error_code unknown;
  for (int n = 1; n == 1 || exists(failure.file, unknown) || exists(failure.original_file, unknown);
       ++n) {
    const std::string name = n == 1 ? stem.string() : absl::StrCat(stem.string(), "-", n);
    failure.file = name + ".gc";
    failure.original_file = name + ".original.gc";
  }
  if (auto error = Save(scenario, target, failure.original_file, failure)) return *error;
  if (on_saved) on_saved(failure);

  const Trial trial(target, verify);
  trial.CountFailures(failure);
  Scenario shrunk = failure.failed_runs > 0 ? trial.Shrunk(failure, /*hasty=*/true) : scenario;
  if (failure.failed_runs > 0 && !trial.Fails(shrunk))
    shrunk = trial.Shrunk(failure, /*hasty=*/false);
  if (auto error = Save(shrunk, target, failure.file, failure)) return *error;
  failure.verdict.line = 0;
  if (failure.failed_runs > 0) trial.CountFailures(failure);
  return failure;
}

std::string Describe(const std::string& file, const Scenario& scenario, const Target& target,
                     const Verdict& verdict) {
  const auto op = std::ranges::find(scenario.ops, verdict.line, &Op::line);
  const bool has_line = op != scenario.ops.end();
  const std::string place = has_line ? absl::StrCat(file, ":", verdict.line) : file;
  const std::string text = has_line ? "`" + Print(scenario, *op) + "`" : "";
  if (verdict.outcome == Outcome::kBadInput) {
    return absl::StrCat(place, ": ", text, has_line ? ": " : "", verdict.message);
  }
  return absl::StrFormat("%s: %s%s (%s)%s%s: %s", place, NameOf(verdict.property),
                         verdict.property == Property::kCrash ? "" : " violated", target.Name(),
                         has_line ? " at " : "", text, verdict.message);
}

}  // namespace tenure::props
