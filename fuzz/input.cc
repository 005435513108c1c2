#include "fuzz/input.h"

#include <algorithm>
#include <vector>

#include "props/scenario/syntax.h"
#include "props/subject/targets.h"

namespace tenure::fuzz {
namespace {

using props::Op;
using enum props::OpKind;

constexpr std::string_view kWideComment = "# Slots: wide";
constexpr uint64_t kMostBufferEntries = 4096;

// The least that the object takes, at either width. Doubles, since these sizes overflow on purpose.
double BytesOf(const Op& op) {
  const auto n = [&](size_t i) { return static_cast<double>(op.numbers[i]); };
  switch (op.kind) {
    case kNew:
    case kExpectOom:
      return 8 + 4 * n(0) + n(1) + n(2) * (4 * n(3) + n(4));
    case kMake:
      return 8 + 4 * n(2) + n(3);
    case kReference:
      return 16 + 4 * n(2) + n(3);
    case kEphemeron:
      return 24 + 4 * n(1) + n(2);
    default:
      return 0;
  }
}

// An expectation held of the file that it was written in, and need not hold of a mutant of it.
// Only the refusal of more than the whole heap is certain.
void DropExpectations(Input& input) {
  for (Op& op : input.scenario.ops) {
    if (op.kind == kExpectOom && BytesOf(op) <= static_cast<double>(input.options.max_heap_bytes)) {
      op.kind = kNew;
    }
  }
  std::erase_if(input.scenario.ops, [](const Op& op) {
    return op.kind != kExpectOom && SyntaxOf(op.kind).form.starts_with("expect ");
  });
}

Result<Options> Admit(const Options& options) {
  Result<Options> resolved = options.Resolve(Wide<>::kFormat);
  if (!resolved.ok()) return resolved;
  Options& o = resolved.value();
  if (o.max_heap_bytes > kMostHeapBytes) return Error{"its heap is too large: give it an -Xmx"};
  if (std::max(o.parallel_threads, o.concurrent_threads) > kMostThreads) {
    return Error{"it has too many threads"};
  }
  if (std::max({o.satb_buffer_entries, o.remset_array_cards, o.remset_buffer_cards}) >
          kMostBufferEntries ||
      o.mark_stack_entries > Options().mark_stack_entries) {
    return Error{"its buffers are too large"};
  }
  o.logs.clear();
  o.fake_clock = true;
  return resolved;
}

}  // namespace

Result<Input> ReadInput(std::string_view text) {
  Result<props::Scenario> parsed = props::ParseScenario(text, "input");
  if (!parsed.ok()) return parsed.error();
  Input input = {.scenario = std::move(parsed).value(),
                 .wide = text.find(kWideComment) != std::string_view::npos};
  props::Scenario& scenario = input.scenario;
  const Options asked = OptionsOf(scenario).value();
  Result<Options> admitted = Admit(asked);
  if (!admitted.ok()) return admitted.error();
  input.options = std::move(admitted).value();
  if (!asked.logs.empty() || !asked.fake_clock) scenario.flags = props::FlagsOf(input.options);

  scenario.only.clear();
  scenario.lenient = true;
  scenario.free_schedule = false;
  DropExpectations(input);
  for (Op& op : scenario.ops) {
    if (op.kind == kThread) op.numbers[0] %= kMostThreads;
  }
  if (EstimateWork(input) > kMostWork) return Error{"it would take too long"};
  return input;
}

std::string Print(const Input& input) {
  return (input.wide ? std::string(kWideComment) + "\n" : "") + Print(input.scenario);
}

std::optional<Error> SetOptions(Input& input, const Options& options) {
  Result<Options> admitted = Admit(options);
  if (!admitted.ok()) return admitted.error();
  input.options = std::move(admitted).value();
  input.scenario.flags = props::FlagsOf(input.options);
  return std::nullopt;
}

double EstimateWork(const Input& input) {
  constexpr double kBytesForALine = 128;
  const auto heap = static_cast<double>(input.options.max_heap_bytes);
  const auto regions = heap / static_cast<double>(input.options.region_bytes);
  std::vector<double> rounds = {1};  // Of each open block.
  double lines = 0;
  double pauses = 1;
  double touched = 0;
  double kept = 0;  // At most.
  double largest = 0;
  for (const Op& op : input.scenario.ops) {
    const double times = rounds.back();
    const auto first = static_cast<double>(op.numbers[0]);
    lines += times;
    if (OpensBlock(op.kind)) {
      rounds.push_back(std::min(times * (op.kind == kRepeat ? first : 1), 2 * kMostWork));
    } else if (op.kind == kEnd) {
      rounds.pop_back();
    } else if (op.kind == kGc || op.kind == kMarkStep || op.kind == kInspect || op.kind == kWalk) {
      pauses += times;
    } else if (op.kind == kMark || op.kind == kExternal) {
      pauses += 3 * times;
    } else if (op.kind == kChurn) {
      touched += times * first;
    } else if (op.kind == kRead || op.kind == kRewrite || op.kind == kCopy || op.kind == kFill) {
      touched += times * largest;
    } else if (const double bytes = op.kind == kClone ? largest : BytesOf(op); bytes <= heap) {
      largest = std::max(largest, bytes);
      touched += times * bytes;
      kept += times * bytes;
    }
  }
  pauses += input.options.stress ? 3 * (lines + touched / kBytesForALine) : 4 * touched / heap;
  const double each_pause = 8 + regions / 8 + (heap / 256 + std::min(kept, heap)) / kBytesForALine;
  return lines + touched / kBytesForALine + pauses * each_pause;
}

bool UsesThreads(const Input& input) {
  const Options& o = input.options;
  return o.background_threads || o.parallel_threads > 1 || o.concurrent_threads > 1 ||
         std::ranges::count(input.scenario.ops, kTogether, &Op::kind) > 0;
}

props::Scenario ScenarioFor(const Input& input, const props::Target& target) {
  props::Scenario scenario = input.scenario;
  target.features.Restrict(scenario);
  return scenario;
}

const props::Target& TargetOf(const Input& input, std::span<const props::Target> targets) {
  if (targets.front().opaque) return targets.front();
  const bool tags = props::Features::NeededBy(input.scenario).has(props::Feature::kImmediates);
  const CollectorChoice choice = input.options.collector;
  const bool wide = input.wide || choice == CollectorChoice::kZ;
  const char* slots = wide ? (tags ? "nan-boxed" : "wide") : (tags ? "tagged" : "narrow");
  const char* collector = props::CollectorName(choice);
  return *std::ranges::find_if(targets, [&](const props::Target& target) {
    return target.collector == collector && target.slots == slots;
  });
}

}  // namespace tenure::fuzz
