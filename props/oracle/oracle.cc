#include "props/oracle/oracle.h"

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_join.h"
#include "props/oracle/audience.h"
#include "props/oracle/claims.h"
#include "props/oracle/interpreter.h"
#include "props/scenario/cursor.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {
namespace {

// The mutators of one heap, and which of them runs each line.
class Run {
 public:
  Run(Stage& stage, Audience& audience, bool scheduled)
      : stage_(stage), judge_(stage.judge), audience_(audience), scheduled_(scheduled) {
    Enter(0);
  }

  ~Run() {
    judge_.Adjourn();
    mutators_.erase(current_);
    for (auto& [thread, mutator] : mutators_) {
      if (mutator != nullptr) mutator->actor().Enter();
      mutator.reset();
    }
  }

  void Play() {
    Cursor cursor;
    cursor.Append(stage_.scenario.ops);
    for (const Op* op = cursor.Next(); op != nullptr && !judge_.stopped(); op = cursor.Next()) {
      Begin(*op);
      if (op->kind == OpKind::kThread) {
        SwitchTo(op->numbers[0]);
      } else if (op->kind == OpKind::kDetach) {
        mutators_[current_].reset();
        Enter(current_ = 0);
      } else if (op->kind == OpKind::kTogether) {
        PlayTogether(*op);
      } else {
        Execute(*mutators_[current_], *op);
      }
    }
    mutators_[current_]->Inspect();
  }

  // As the run's tally had them when the first listener was added.
  std::optional<uint64_t> pauses_before_listening() const { return pauses_before_listening_; }

 private:
  void Begin(const Op& op) {
    judge_.BeginLine(op);
    if (op.kind != OpKind::kRepeat && op.kind != OpKind::kEnd) ++stage_.tally.operations;
  }

  void Execute(Interpreter& mutator, const Op& op) {
    if (op.kind == OpKind::kListen) {
      Listen(op.numbers[0]);
    } else if (op.kind != OpKind::kRepeat && op.kind != OpKind::kEnd) {
      mutator.Execute(op);
    }
  }

  void Listen(uint64_t old_threshold) {
    stage_.subject.SetOldThreshold(old_threshold);
    if (pauses_before_listening_) return;
    pauses_before_listening_ = stage_.tally.pauses;
    stage_.subject.AddListener(
        [&audience = audience_](const auto& pause) { audience.Hear(pause); });
  }

  Interpreter& Enter(uint64_t thread) {
    std::unique_ptr<Interpreter>& mutator = mutators_[thread];
    if (mutator == nullptr) {
      mutator = std::make_unique<Interpreter>(stage_);
    } else {
      mutator->actor().Enter();
    }
    return *mutator;
  }

  void SwitchTo(uint64_t thread) {
    if (thread == current_) return;
    mutators_[current_]->actor().Leave();
    Enter(current_ = thread);
  }

  void PlayTogether(const Op& together) {
    const uint64_t outer = current_;
    std::vector<Section> sections = SectionsOf(&together, outer);
    judge_.SetLinesOverlap(true);
    if (scheduled_) {
      mutators_[outer]->actor().Leave();
      std::vector<std::function<void()>> bodies;
      bodies.reserve(sections.size());
      for (Section& section : sections) bodies.emplace_back([&] { PlaySection(section); });
      RunTogether(bodies);
      Enter(outer);
    } else {
      Interleave(sections, together.numbers[0]);
      SwitchTo(outer);
    }
    judge_.SetLinesOverlap(false);
  }

  // On a scheduled thread of its own.
  void PlaySection(Section& section) {
    Enter(section.thread);
    std::unique_ptr<Interpreter>& mutator = mutators_[section.thread];
    for (const Op* op; !judge_.stopped() && (op = section.cursor.Next()) != nullptr;) {
      if (mutator == nullptr) Enter(section.thread);
      do {
        mutator->actor().Poll();
      } while (!claims_.TryClaim(section.thread, *op, stage_.model));
      Begin(*op);
      if (op->kind == OpKind::kDetach) {
        mutator.reset();
      } else if (!judge_.stopped()) {
        Execute(*mutator, *op);
      }
      claims_.Release(section.thread);
    }
    if (mutator != nullptr) mutator->actor().Leave();
  }

