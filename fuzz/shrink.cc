#include "fuzz/shrink.h"

#include <sanitizer/lsan_interface.h>

#include <chrono>

#include "fuzz/input.h"
#include "props/check/isolation.h"
#include "props/check/shrink.h"

namespace tenure::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

// A hang takes seconds to show, and is shrunk only as far as this allows.
constexpr auto kShrinkingTime = std::chrono::seconds(60);

// The search for leaks takes longer than most runs.
bool Fails(std::string_view text, std::span<const props::Target> targets, bool seek_leaks) {
  const Result<Input> input = ReadInput(text);
  if (!input.ok()) return false;
  props::Child child([&](props::Board& board, props::RunConfig config) {
    const props::Target& target = TargetOf(input.value(), targets);
    props::Verdict verdict =
        RunScenario(ScenarioFor(input.value(), target), target, std::move(config), board.tally);
    if (seek_leaks) __lsan_do_leak_check();
    return verdict;
  });
  return child.Await().outcome == props::Outcome::kViolated;
}

}  // namespace

std::optional<std::string> ShrinkInput(std::string_view text,
                                       std::span<const props::Target> targets) {
  const bool by_leak = !Fails(text, targets, /*seek_leaks=*/false);
  if (by_leak && !Fails(text, targets, /*seek_leaks=*/true)) return std::nullopt;

  const Clock::time_point deadline = Clock::now() + kShrinkingTime;
  Input input = ReadInput(text).value();
  const auto fails = [&](const Input& candidate) {
    return Clock::now() < deadline && Fails(Print(candidate), targets, by_leak);
  };
  input.scenario = Shrink(input.scenario, [&](const props::Scenario& scenario) {
    return fails({.scenario = scenario, .wide = input.wide});
  });
  // As it was run: the shrinker may have taken `lenient` from a file that needs it. The options are
  // written out, so that the file outlives a change of default.
  input = ReadInput(Print(input)).value();
  SetOptions(input, input.options);
  input.scenario = ScenarioFor(input, TargetOf(input, targets));
  return Print(input);
}

}  // namespace tenure::fuzz
