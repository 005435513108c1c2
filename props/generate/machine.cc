#include "props/generate/machine.h"

#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <algorithm>
#include <memory>

#include "props/generate/author.h"

namespace tenure::props {
namespace {

constexpr uint64_t kVastOneIn = 100;

class RandomChoices final : public Choices {
 public:
  explicit RandomChoices(const rc::Random& random) : random_(random) {}

  uint64_t Below(uint64_t bound) override { return random_.next() % bound; }

 private:
  rc::Random random_;
};

using Command = rc::state::Command<Sketch, Scenario>;

// It has no preconditions: a lenient scenario skips the lines that shrinking leaves without sense.
class MoveCommand final : public Command {
 public:
  explicit MoveCommand(std::vector<Op> ops) : ops_(std::move(ops)) {}

  void apply(Sketch& sketch) const override {
    for (const Op& op : ops_) sketch.Apply(op);
  }
  void run(const Sketch& /*sketch*/, Scenario& scenario) const override {
    for (const Op& op : ops_) Append(scenario, op);
  }

 private:
  const std::vector<Op> ops_;
};

rc::Gen<Scenario> ScenariosOf(const std::shared_ptr<const Plan>& plan) {
  // RapidCheck draws from this generator at once, while `sketch` stands.
  const auto next_move = [plan](const Sketch& sketch) -> rc::Gen<std::shared_ptr<const Command>> {
    return [&plan = *plan, &sketch](const rc::Random& random, int /*size*/) {
      RandomChoices choices(random);
      return rc::shrinkable::just(std::shared_ptr<const Command>(
          std::make_shared<MoveCommand>(Author(plan, sketch, choices).WriteMove())));
    };
  };
  return rc::gen::map(rc::state::gen::commands(Sketch(), next_move),
                      [plan](const rc::state::Commands<Command>& moves) {
                        Scenario scenario = BeginScenario(*plan);
                        const Sketch unused;
                        for (const auto& move : moves) move->run(unused, scenario);
                        plan->features.Restrict(scenario);
                        return scenario;
                      });
}

// Roughly, against one in the smallest heaps.
int CostOfAMove(const Plan& plan) {
  const uint64_t region_bytes = plan.configuration.options.region_bytes;
  if (plan.configuration.options.stress) return 8;
  return plan.vast_heap || region_bytes > 32 * kKB ? 4 : region_bytes > 8 * kKB ? 2 : 1;
}

Threading ChooseThreading(Choices& choices, const std::vector<Threading>& wanted) {
  while (true) {
    // A case with threads costs as much as many without.
    const Threading threading = !choices.OneIn(8)  ? Threading::kStepped
                                : choices.OneIn(4) ? Threading::kFree
                                                   : Threading::kScheduled;
    if (wanted.empty() || std::ranges::count(wanted, threading) > 0) return threading;
  }
}

}  // namespace

rc::Gen<Scenario> Scenarios(Features features, std::vector<Threading> threadings) {
  return [features, threadings = std::move(threadings)](const rc::Random& random, int size) {
    rc::Random rest = random;
    RandomChoices choices(rest.split());
    Plan plan = ChoosePlan(choices, features, ChooseThreading(choices, threadings));
    if (choices.OneIn(kVastOneIn) && features.has(Feature::kLimits))
      plan.vast_heap = ChooseVastHeap(choices, plan.configuration.options);
    return ScenariosOf(std::make_shared<Plan>(plan))(rest, size / CostOfAMove(plan));
  };
}

Scenario GenerateScenario(uint64_t seed, Features features, std::vector<Threading> threadings) {
  constexpr int kMostMoves = 400;
  return Scenarios(features, std::move(threadings))(rc::Random(seed), kMostMoves).value();
}

}  // namespace tenure::props
