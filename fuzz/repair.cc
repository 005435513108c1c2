#include "fuzz/repair.h"

#include <algorithm>
#include <string>

#include "props/generate/author.h"
#include "props/scenario/syntax.h"

namespace tenure::fuzz {

using props::Name;
using props::Op;
using props::Sketch;
using props::Term;
using enum props::OpKind;

void UseGeneratorNames(props::Scenario& scenario) {
  static const auto& names = *new std::vector<std::string>(props::BeginScenario({}).names);
  std::vector<Name> renamed(scenario.names.size());
  for (Name name = 1; name < renamed.size(); ++name) {
    const auto same = std::ranges::find(names, scenario.names[name]);
    renamed[name] = same != names.end() ? same - names.begin() : 1 + (name - 1) % Sketch::kNames;
  }
  for (Op& op : scenario.ops) {
    for (Name& name : op.names) name = renamed[name];
  }
  scenario.names = names;
}

void BalanceBlocks(std::vector<Op>& ops) {
  size_t depth = 0;
  size_t together_depth = 0;
  size_t kept = 0;
  for (const Op& op : ops) {
    if ((op.kind == kEnd && depth == 0) || (op.kind == kTogether && together_depth != 0) ||
        (op.kind == kThread && together_depth != 0 && depth != together_depth)) {
      continue;
    }
    if (OpensBlock(op.kind)) ++depth;
    if (op.kind == kTogether) together_depth = depth;
    if (op.kind == kEnd && depth-- == together_depth) together_depth = 0;
    ops[kept++] = op;
  }
  ops.resize(kept);
  ops.resize(kept + depth, {kEnd});
}

void AimAtObjects(std::vector<Op>& ops, props::Choices& choices) {
  Sketch sketch;
  for (Op& op : ops) {
    for (const Term& term : SyntaxOf(op.kind).terms) {
      if (!term.has_name() || term.assigned || term.nullable ||
          term.space != props::Namespace::kRoot) {
        continue;
      }
      const bool place = term.type == Term::Type::kPlace;
      const auto fits = [&](Name name) {
        return sketch.At(name) != nullptr && (!place || sketch.At(name)->slots > 0);
      };
      Name& name = op.names[term.name];
      const Name start = fits(name) ? name - 1 : choices.Below(Sketch::kNames);
      for (Name i = 0; i < Sketch::kNames; ++i) {
        const Name candidate = 1 + (start + i) % Sketch::kNames;
        if (!fits(candidate)) continue;
        name = candidate;
        if (place) op.numbers[term.number] %= sketch.At(name)->slots;
        break;
      }
    }
    sketch.Apply(op);
  }
}

}  // namespace tenure::fuzz
