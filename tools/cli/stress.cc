#include "props/stress/stress.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/check/isolation.h"
#include "props/plugin/library.h"
#include "props/plugin/stress.h"
#include "props/subject/targets.h"
#include "tools/cli/common.h"

namespace tenure::cli {

namespace {

constexpr uint64_t kDefaultThreads = 8;

props::Verdict Await(props::Child& child) {
  for (const StatusLine status;;) {
    props::Child::AwaitAny({{&child}});
    if (std::optional<props::Verdict> verdict = child.Poll()) return *std::move(verdict);
    status.Show(Grouped(child.board().operations) + " operations");
  }
}

// The trial comes first, since a heap that never collects would fill the machine.
props::Verdict StressOneSet(const tenure_plugin& plugin, const props::PluginStress& plan) {
  const props::Target target = props::TargetOf(plugin, plan.options);
  props::Tally unused;
  props::Verdict trial =
      RunIsolated(ReclamationTrial(target.opaque.value_or(props::Opaque())), target, true, unused);
  if (trial.outcome != props::Outcome::kHeld) return trial;
  props::Child child([&](props::Board& board, const props::RunConfig& /*config*/) {
    return StressPlugin(plugin, plan, board.pulse, board.operations);
  });
  props::Verdict verdict = Await(child);
  if (verdict.outcome == props::Outcome::kHeld)
    verdict.message = Grouped(child.board().operations) + " operations";
  return verdict;
}

ExitStatus StressOtherCollector(const StressArguments& arguments) {
  const Result<const tenure_plugin*> loaded = props::LoadPlugin(arguments.plugin.file);
  if (!loaded.ok()) return Refuse(loaded.error().message);
  const tenure_plugin& plugin = *loaded.value();
  const uint64_t most = plugin.attach != nullptr ? props::kMostPluginThreads : 1;
  const uint64_t threads = arguments.threads.value_or(std::min(kDefaultThreads, most));
  if (threads > most) {
    return Refuse(most == 1 ? "--threads: the plug-in has no `attach`, and so only one thread"
                            : absl::StrFormat("--threads: a plug-in can have at most %d", most));
  }
  const std::vector<std::string> sets = props::TargetOf(plugin, arguments.plugin.options)
                                            .opaque.value_or(props::Opaque())
                                            .option_sets;
  const uint64_t seed = SeedOr(arguments.seed);
  absl::PrintF("Stressing %s with %s and seed %d.\n", plugin.name, Counted(threads, "thread"),
               seed);
  for (const std::string& options : sets) {
    const props::Verdict verdict =
        StressOneSet(plugin, {options, threads, seed, arguments.time / std::ssize(sets)});
    if (verdict.outcome == props::Outcome::kBadInput) return Refuse(verdict.message);
    const bool held = verdict.outcome == props::Outcome::kHeld;
    absl::PrintF("%s with the options '%s': %s\n", held ? "Held" : "FAILED", options,
                 verdict.message);
    if (!held) return kViolation;
  }
  absl::PrintF("PASSED\n");
  return kAllHeld;
}

}  // namespace

ExitStatus Stress(const StressArguments& arguments) {
  if (!arguments.plugin.file.empty()) return StressOtherCollector(arguments);
  const props::StressPlan plan = {.collector = props::CollectorNamed(arguments.collector),
                                  .threads = arguments.threads.value_or(kDefaultThreads),
                                  .seed = SeedOr(arguments.seed),
                                  .time = arguments.time,
                                  .flags = arguments.flags,
                                  .scheduled = arguments.scheduled};
  absl::PrintF("Stressing %s with %s and seed %d.\n", arguments.collector,
               Counted(plan.threads, "thread"), plan.seed);

  // In a child, so that a crash or a hang is a violation like any other.
  props::Child child(
      [&](props::Board& board, const props::RunConfig& /*config*/) -> props::Verdict {
        // A round has no beats of its own, and may take as long as a large heap's pause.
        board.pulse.heap_bytes = kGB;
        const Result<props::StressReport> report =
            RunStress(plan, [&](const props::StressReport& so_far) {
              board.pulse.Beat();
              if (!so_far.violation) board.cases = so_far.rounds;
              board.operations = so_far.operations;
            });
        if (!report.ok())
          return {.outcome = props::Outcome::kBadInput, .message = report.error().message};
        const std::optional<Error>& violation = report.value().violation;
        if (violation) return {.outcome = props::Outcome::kViolated, .message = violation->message};
        return {.message = Summary(report.value())};
      });

  const props::Verdict verdict = Await(child);
  if (verdict.outcome == props::Outcome::kBadInput) return Refuse(verdict.message);
  if (verdict.outcome == props::Outcome::kHeld) {
    absl::PrintF("%sPASSED\n", verdict.message);
    return kAllHeld;
  }
  absl::PrintF("FAILED in the round that --seed=%d starts with: %s\n",
               plan.seed + child.board().cases, verdict.message);
  return kViolation;
}

}  // namespace tenure::cli
