#include "tenure/spec/proofs/engine/fragment.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace tenure::proofs {

Fragment::Universals Fragment::Visit(const Term& term, bool positive, const Scope& scope) {
  if (term.is_quantifier()) return VisitQuantifier(term, positive, scope);
  if (const auto variable = scope.find(term.id()); variable != scope.end()) return variable->second;

  const Z3_decl_kind kind = term.decl().decl_kind();
  Universals used;
  for (unsigned i = 0; i < term.num_args(); ++i) {
    const Term argument = term.arg(i);
    const bool negated = kind == Z3_OP_NOT || (kind == Z3_OP_IMPLIES && i == 0);
    const bool monotone = kind == Z3_OP_AND || kind == Z3_OP_OR || kind == Z3_OP_IMPLIES ||
                          (kind == Z3_OP_ITE && i > 0);
    used.merge(Visit(argument, positive != negated, scope));
    if (!negated && !monotone && argument.is_bool()) Visit(argument, !positive, scope);
  }
  if (kind == Z3_OP_UNINTERPRETED) AddEdges(used, term.get_sort(), term);
  return used;
}

Fragment::Universals Fragment::VisitQuantifier(const Term& term, bool positive,
                                               const Scope& scope) {
  const Opened opened = Open(term);
  Scope inner = scope;
  if (positive) {
    for (const Term& variable : opened.variables) {
      if (variable.is_bool()) continue;
      inner[variable.id()] = {{variable.id(), variable.get_sort().name().str()}};
    }
    Universals used = Visit(opened.body, positive, inner);
    for (const Term& variable : opened.variables) used.erase(variable.id());
    return used;
  }
  // An existential variable is a function of the universal ones that its body mentions.
  const Universals used = Visit(opened.body, positive, scope);
  if (used.empty()) return {};
  for (const Term& variable : opened.variables) {
    AddEdges(used, variable.get_sort(), term);
    inner[variable.id()] = used;
  }
  return Visit(opened.body, positive, inner);
}

void Fragment::AddEdges(const Universals& from, const Sort& to, const Term& cause) {
  if (to.is_bool()) return;
  const std::string target = to.name().str();
  for (const auto& [id, source] : from) {
    if (Reaches(target, source)) {
      throw std::logic_error(absl::StrCat("outside the decidable fragment: a cycle through ",
                                          source, " and ", target, " is closed by ",
                                          cause.to_string()));
    }
    edges_[source].insert(target);
  }
}

bool Fragment::Reaches(const std::string& from, const std::string& to) {
  return from == to ||
         std::ranges::any_of(edges_[from], [&](const auto& next) { return Reaches(next, to); });
}

}  // namespace tenure::proofs
