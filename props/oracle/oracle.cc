#include "props/oracle/oracle.h"

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_join.h"
#include "props/oracle/audience.h"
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
    for (const Op& op : stage.scenario.ops) {
      const bool local =
          op.kind == OpKind::kHold && static_cast<Holder>(op.numbers[0]) == Holder::kLocal;
      if (local && std::ranges::count(locals_, op.names[0]) == 0) locals_.push_back(op.names[0]);
    }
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

  void Execute(Interpreter& mutator, const Op& op, const Lane* lane = nullptr) {
    if (op.kind == OpKind::kListen) {
      Listen(op.numbers[0]);
    } else if (op.kind != OpKind::kRepeat && op.kind != OpKind::kEnd) {
      mutator.Execute(op, lane);
      judge_.EndLine(op);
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
      RunSections(sections, together.numbers[0]);
      Enter(outer);
    } else {
      Interleave(sections, together.numbers[0]);
      SwitchTo(outer);
    }
    judge_.SetLinesOverlap(false);
  }

  // The block's own seed keeps its schedule the same when lines before it are deleted.
  void RunSections(std::vector<Section>& sections, uint64_t seed) {
    scheduled::Reseed(seed);
    Race race(stage_.model, judge_, sections.size());
    Claims claims(stage_.model, locals_, sections.size());
    std::vector<std::function<void()>> bodies;
    bodies.reserve(sections.size());
    for (size_t i = 0; i < sections.size(); ++i) {
      bodies.emplace_back([&, i] { PlaySection(sections[i], {race, claims, i}); });
    }
    RunTogether(bodies);
  }

  // On a scheduled thread of its own.
  void PlaySection(Section& section, const Lane& lane) {
    scheduled::BeforeEachSwitch([&] { lane.race.OnSwitchOut(lane.thread); });
    Enter(section.thread);
    std::unique_ptr<Interpreter>& mutator = mutators_[section.thread];
    for (const Op* op; !judge_.stopped() && (op = section.cursor.Next()) != nullptr;) {
      if (mutator == nullptr) Enter(section.thread);
      for (mutator->actor().Poll(); !lane.claims.TryClaim(lane.thread, *op);
           mutator->actor().Poll()) {
        scheduled::EndTurn();
      }
      Begin(*op);
      if (op->kind == OpKind::kDetach) {
        mutator.reset();
      } else if (!judge_.stopped()) {
        Execute(*mutator, *op, &lane);
      }
      lane.claims.Release(lane.thread);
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
  std::vector<Name> locals_;  // Those that are ever held as one.
  std::optional<uint64_t> pauses_before_listening_;
};

Verdict RunOnNewHeap(const Scenario& scenario, const Target& target, const Options& options,
                     const RunConfig& config, bool scheduled, Tally& tally) {
  Model model(scenario);
  Judge judge(model, target, config, tally);
  Audience audience;
  Result<std::unique_ptr<Subject>> created = target.create(
      {.options = options,
       .roots = scenario.names.size() + (target.opaque ? kProbeRoots : 0),
       .on_pause = std::bind_front(&Judge::OnPause, &judge),
       .on_destroy = std::bind_front(&Destructions::OnDestructor, &model.destructions),
       .on_fault =
           [&](std::string message) { judge.Violate(Property::kSafety, std::move(message)); },
       .plugin_options = scenario.plugin_options});
  if (!created.ok() && options.thread_failure_from != 0 &&
      created.error().message.starts_with("cannot start the thread")) {
    // All that is asked of such a heap is to say so, and to stop the threads that it did start.
    tally +=
        {.cases = 1, .operations = scenario.ops.size(), .skipped_operations = scenario.ops.size()};
    return {};
  }
  if (!created.ok()) {
    // A generated case may ask for more than a small machine will commit.
    const bool too_large = scenario.lenient && options.initial_heap_bytes > kGB;
    return {.outcome = too_large ? Outcome::kSkipped : Outcome::kBadInput,
            .message = created.error().message};
  }
  std::unique_ptr<Subject> subject = std::move(created).value();
  judge.Watch(*subject);
  model.subject = subject.get();

  Stage stage = {scenario, target, *subject, model, judge, tally};
  stage.verify = config.verify;
  uint64_t announced_pauses = 0;
  {
    Run run(stage, audience, scheduled);
    run.Play();
    // A background thread may not have told of its last pause when the heap goes.
    if (!options.background_threads && !target.opaque) {
      announced_pauses = tally.pauses - run.pauses_before_listening().value_or(tally.pauses);
    }
    tally += {.cases = 1, .events = subject->stats().events};
  }
  subject.reset();
  judge.Violate(audience.Conclude(announced_pauses));
  judge.Violate(model.destructions.Check(model.destructions.deaths()));
  return judge.verdict();
}

std::string WhySkipped(const Scenario& scenario, const Target& target) {
  if (!scenario.only.empty() && std::ranges::count(scenario.only, target.collector) == 0) {
    return "it is only for " + absl::StrJoin(scenario.only, ", ");
  }
  const std::string_view missing = target.features.FirstMissing(Features::NeededBy(scenario));
  return missing.empty() ? "" : "it needs " + std::string(missing);
}

bool HasThreads(const Options& options) {
  return options.background_threads || options.parallel_threads > 1 ||
         options.concurrent_threads > 1;
}

bool NeedsScheduler(const Scenario& scenario, const Target& target, const Options& options) {
  if (!target.schedulable || scenario.free_schedule) return false;
  return HasThreads(options) || std::ranges::count(scenario.ops, OpKind::kTogether, &Op::kind) > 0;
}

}  // namespace

bool RunsFreely(const Scenario& scenario, const Target& target) {
  const Options options = OptionsOf(scenario).value();
  return target.has_regions && HasThreads(options) && !NeedsScheduler(scenario, target, options);
}

Scenario ReclamationTrial(const Opaque& opaque) {
  // A small heap's trial must still be large against the rest of the process.
  const uint64_t bytes = kHeapsOfGarbage * std::max(opaque.heap_bytes, 16 * kMB);
  return {.ops = {{OpKind::kChurn, {}, {bytes}, 1},
                  {OpKind::kGc, {}, {static_cast<uint64_t>(Collection::kFull)}, 2}}};
}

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
  config.pulse->heap_bytes = target.opaque ? target.opaque->heap_bytes : options.max_heap_bytes;
  config.pulse->may_sleep = target.opaque.has_value();

  if (!NeedsScheduler(scenario, target, options)) {
    return RunOnNewHeap(scenario, target, options, config, false, tally);
  }

  Verdict verdict;
  const ScheduleReport report = RunScheduled(
      {scenario.schedule_seed, scenario.schedule_style, 10'000'000 + 8 * options.max_heap_bytes},
      [&] { verdict = RunOnNewHeap(scenario, target, options, config, true, tally); });
  tally += {.scheduled_cases = 1, .switches = report.switches, .stale_loads = report.stale_loads};
  if (!report.failure) return verdict;
  return {Outcome::kViolated, Property::kProgress, config.pulse->line, report.failure->message};
}

}  // namespace tenure::props
