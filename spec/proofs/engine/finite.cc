#include "tenure/spec/proofs/engine/finite.h"

#include <algorithm>
#include <stdexcept>

namespace tenure::proofs {
namespace {

using Tuple = std::vector<size_t>;

std::vector<Tuple> Tuples(const Model& model, const std::vector<Sort>& sorts) {
  std::vector<Tuple> tuples = {{}};
  for (const Sort& sort : sorts) {
    std::vector<Tuple> longer;
    for (const Tuple& tuple : tuples) {
      for (size_t i = 0; i < model.SearchSize(sort); ++i) longer.emplace_back(tuple).push_back(i);
    }
    tuples = std::move(longer);
  }
  return tuples;
}

FiniteValue ElementValue(const Model& model, const Sort& sort, size_t index) {
  if (sort.is_bool()) return {index == 0 ? False() : True()};
  FiniteValue value(model.SearchSize(sort), False());
  value[index] = True();
  return value;
}

Term Choose(const Term& condition, const Term& then, const Term& otherwise) {
  if (z3::eq(then, otherwise)) return then;
  return Any({All({condition, then}), All({Not(condition), otherwise})});
}

}  // namespace

// Evaluates under one assignment to the bound variables.
class Interpretation::Evaluator {
 public:
  Evaluator(const Interpretation& interpretation, std::vector<FiniteValue> bound)
      : interpretation_(interpretation), bound_(std::move(bound)) {}

  const FiniteValue& Evaluate(const Term& term) {
    if (term.is_var()) return bound_[bound_.size() - 1 - Z3_get_index_value(Z3(), term)];
    if (const auto known = cache_.find(term.id()); known != cache_.end()) return known->second;
    FiniteValue value = term.is_quantifier() ? FiniteValue{Expand(term)} : Apply(term);
    return cache_[term.id()] = std::move(value);
  }

 private:
  Term Expand(const Term& quantifier) {
    const Model& model = *interpretation_.model_;
    std::vector<Sort> sorts;
    for (const Term& variable : Open(quantifier).variables) sorts.push_back(variable.get_sort());
    Terms instances;
    for (const Tuple& tuple : Tuples(model, sorts)) {
      std::vector<FiniteValue> bound = bound_;
      for (size_t i = 0; i < tuple.size(); ++i) {
        bound.push_back(ElementValue(model, sorts[i], tuple[i]));
      }
      instances.push_back(Evaluator(interpretation_, bound).Evaluate(quantifier.body()).front());
    }
    return All(instances);
  }

  FiniteValue Apply(const Term& term) {
    std::vector<FiniteValue> x;
    Terms truths;
    for (const Term& argument : Arguments(term)) {
      truths.push_back(x.emplace_back(Evaluate(argument)).front());
    }
    switch (term.decl().decl_kind()) {
      case Z3_OP_TRUE:
      case Z3_OP_FALSE:
        return {term};
      case Z3_OP_NOT:
        return {Not(truths[0])};
      case Z3_OP_AND:
        return {All(truths)};
      case Z3_OP_OR:
        return {Any(truths)};
      case Z3_OP_IMPLIES:
        return {Any({Not(truths[0]), truths[1]})};
      case Z3_OP_EQ:
        return {SameValue(x[0], x[1])};
      case Z3_OP_DISTINCT:
        return {Not(SameValue(x[0], x[1]))};
      case Z3_OP_ITE:
        for (size_t i = 0; i < x[1].size(); ++i) x[1][i] = Choose(truths[0], x[1][i], x[2][i]);
        return x[1];
      default:
        return LookUp(term.decl(), x);
    }
  }

  FiniteValue LookUp(const Symbol& symbol, std::vector<FiniteValue> arguments) const {
    if (!interpretation_.Has(symbol)) throw std::logic_error("no table for " + symbol.name().str());
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (symbol.domain(i).is_bool()) arguments[i] = {Not(arguments[i][0]), arguments[i][0]};
    }
    const Table& table = interpretation_.TableOf(symbol);
    std::vector<Terms> cases(table.begin()->second.size());
    for (const auto& [tuple, value] : table) {
      Terms matches;
      for (size_t i = 0; i < tuple.size(); ++i) matches.push_back(arguments[i][tuple[i]]);
      const Term selected = All(matches);
      for (size_t i = 0; i < value.size(); ++i) cases[i].push_back(All({selected, value[i]}));
    }
    FiniteValue result;
    for (const Terms& alternatives : cases) result.push_back(Any(alternatives));
    return result;
  }

  const Interpretation& interpretation_;
  const std::vector<FiniteValue> bound_;
  std::map<unsigned, FiniteValue> cache_;
};

Interpretation::Interpretation(const Model& model) : model_(&model) {
  for (const auto& [sort, size] : model.parts().sorts) {
    for (size_t i = 0; i < size; ++i) Bind(Model::Element(sort, i), i);
  }
}

Term Interpretation::AddUnknown(const Symbol& symbol) {
  std::vector<Sort> domain;
  domain.reserve(symbol.arity());
  for (unsigned i = 0; i < symbol.arity(); ++i) domain.push_back(symbol.domain(i));
  Table table;
  Terms constraints;
  for (const Tuple& tuple : Tuples(*model_, domain)) {
    FiniteValue& value = table[tuple] = ElementValue(*model_, symbol.range(), 0);
    for (Term& proposition : value) proposition = Fresh(Bool());
    if (!symbol.range().is_bool()) constraints.push_back(Any(value) && AtMostOne(value));
  }
  Bind(symbol, std::move(table));
  return All(constraints);
}

void Interpretation::Bind(const Term& constant, size_t element) {
  // Z3 reuses the id of a symbol that nothing refers to.
  Z3_inc_ref(Z3(), constant);
  Bind(constant.decl(), {{Tuple(), ElementValue(*model_, constant.get_sort(), element)}});
}

FiniteValue Interpretation::Evaluate(const Term& term) const {
  return Evaluator(*this, {}).Evaluate(term);
}

size_t Interpretation::IndexOf(const Term& term) const {
  const FiniteValue value = Evaluate(term);
  if (term.is_bool()) return value.front().is_true() ? 1 : 0;
  return std::ranges::find_if(value, &Term::is_true) - value.begin();
}

Term SameValue(const FiniteValue& a, const FiniteValue& b) {
  if (a.size() == 1) return Choose(a[0], b[0], Not(b[0]));
  Terms agree;
  for (size_t i = 0; i < a.size(); ++i) agree.push_back(All({a[i], b[i]}));
  return Any(agree);
}

}  // namespace tenure::proofs
