// The oracle fuzzer's input is the text of a `.gc` file. A stored corpus therefore means the same
// whatever becomes of the generators, and a finding is already a scenario.

#ifndef TENURE_FUZZ_INPUT_H_
#define TENURE_FUZZ_INPUT_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "props/scenario/scenario.h"
#include "props/subject/subject.h"

namespace tenure::fuzz {

inline constexpr uint64_t kMostThreads = 8;
inline constexpr uint64_t kMostHeapBytes = 64 * kMB;
// See EstimateWork.
inline constexpr double kMostWork = 200'000;

struct Input {
  props::Scenario scenario;
  Options options;    // The scenario's, resolved.
  bool wide = false;  // Written as a comment, since a scenario holds at either slot width.
};

// Makes of any scenario one that is the same on every run, writes no file, and can fail only by the
// collector's fault. The error says why it is no scenario, or that it asks too much.
Result<Input> ReadInput(std::string_view text);
std::string Print(const Input& input);

// Gives the input these options, unless they are invalid or ask too much.
std::optional<Error> SetOptions(Input& input, const Options& options);

// Roughly how long it takes, in simple lines, without running it.
double EstimateWork(const Input& input);
bool UsesThreads(const Input& input);

// Without what the target lacks.
props::Scenario ScenarioFor(const Input& input, const props::Target& target);
// A plug-in, or the one of the input's width that has immediates only if it needs them, as `tenure
// replay` does.
const props::Target& TargetOf(const Input& input, std::span<const props::Target> targets);

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_INPUT_H_
