#include "tenure/spec/proofs/engine/model.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace tenure::proofs {

Terms Step::Parameters(const Symbol& symbol) {
  Terms parameters;
  for (unsigned i = 0; i < symbol.arity(); ++i) {
    parameters.push_back(Constant(absl::StrCat("parameter ", i), symbol.domain(i)));
  }
  return parameters;
}

Term Step::Pick(const std::string& name, const Sort& sort) {
  const Term choice = Pick(name, {}, sort)();
  Show(name, choice);
  return choice;
}

Symbol Step::Pick(const std::string& name, const std::vector<Sort>& domain, const Sort& range) {
  return choices_.emplace_back(Declare("?" + name, domain, range));
}

void Step::Set(const Term& cell, const Term& value) {
  const Symbol symbol = cell.decl();
  const Terms parameters = Parameters(symbol);
  Terms same;
  for (size_t i = 0; i < parameters.size(); ++i) same.push_back(parameters[i] == cell.arg(i));
  Define(symbol, ite(All(same), value, symbol(ToVector(parameters))));
}

void Step::Define(const Symbol& symbol, const Term& value) {
  updates_.insert_or_assign(symbol.id(), Update{symbol, After(value)});
}

Term Step::After(const Term& term) const {
  if (term.is_quantifier()) {
    const Opened opened = Open(term);
    const Term body = After(opened.body);
    return z3::eq(body, opened.body) ? term : z3::forall(ToVector(opened.variables), body);
  }
  Terms arguments;
  for (const Term& argument : Arguments(term)) arguments.push_back(After(argument));
  const Symbol symbol = term.decl();
  const auto update = updates_.find(symbol.id());
  if (update == updates_.end()) return symbol(ToVector(arguments));
  return Substitute(update->second.value, Parameters(symbol), arguments);
}

Model::Model(const std::string& thread_name, size_t search_threads)
    : thread(NewSort(thread_name, search_threads)),
      self(Constant("self", thread)),
      busy(Empty("busy", {thread})) {}

size_t Model::SearchSize(const Sort& sort) const {
  if (sort.is_bool()) return 2;
  for (const SortInfo& info : parts_.sorts) {
    if (z3::eq(info.sort, sort)) return info.search_size;
  }
  throw std::logic_error("not a sort of this model: " + sort.name().str());
}

Term Model::Element(const Sort& sort, size_t index) {
  return Constant(absl::StrCat(sort.name().str(), index), sort);
}

Sort Model::NewSort(const std::string& name, size_t search_size) {
  parts_.sorts.push_back({Z3().uninterpreted_sort(name.c_str()), search_size});
  return parts_.sorts.back().sort;
}

Symbol Model::Fixed(const std::string& name, const std::vector<Sort>& domain, const Sort& range) {
  return parts_.fixed.emplace_back(Declare(name, domain, range));
}

Symbol Model::State(const std::string& name, const std::vector<Sort>& domain, const Sort& range) {
  return parts_.state.emplace_back(Declare(name, domain, range));
}

Symbol Model::Empty(const std::string& name, const std::vector<Sort>& domain) {
  const Symbol relation = State(name, domain);
  const z3::expr_vector parameters = ToVector(Step::Parameters(relation));
  Initially(domain.empty() ? !relation() : z3::forall(parameters, !relation(parameters)));
  return relation;
}

void Model::Invariant(const std::string& name, const Term& term) {
  parts_.invariants.push_back({name, term});
}

void Model::Safety(const std::string& name, const Term& term) {
  Invariant(name, term);
  parts_.safety.push_back({name, term});
}

void Model::Witness(const std::string& name, const Term& term) {
  parts_.witnesses.push_back({name, term});
}

void Model::Assert(Step& step, const std::string& name, const Term& condition) {
  const Term failed = Empty(name + " failed", {})();
  step.Set(failed, !condition);
  Safety(name, !failed);
}

Location Model::NewLocation(std::vector<Named> candidates) {
  parts_.candidates.push_back(std::move(candidates));
  return parts_.candidates.size() - 1;
}

Step& Model::NewStep(const std::string& name) {
  return parts_.steps.emplace_back(name, std::nullopt);
}

Step& Model::NewPause(const std::string& name) {
  Step& step = NewStep(name);
  step.Require(ForAll({thread}, [&](const Term& t) { return !busy(t); }));
  return step;
}

Step& Model::NewThreadStep(const std::string& name, Location from) {
  Step& step = parts_.steps.emplace_back(name, from);
  step.Require(from == kIdle ? !busy(self) : busy(self));
  return step;
}

void Model::Go(Step& step, const std::vector<Branch>& branches) const {
  std::map<Location, Terms> conditions;
  for (const Branch& branch : branches) conditions[branch.to].push_back(branch.condition);
  Terms taken;
  for (const auto& [to, alternatives] : conditions) {
    taken.push_back(step.Pick(absl::StrCat("branch ", taken.size()), {}, Bool())());
    step.Require(implies(taken.back(), Any(alternatives)));
    step.branches_.push_back({taken.back(), to});
  }
  step.Require(Any(taken) && AtMostOne(taken));
  step.Set(busy(self), Not(Returns(step)));
}

Term Model::Returns(const Step& step) {
  const auto branch = std::ranges::find(step.branches(), kIdle, &Branch::to);
  return branch == step.branches().end() ? False() : branch->condition;
}

}  // namespace tenure::proofs