  // For a heap that no scheduler can steer: whole lines, in an order that the seed decides.
  void Interleave(std::vector<Section>& sections, uint64_t seed) {
    std::mt19937_64 random(seed);
    while (!sections.empty() && !judge_.stopped()) {
      const auto section = sections.begin() + static_cast<ptrdiff_t>(random() % sections.size());
      const Op* op = section->cursor.Next();
      if (op == nullptr) {
        sections.erase(section);
        continue;
      }
      Begin(*op);
      SwitchTo(section->thread);
      if (op->kind == OpKind::kDetach) {
        mutators_[current_].reset();
        Enter(current_);
      } else if (!judge_.stopped()) {
        Execute(*mutators_[current_], *op);
      }
    }
  }

  Stage& stage_;
  Judge& judge_;
  Audience& audience_;
  const bool scheduled_;
  std::map<uint64_t, std::unique_ptr<Interpreter>> mutators_;  // Null once detached.
  uint64_t current_ = 0;
  Claims claims_;
  std::optional<uint64_t> pauses_before_listening_;
};

Verdict RunOnNewHeap(const Scenario& scenario, const Target& target, const Options& options,
                     const RunConfig& config, bool scheduled, Tally& tally) {
  Model model(scenario);
  Judge judge(model, target, config, tally);
  Audience audience;
  Result<std::unique_ptr<Subject>> created =
      target.create({options, scenario.names.size(), std::bind_front(&Judge::OnPause, &judge)});
  if (!created.ok()) {
    // A generated case may ask for more than a small machine will commit.
    const bool too_large = scenario.lenient && options.initial_heap_bytes > kGB;
    return {.outcome = too_large ? Outcome::kSkipped : Outcome::kBadInput,
            .message = created.error().message};
  }
  std::unique_ptr<Subject> subject = std::move(created).value();
  judge.Watch(*subject);

  Stage stage = {scenario, target, *subject, model, judge, tally};
  uint64_t announced_pauses = 0;
  {
    Run run(stage, audience, scheduled);
    run.Play();
    // A background thread may not have told of its last pause when the heap goes.
    if (!options.background_threads) {
      announced_pauses = tally.pauses - run.pauses_before_listening().value_or(tally.pauses);
    }
    tally += {.cases = 1, .events = subject->stats().events};
  }
  subject.reset();
  if (Finding finding = audience.Conclude(announced_pauses)) {
    judge.Violate(finding->property, finding->message);
  }
  return judge.verdict();
}

std::string WhySkipped(const Scenario& scenario, const Target& target) {
  if (!scenario.only.empty() && std::ranges::count(scenario.only, target.collector) == 0) {
    return "it is only for " + absl::StrJoin(scenario.only, ", ");
  }
  const std::string_view missing = target.features.FirstMissing(Features::NeededBy(scenario));
  return missing.empty() ? "" : "it needs " + std::string(missing);
}

// Nothing if the run has one thread, or the scheduler is not wanted or cannot steer this heap.
std::optional<uint64_t> ScheduleSeed(const Scenario& scenario, const Target& target,
                                     const Options& options) {
  if (!target.schedulable || scenario.free_schedule) return std::nullopt;
  bool threaded =
      options.background_threads || options.parallel_threads > 1 || options.concurrent_threads > 1;
  uint64_t seed = scenario.schedule_seed;
  for (const Op& op : scenario.ops) {
    if (op.kind != OpKind::kTogether) continue;
    threaded = true;
    seed = seed * 1'000'003 + op.numbers[0];
  }
  return threaded ? std::optional(seed) : std::nullopt;
}

}  // namespace

Verdict RunScenario(const Scenario& scenario, const Target& target, RunConfig config,
                    Tally& tally) {
  if (std::string why = WhySkipped(scenario, target); !why.empty()) {
    return {.outcome = Outcome::kSkipped, .message = std::move(why)};
  }
  Result<Options> parsed = OptionsOf(scenario);
  if (!parsed.ok()) return {.outcome = Outcome::kBadInput, .message = parsed.error().message};
  Options& options = parsed.value();
  options.verify &= config.verify;

  Pulse own_pulse;
  if (config.pulse == nullptr) config.pulse = &own_pulse;
  config.pulse->line = 0;
  config.pulse->heap_bytes = options.max_heap_bytes;

  const std::optional<uint64_t> seed = ScheduleSeed(scenario, target, options);
  if (!seed) return RunOnNewHeap(scenario, target, options, config, false, tally);

  Verdict verdict;
  const ScheduleReport report =
      RunScheduled({.seed = *seed, .patience = 10'000'000 + 8 * options.max_heap_bytes},
                   [&] { verdict = RunOnNewHeap(scenario, target, options, config, true, tally); });
  if (!report.failure) return verdict;
  return {Outcome::kViolated, Property::kProgress, config.pulse->line, report.failure->message};
}

}  // namespace tenure::props
