#include "tools/cli/summary.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "props/check/coverage.h"
#include "props/check/shrink.h"
#include "tools/cli/common.h"

namespace tenure::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Table(const char* title, const std::vector<props::Coverage>& rows) {
  std::string text = absl::StrFormat("\n%s\n", title);
  for (const props::Coverage& row : rows) {
    absl::StrAppendFormat(&text, "  %-28s%s", row.name, row.status());
    if (row.count > 0) {
      absl::StrAppendFormat(&text, " %13s", Grouped(row.count));
    } else if (!row.skipped_because.empty()) {
      absl::StrAppendFormat(&text, ": %s", row.skipped_because);
    }
    text += "\n";
  }
  return text;
}

Json ToJson(const std::vector<props::Coverage>& rows) {
  Json all = Json::object();
  for (const props::Coverage& row : rows) {
    Json& entry = all[std::string(row.name)] = {{"status", row.status()}, {"count", row.count}};
    if (row.count == 0 && !row.skipped_because.empty()) entry["reason"] = row.skipped_because;
  }
  return all;
}

// As they were in a generated case, which has a seed only if it has threads to schedule.
const char* ThreadsOf(const props::Scenario& scenario, const props::Target& target) {
  using enum props::Threading;
  const bool seeded = scenario.schedule_seed != 0;
  const props::Threading threading = seeded && target.schedulable       ? kScheduled
                                     : seeded || scenario.free_schedule ? kFree
                                                                        : kStepped;
  return kThreadings.at(static_cast<size_t>(threading));
}

}  // namespace

std::string Summary::Text() const {
  const props::Tally& tally = result.tally;
  const std::string totals =
      absl::StrFormat("%s, %s (%s skipped) and %s in %.1f s", Counted(tally.cases, "case"),
                      Counted(tally.operations, "operation"), Grouped(tally.skipped_operations),
                      Pauses(tally, campaign.targets.front()), Seconds(result.elapsed));
  if (failure && result.failed_case) {
    return Explain(*failure, *result.failed_case->target, campaign.verify) + "\nFAILED after " +
           totals + ".\n";
  }
  const props::Target& target = campaign.targets.front();
  const std::string schedules = absl::StrFormat(
      "\n%s ran under the seeded scheduler, with %s switches and %s loads of a stale "
      "value.\n",
      Counted(tally.scheduled_cases, "case"), Grouped(tally.switches), Grouped(tally.stale_loads));
  return Table("Properties", PropertyCoverage(tally, target, campaign.verify)) +
         (target.opaque ? ""
                        : Table("Collector events", EventCoverage(tally, target)) + schedules) +
         (passed() ? "\nPASSED: " : "\nFAILED, since no collection ran: ") + totals + ".\n";
}

std::string Summary::Json() const {
  const props::Tally& tally = result.tally;
  const props::Target& first = campaign.targets.front();
  cli::Json all = {{"passed", passed()},
                   {"collector", first.collector},
                   {"seed", campaign.seed},
                   {"seconds", Seconds(result.elapsed)},
                   {"cases", tally.cases},
                   {"operations", tally.operations},
                   {"skipped_operations", tally.skipped_operations},
                   {"pauses", tally.pauses},
                   {"scheduled_cases", tally.scheduled_cases},
                   {"switches", tally.switches},
                   {"stale_loads", tally.stale_loads},
                   {"properties", ToJson(PropertyCoverage(tally, first, campaign.verify))},
                   {"events", ToJson(EventCoverage(tally, first))},
                   {"failure", nullptr}};
  if (failure && result.failed_case) {
    const props::Target& target = *result.failed_case->target;
    all["failure"] = {{"property", NameOf(failure->verdict.property)},
                      {"message", failure->verdict.message},
                      {"build", target.build},
                      {"slots", target.slots},
                      {"threads", ThreadsOf(result.failed_case->scenario, target)},
                      {"file", failure->file.string()},
                      {"line", failure->verdict.line},
                      {"operations", props::CountLines(failure->scenario)},
                      {"original_file", failure->original_file.string()},
                      {"runs", failure->runs},
                      {"failed_runs", failure->failed_runs},
                      {"replay", ReplayCommand(*failure, target, campaign.verify)}};
  }
  return all.dump(2, ' ', false, cli::Json::error_handler_t::replace) + "\n";
}

}  // namespace tenure::cli
