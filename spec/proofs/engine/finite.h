// Reads a model's terms with a few elements in each sort, which turns them into propositions.

#ifndef TENURE_SPEC_PROOFS_ENGINE_FINITE_H_
#define TENURE_SPEC_PROOFS_ENGINE_FINITE_H_

#include <map>
#include <vector>

#include "tenure/spec/proofs/engine/model.h"

namespace tenure::proofs {

// One proposition for each element of a sort, of which exactly one holds; for Bool, just one.
using FiniteValue = Terms;
// A symbol's value for each tuple of arguments.
using Table = std::map<std::vector<size_t>, FiniteValue>;

// Gives each symbol a table. Where the tables hold constants, so do the results.
class Interpretation {
 public:
  explicit Interpretation(const Model& model);

  // Gives `symbol` a table of new variables, and returns the constraint that makes them values.
  Term AddUnknown(const Symbol& symbol);
  bool Has(const Symbol& symbol) const { return tables_.contains(symbol.id()); }
  const Table& TableOf(const Symbol& symbol) const { return tables_.at(symbol.id()); }
  void Bind(const Symbol& symbol, Table table) { tables_[symbol.id()] = std::move(table); }
  void Bind(const Term& constant, size_t element);

  FiniteValue Evaluate(const Term& term) const;
  Term Holds(const Term& formula) const { return Evaluate(formula).front(); }
  // Of a term whose value is a constant.
  size_t IndexOf(const Term& term) const;

  // With each proposition replaced by `replace` of it.
  template <class Replace>
  Interpretation Map(const Replace& replace) const {
    Interpretation result = *this;
    for (auto& [id, table] : result.tables_) {
      for (auto& [tuple, value] : table) {
        for (Term& proposition : value) proposition = replace(proposition);
      }
    }
    return result;
  }

 private:
  class Evaluator;

  const Model* model_;
  std::map<unsigned, Table> tables_;
};

Term SameValue(const FiniteValue& a, const FiniteValue& b);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_FINITE_H_
