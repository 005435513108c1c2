// How many scenario lines a second the oracle checks on G1, on one core, with the verifier on.

#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "props/generate/machine.h"
#include "props/oracle/oracle.h"
#include "props/subject/targets.h"

namespace tenure::props {
namespace {

using TargetList = std::vector<Target> (*)();

void Measure(benchmark::State& state, const Target& target, const std::vector<Scenario>& cases) {
  Tally tally;
  while (state.KeepRunning()) {
    for (const Scenario& scenario : cases) {
      const Verdict verdict = RunScenario(scenario, target, {}, tally);
      if (verdict.outcome > Outcome::kSkipped) Fatal(verdict.message);
    }
  }
  const auto lines = static_cast<double>(tally.operations);
  state.counters["lines"] = {lines, benchmark::Counter::kIsRate};
  state.counters["lines_per_pause"] = lines / static_cast<double>(tally.pauses);
}

// The cases of `tenure check` that have one thread.
void GeneratedCases(benchmark::State& state, TargetList targets) {
  const Target target = targets().front();
  std::vector<Scenario> cases(1000);
  for (size_t seed = 0; seed < cases.size(); ++seed) {
    cases[seed] = GenerateScenario(seed, target.features, {Threading::kStepped});
  }
  Measure(state, target, cases);
}

// A million lines on 64 roots, with a young pause in each thousand.
void LongScenario(benchmark::State& state, TargetList targets) {
  std::mt19937_64 random(1);
  std::string text = "options -Xmx8m\nlenient\n";
  for (int line = 1; line <= 1'000'000; ++line) {
    const uint64_t roll = random() % 10;
    const uint64_t a = random() % 64;
    const uint64_t b = random() % 64;
    text += line % 1000 == 0 ? "gc young\n"
            : roll < 4       ? absl::StrFormat("new r%d refs=2 bytes=16\n", a)
            : roll < 7       ? absl::StrFormat("store r%d.%d r%d\n", a, roll % 2, b)
                             : absl::StrFormat("load loaded r%d.%d\n", a, roll % 2);
  }
  Measure(state, targets().front(), {ParseScenario(text, "").value()});
}

BENCHMARK_CAPTURE(GeneratedCases, production, ProductionTargets)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(GeneratedCases, checked, CheckedTargets)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(LongScenario, production, ProductionTargets)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(LongScenario, checked, CheckedTargets)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tenure::props

BENCHMARK_MAIN();
