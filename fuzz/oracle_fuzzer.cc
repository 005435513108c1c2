// Runs each input on a collector under the oracle.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "absl/strings/str_format.h"
#include "fuzz/command_line.h"
#include "fuzz/input.h"
#include "fuzz/mutate.h"
#include "fuzz/shrink.h"
#include "fuzz/states.h"
#include "fuzz/targets.h"
#include "props/check/failure.h"
#include "props/oracle/oracle.h"
#include "props/plugin/library.h"

namespace tenure::fuzz {
namespace {

constexpr std::string_view kHelp =
    R"(Runs .gc scenarios on the checked build under the oracle, ASan and UBSan.

  --deep          Fuzz with long inputs and scheduled threads, not short ones on one thread.
  --shrink=FILE   Print a smaller input that fails as FILE does. Exits with 3 if FILE holds.
  --plugin=LIB    Run them on another collector, with its first option set or --plugin-options=TEXT.
)";

// To libFuzzer.
constexpr int kKeep = 0;
constexpr int kDiscard = -1;

Budget budget = kQuick;
bool heap_is_never_freed = false;

struct Totals {
  uint64_t inputs = 0;
  uint64_t collecting = 0;
  props::Tally tally;
  bool mutated = false;
} totals;

std::vector<props::Target>& Targets() {
  static auto& targets = *new std::vector<props::Target>(FuzzedTargets());
  return targets;
}

void UsePlugin(const std::map<std::string, std::string>& flags) {
  const Result<const tenure_plugin*> plugin = props::LoadPlugin(flags.at("--plugin"));
  if (!plugin.ok()) Refuse(plugin.error().message);
  const auto options = flags.find("--plugin-options");
  Targets() = {props::TargetOf(
      *plugin.value(), options == flags.end() ? std::nullopt : std::optional(options->second))};
  heap_is_never_freed = plugin.value()->destroy == nullptr;
}

std::string_view Text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// libFuzzer's own rate counts inputs that were not run, and depends on how busy the machine is.
void PrintTotals() {
  if (!totals.mutated || totals.collecting == 0) return;
  const double seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const auto mean = [](uint64_t sum) {
    return static_cast<double>(sum) / static_cast<double>(totals.tally.cases);
  };
  absl::FPrintF(
      stderr,
      "%d inputs: %d ran, and %d collected, which is %.0f a second of CPU time. A run had "
      "%.1f operations, %.1f of them skipped, and %.1f pauses.\n",
      totals.inputs, totals.tally.cases, totals.collecting,
      static_cast<double>(totals.collecting) / seconds, mean(totals.tally.operations),
      mean(totals.tally.skipped_operations), mean(totals.tally.pauses));
}

int Decline(const std::string& why) {
  if (!totals.mutated) absl::FPrintF(stderr, "An input was not run: %s\n", why);
  return kDiscard;
}

int Run(std::string_view text) {
  ++totals.inputs;
  const Result<Input> read = ReadInput(text);
  if (!read.ok()) return Decline(read.error().message);
  const Input& input = read.value();
  const props::Target& target = TargetOf(input, Targets());
  const auto stop = [&](const props::Verdict& verdict) {
    Fatal(Describe("input", input.scenario, target, verdict));
  };
  States states;
  props::Tally tally;
  const props::Verdict verdict = RunScenario(ScenarioFor(input, target), target,
                                             {.on_violation = stop, .spectator = &states}, tally);
  if (verdict.outcome == props::Outcome::kViolated) stop(verdict);
  if (verdict.outcome == props::Outcome::kBadInput && target.opaque && tally.operations == 0)
    Refuse(verdict.message);
  if (verdict.outcome != props::Outcome::kHeld) return Decline(verdict.message);
  States::AfterRun(tally);
  totals.tally += tally;
  totals.collecting += tally.pauses > 0 ? 1 : 0;
  return kKeep;
}

[[noreturn]] void ShrinkFile(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream || std::filesystem::is_directory(file)) Refuse("cannot read " + file);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  if (const Result<Input> input = ReadInput(text); !input.ok()) {
    Refuse(file + " cannot be run: " + input.error().message);
  }
  const std::optional<std::string> shrunk = ShrinkInput(text, Targets());
  if (!shrunk) absl::FPrintF(stderr, "tenure: %s holds\n", file);
  absl::PrintF("%s", shrunk.value_or(""));
  std::exit(shrunk ? 0 : 3);
}

}  // namespace

// A leak cannot be told from a heap that its plug-in has no way to destroy.
extern "C" int __lsan_is_turned_off() {  // NOLINT: the name is LeakSanitizer's.
  return heap_is_never_freed ? 1 : 0;
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  const auto flags =
      ReadCommandLine(*argv, kHelp, {"--deep", "--shrink", "--plugin", "--plugin-options"});
  if (flags.contains("--plugin")) UsePlugin(flags);
  if (flags.contains("--shrink")) ShrinkFile(flags.at("--shrink"));
  if (flags.contains("--deep")) budget = kDeep;
  std::atexit(PrintTotals);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  AwaitFuzzersOwnThread();
  return Run(Text(data, size));
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  totals.mutated = true;
  return Mutate(Text(data, size), budget, most, seed).copy(reinterpret_cast<char*>(data), most);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t most, unsigned seed) {
  totals.mutated = true;
  // libFuzzer asks for this as often as for a mutation, and chooses again if it gets nothing.
  if (seed % 4 != 0) return 0;
  return CrossOver(Text(first, first_size), Text(second, second_size), budget, most, seed)
      .copy(reinterpret_cast<char*>(out), most);
}

}  // namespace tenure::fuzz
