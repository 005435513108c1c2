// Reads its input as the generators' decisions, and runs the scenario that they write on G1's
// checked build under the oracle. docs/checking.md says how to turn a finding into a shrunk file.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "absl/strings/str_format.h"
#include "props/generate/author.h"
#include "props/oracle/oracle.h"
#include "props/subject/targets.h"

namespace tenure::props {
namespace {

class InputChoices final : public Choices {
 public:
  InputChoices(const uint8_t* data, size_t size) : input_(data, size) {}

  uint64_t Below(uint64_t bound) override {
    return input_.ConsumeIntegralInRange<uint64_t>(0, bound - 1);
  }
  bool exhausted() { return input_.remaining_bytes() == 0; }

 private:
  FuzzedDataProvider input_;
};

Scenario Decode(InputChoices& choices, Features features) {
  // One input must always take the same path.
  const Plan plan =
      ChoosePlan(choices, features, choices.OneIn(16) ? Threading::kScheduled : Threading::kStepped);
  Scenario scenario = BeginScenario(plan);
  for (Sketch sketch; !choices.exhausted();) {
    for (const Op& op : Author(plan, sketch, choices).WriteMove()) {
      sketch.Apply(op);
      Append(scenario, op);
    }
  }
  return scenario;
}

void Fuzz(const uint8_t* data, size_t size) {
  static const auto& targets = *new std::vector<Target>(CheckedG1Targets());
  InputChoices choices(data, size);
  const Target& target = targets[choices.Below(targets.size())];
  const Scenario scenario = Decode(choices, target.features);
  // Beforehand, since the run may not return.
  if (const char* file = std::getenv("TENURE_SAVE_SCENARIO")) {
    std::ofstream(file) << "# For " << target.Name() << ".\n" << Print(scenario);
  }

  const auto stop = [&](const Verdict& verdict) {
    Fatal(absl::StrFormat("%s (%s) at operation %d: %s", NameOf(verdict.property), target.Name(),
                          verdict.line, verdict.message));
  };
  Tally tally;
  const Verdict verdict = RunScenario(scenario, target, {.on_violation = stop}, tally);
  if (verdict.outcome != Outcome::kHeld) stop(verdict);
}

}  // namespace
}  // namespace tenure::props

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tenure::props::Fuzz(data, size);
  return 0;
}
