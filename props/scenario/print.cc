#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "props/scenario/scenario.h"
#include "props/scenario/syntax.h"
#include "tenure/spec/options.h"

namespace tenure::props {
namespace {

std::string Size(uint64_t bytes) {
  for (const auto& [unit, suffix] : {std::pair(kGB, "g"), {kMB, "m"}, {kKB, "k"}}) {
    if (bytes >= unit && bytes % unit == 0) return absl::StrCat(bytes / unit, suffix);
  }
  return absl::StrCat(bytes);
}

// Empty for a field that is left out.
std::string Spell(const Scenario& scenario, const Op& op, const Term& term) {
  const uint64_t number = term.has_number() ? op.numbers[term.number] : 0;
  std::string digits = term.is_size ? Size(number) : absl::StrCat(number);
  switch (term.type) {
    case Term::Type::kWord:
      return std::string(term.words[number]);
    case Term::Type::kName:
      return scenario.names[op.names[term.name]];
    case Term::Type::kPlace:
      return scenario.names[op.names[term.name]] + "." + digits;
    case Term::Type::kNumber:
      return digits;
    case Term::Type::kField:
      return term.optional && number == 0 ? "" : std::string(term.words[0]) + "=" + digits;
  }
  return "";
}

std::string Header(const Scenario& scenario) {
  std::string text;
  if (!scenario.only.empty()) text += "only " + absl::StrJoin(scenario.only, " ") + "\n";
  if (!scenario.flags.empty()) text += "options " + absl::StrJoin(scenario.flags, " ") + "\n";
  if (!scenario.plugin_options.empty()) text += "plugin-options " + scenario.plugin_options + "\n";
  if (scenario.free_schedule) {
    text += "schedule free\n";
  } else if (const ScheduleStyle& style = scenario.schedule_style; style != ScheduleStyle()) {
    absl::StrAppend(&text, "schedule seed=", scenario.schedule_seed,
                    " strategy=", kStrategyNames.at(static_cast<size_t>(style.strategy)),
                    " turn=", style.longest_turn,
                    " buffers=", kBufferingNames.at(static_cast<size_t>(style.buffering)),
                    " delay=", style.longest_delay, "\n");
  } else if (scenario.schedule_seed != 0) {
    absl::StrAppend(&text, "schedule seed=", scenario.schedule_seed, "\n");
  }
  if (scenario.lenient) text += "lenient\n";
  return text;
}

}  // namespace

std::string Print(const Scenario& scenario, const Op& op) {
  std::string line;
  for (const Term& term : SyntaxOf(op.kind).terms) {
    const std::string word = Spell(scenario, op, term);
    if (!word.empty()) absl::StrAppend(&line, line.empty() ? "" : " ", word);
  }
  return line;
}

std::string Print(const Scenario& scenario) {
  std::string text = Header(scenario);
  size_t depth = 0;
  OpKind previous = OpKind::kEnd;
  for (const Op& op : scenario.ops) {
    if (op.kind == OpKind::kEnd) --depth;
    if (op.kind == OpKind::kDrop && previous == OpKind::kDrop) {
      text.back() = ' ';
      absl::StrAppend(&text, scenario.names[op.names[0]], "\n");
    } else {
      absl::StrAppend(&text, std::string(2 * depth, ' '), Print(scenario, op), "\n");
    }
    if (OpensBlock(op.kind)) ++depth;
    previous = op.kind;
  }
  return text;
}

}  // namespace tenure::props
