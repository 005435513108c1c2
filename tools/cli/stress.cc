#include "props/stress/stress.h"

#include "absl/strings/str_format.h"
#include "props/check/isolation.h"
#include "props/subject/targets.h"
#include "tools/cli/common.h"

namespace tenure::cli {

ExitStatus Stress(const StressArguments& arguments) {
  const props::StressPlan plan = {.collector = props::CollectorNamed(arguments.collector),
                                  .threads = arguments.threads,
                                  .seed = SeedOr(arguments.seed),
                                  .time = arguments.time,
                                  .flags = arguments.flags,
                                  .scheduled = arguments.scheduled};
  absl::PrintF("Stressing %s with %d threads and seed %d.\n", arguments.collector, plan.threads,
               plan.seed);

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

  std::optional<props::Verdict> verdict;
  for (const StatusLine status; !verdict; verdict = child.Poll()) {
    status.Show(absl::StrFormat("%s rounds, %s operations", Grouped(child.board().cases),
                                Grouped(child.board().operations)));
    props::Child::AwaitAny({{&child}});
  }
  if (verdict->outcome == props::Outcome::kBadInput) return Refuse(verdict->message);
  if (verdict->outcome == props::Outcome::kHeld) {
    absl::PrintF("%sPASSED\n", verdict->message);
    return kAllHeld;
  }
  absl::PrintF("FAILED in the round that --seed=%d starts with: %s\n",
               plan.seed + child.board().cases, verdict->message);
  return kViolation;
}

}  // namespace tenure::cli
