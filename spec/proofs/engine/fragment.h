// Keeps queries decidable. If no chain of functions and quantifier alternations leads from a sort
// back to itself, a formula has finitely many ground instances, and Z3 decides it.

#ifndef TENURE_SPEC_PROOFS_ENGINE_FRAGMENT_H_
#define TENURE_SPEC_PROOFS_ENGINE_FRAGMENT_H_

#include <map>
#include <set>
#include <string>

#include "tenure/spec/proofs/engine/logic.h"

namespace tenure::proofs {

class Fragment {
 public:
  // Throws if `formula`, together with those added before, is outside the fragment.
  void Add(const Term& formula) { Visit(formula, true, {}); }

 private:
  // For each variable in scope, the universal variables that its value depends on, with their
  // sorts.
  using Universals = std::map<unsigned, std::string>;
  using Scope = std::map<unsigned, Universals>;

  Universals Visit(const Term& term, bool positive, const Scope& scope);
  Universals VisitQuantifier(const Term& term, bool positive, const Scope& scope);
  void AddEdges(const Universals& from, const Sort& to, const Term& cause);
  bool Reaches(const std::string& from, const std::string& to);

  std::map<std::string, std::set<std::string>> edges_;
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_FRAGMENT_H_
