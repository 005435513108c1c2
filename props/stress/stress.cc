#include "props/stress/stress.h"

#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kCommonFlags =
    "-XX:ParallelGCThreads=3 -XX:ConcGCThreads=2 -XX:-UseDynamicNumberOfGCThreads "
    "-XX:G1MaxNewSizePercent=15 -XX:MaxTenuringThreshold=1 -XX:-G1UseAdaptiveIHOP "
    "-XX:InitiatingHeapOccupancyPercent=10 -XX:G1HeapWastePercent=0 ";

constexpr std::array kConfigurations = {
    // Marks nearly all the time.
    "-Xmx2m -XX:G1HeapRegionSize=8k",
    // Every buffer and table overflows.
    "-Xmx1m -XX:G1HeapRegionSize=4k -XX:G1SATBBufferSize=2 -XX:MarkStackSize=2 "
    "-XX:ObjArrayMarkingStride=3 -XX:G1RemSetArrayOfCardsEntries=2 -XX:G1RemSetMaxBitmaps=1 "
    "-XX:G1RemSetBufferSize=2 -XX:G1RSetUpdatingPauseTimePercent=0",
    // The policy decides for itself, and the heap grows and shrinks.
    "-Xmx4m -Xms512k -XX:G1HeapRegionSize=32k -XX:MaxGCPauseMillis=1 -XX:MaxTenuringThreshold=15 "
    "-XX:+G1UseAdaptiveIHOP -XX:+UseDynamicNumberOfGCThreads",
    // Short of memory, and copies fail.
    "-Xmx256k -XX:G1HeapRegionSize=4k -XX:G1MaxNewSizePercent=60 -XX:InjectCopyFailureEvery=97 "
    "-XX:-UseTLAB",
    // The mutators mark and refine.
    "-Xmx1m -XX:G1HeapRegionSize=8k -XX:-UseBackgroundThreads -XX:MaxTenuringThreshold=0 "
    "-XX:+VerifyHeap",
};
// An odd number of configurations meets each width and each build in turn.
static_assert(kConfigurations.size() % 2 == 1 && kRoundsInAPass == 4 * kConfigurations.size());

Result<StressReport> RunScheduledRound(const StressRound& round) {
  Result<StressReport> report = StressReport();
  const ScheduleStyle style = {
      .strategy = round.seed % 3 == 0 ? Strategy::kRandom : Strategy::kPriorities,
      .longest_turn = uint64_t{64} << round.seed % 11};
  const ScheduleReport schedule =
      RunScheduled({round.seed, style}, [&] { report = checked::Stress(round); });
  if (schedule.failure) return StressReport{.violation = schedule.failure, .rounds = 1};
  return report;
}

// The seed alone decides what a round is like, so a failed round can be run again by itself.
Result<StressReport> RunRound(const StressPlan& plan, uint64_t seed,
                              std::optional<Clock::time_point> deadline) {
  std::vector<std::string> flags = absl::StrSplit(
      std::string(kCommonFlags) + kConfigurations.at(seed % kConfigurations.size()), ' ');
  flags.insert(flags.end(), plan.flags.begin(), plan.flags.end());
  Result<Options> options = Options::Parse(flags);
  if (!options.ok()) return options.error();
  if (options.value().collector == CollectorChoice::kUnspecified)
    options.value().collector = plan.collector;

  const StressRound round = {.options = options.value(),
                             .wide = seed % 4 >= 2,
                             .threads = plan.threads,
                             .seed = seed,
                             .operations = plan.operations,
                             .deadline = deadline};
  const bool checked = plan.scheduled || seed % 2 == 1;
  const auto run = plan.scheduled ? RunScheduledRound
                   : checked      ? checked::Stress
                                  : production::Stress;
  Result<StressReport> report = run(round);
  if (report.ok() && report.value().violation) {
    absl::StrAppendFormat(&report.value().violation->message,
                          "\n  in the round with seed %d: %d threads, %s slots, %s build, %s", seed,
                          plan.threads, round.wide ? "wide" : "narrow",
                          checked ? "checked" : "production",
                          absl::StrJoin(round.options.ToFlags(), " "));
  }
  return report;
}

void Add(StressReport& total, const StressReport& round) {
  total.violation = round.violation;
  total.rounds += round.rounds;
  total.operations += round.operations;
  total.pauses += round.pauses;
  for (size_t i = 0; i < total.events.values.size(); ++i) {
    total.events.values[i] += round.events.values[i];
  }
}

}  // namespace

Result<StressReport> RunStress(const StressPlan& plan,
                               const std::function<void(const StressReport&)>& on_round) {
  if (plan.threads < 1 || plan.threads > kMaxStressThreads) {
    return Error{absl::StrFormat("the number of threads must be from 1 to %d, not %d",
                                 kMaxStressThreads, plan.threads)};
  }
  std::optional<Clock::time_point> deadline;
  if (plan.time) deadline = Clock::now() + *plan.time;
  StressReport total;
  while (!total.violation && (deadline ? Clock::now() < *deadline : total.rounds < plan.rounds)) {
    const Result<StressReport> round = RunRound(plan, plan.seed + total.rounds, deadline);
    if (!round.ok()) return round.error();
    Add(total, round.value());
    if (on_round) on_round(total);
  }
  if (!total.violation && total.pauses == 0) {
    total.violation = Error{"no collection ran, so nothing was checked"};
  }
  return total;
}

std::string Summary(const StressReport& report) {
  std::string text = absl::StrFormat("%d rounds, %d operations, %d pauses\n", report.rounds,
                                     report.operations, report.pauses);
  for (size_t i = 0; i < report.events.values.size(); ++i) {
    const uint64_t count = report.events.values[i];
    absl::StrAppendFormat(&text, "  %-28s %s\n", std::string(NameOf(static_cast<Event>(i))),
                          count == 0 ? "never reached" : std::to_string(count));
  }
  return text;
}

}  // namespace tenure::props
