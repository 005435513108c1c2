// Terms, quantifiers and a solver whose answers do not depend on the machine's load.

#ifndef TENURE_SPEC_PROOFS_ENGINE_LOGIC_H_
#define TENURE_SPEC_PROOFS_ENGINE_LOGIC_H_

#include <z3++.h>

#include <string>
#include <type_traits>
#include <vector>

namespace tenure::proofs {

using Sort = z3::sort;
using Symbol = z3::func_decl;
using Term = z3::expr;
using Terms = std::vector<Term>;
using z3::implies;
using z3::ite;

// The one context of the process.
z3::context& Z3();

Sort Bool();
const Term& True();
const Term& False();
Term Fresh(const Sort& sort);
Term Constant(const std::string& name, const Sort& sort);
Symbol Declare(const std::string& name, const std::vector<Sort>& domain, const Sort& range);

z3::expr_vector ToVector(const Terms& terms);
Terms Arguments(const Term& application);
bool IsUninterpreted(const Term& term);
Term Substitute(Term term, const Terms& from, const Terms& to);

// These fold constants.
Term Not(const Term& term);
Term All(const Terms& terms);
Term Any(const Terms& terms);
Term AtMostOne(const Terms& terms);

// Calls a function of one to three terms.
template <class Function>
Term Call(const Function& function, const Terms& x) {
  if constexpr (std::is_invocable_v<Function, Term>) {
    return function(x.at(0));
  } else if constexpr (std::is_invocable_v<Function, Term, Term>) {
    return function(x.at(0), x.at(1));
  } else {
    return function(x.at(0), x.at(1), x.at(2));
  }
}

template <class Body>
Term ForAll(const std::vector<Sort>& sorts, const Body& body) {
  Terms variables;
  for (const Sort& sort : sorts) variables.push_back(Fresh(sort));
  return z3::forall(ToVector(variables), Call(body, variables));
}

template <class Body>
Term Exists(const std::vector<Sort>& sorts, const Body& body) {
  return !ForAll(sorts, [&](const auto&... x) -> decltype(!body(x...)) { return !body(x...); });
}

// A ForAll with fresh constants in place of its variables.
struct Opened {
  Terms variables;
  Term body;
};
Opened Open(const Term& quantifier);

enum class Theory : uint8_t { kQuantified, kFinite };

// Has a fixed seed, and a limit on work rather than on time.
z3::solver NewSolver(Theory theory);

// Throws if Z3 gives up, so that `unknown` is never taken for an answer.
bool Satisfiable(z3::solver& solver, const Terms& assumptions = {});

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_LOGIC_H_
