#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "props/check/campaign.h"
#include "tenure/spec/host.h"
#include "tools/cli/common.h"
#include "tools/cli/summary.h"

namespace tenure::cli {
namespace {

// Found out now, and not when there is a failure to save.
std::optional<Error> PrepareFolder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) == 0) return std::nullopt;
  return Error{absl::StrFormat("--out: cannot write to %s: %s", folder,
                               error ? error.message() : std::strerror(errno))};
}

std::vector<props::Threading> ThreadingsNamed(const std::vector<std::string>& names) {
  std::vector<props::Threading> named;
  for (size_t i = 0; i < kThreadings.size(); ++i) {
    if (std::ranges::count(names, kThreadings.at(i)) > 0) {
      named.push_back(static_cast<props::Threading>(i));
    }
  }
  return named;
}

props::CampaignResult RunWithProgress(const props::Campaign& campaign) {
  const StatusLine status;
  return RunCampaign(campaign, [&](props::CampaignProgress progress) {
    status.Show(absl::StrFormat("%.0f s, %s cases, %s operations", Seconds(progress.elapsed),
                                Grouped(progress.cases), Grouped(progress.operations)));
  });
}

}  // namespace

ExitStatus Check(const CheckArguments& arguments) {
  const Result<std::vector<props::Target>> targets = Select(arguments.selection);
  if (!targets.ok()) return Refuse(targets.error().message);
  if (const std::optional<Error> error = PrepareFolder(arguments.out))
    return Refuse(error->message);

  const props::Campaign campaign = {
      .targets = targets.value(),
      .seed = SeedOr(arguments.seed),
      .cases = arguments.cases.value_or(UINT64_MAX),
      .time = arguments.time.value_or(arguments.cases ? Duration::max() : kDefaultTime),
      .jobs = arguments.jobs.value_or(Host::Current().cpus),
      .verify = !arguments.selection.no_verify,
      .threadings = ThreadingsNamed(arguments.threads)};
  // Standard output is kept for the JSON alone.
  FILE* const notes = arguments.json ? stderr : stdout;
  absl::FPrintF(notes, "Checking %s against the reference model, with seed %d and %s.\n",
                targets.value().front().collector, campaign.seed, Counted(campaign.jobs, "job"));

  Summary summary = {campaign, RunWithProgress(campaign)};
  if (const std::optional<props::Case>& failed = summary.result.failed_case) {
    if (summary.result.verdict.outcome == props::Outcome::kBadInput)
      return Refuse(summary.result.verdict.message);
    const auto stem = std::filesystem::path(arguments.out) /
                      absl::StrCat("failure-", campaign.seed, "-", failed->number);
    Result<props::Failure> failure = Investigate(
        failed->scenario, *failed->target, campaign.verify, summary.result.verdict,
        stem.lexically_normal(), [&](const props::Failure& saved) {
          absl::FPrintF(notes, "Case %d failed (%s), and is saved as %s. Shrinking it%s.\n",
                        failed->number, NameOf(saved.verdict.property),
                        saved.original_file.string(),
                        saved.verdict.property == props::Property::kProgress
                            ? ", which for a hang takes a minute or two"
                            : "");
        });
    if (!failure.ok()) {
      Refuse(summary.result.verdict.message + "\n" + failure.error().message);
      return kViolation;
    }
    summary.failure = std::move(failure).value();
  }
  absl::PrintF("%s", arguments.json ? summary.Json() : summary.Text());
  return summary.passed() ? kAllHeld : kViolation;
}

}  // namespace tenure::cli
