#include "tenure/spec/proofs/engine/logic.h"

#include <stdexcept>

namespace tenure::proofs {
namespace {

// In Z3's own units of work, for one query.
constexpr unsigned kResourceLimit = 200'000'000;

Term Fold(const Terms& terms, const Term& neutral, const Term& absorbing,
          Term (*combine)(const z3::expr_vector&)) {
  Terms kept;
  for (const Term& term : terms) {
    if (z3::eq(term, absorbing)) return absorbing;
    if (!z3::eq(term, neutral)) kept.push_back(term);
  }
  if (kept.empty()) return neutral;
  return kept.size() == 1 ? kept.front() : combine(ToVector(kept));
}

}  // namespace

z3::context& Z3() {
  static auto* context = new z3::context;
  return *context;
}

Sort Bool() { return Z3().bool_sort(); }

const Term& True() {
  static const Term kTrue = Z3().bool_val(true);
  return kTrue;
}

const Term& False() {
  static const Term kFalse = Z3().bool_val(false);
  return kFalse;
}

Term Fresh(const Sort& sort) { return {Z3(), Z3_mk_fresh_const(Z3(), "x", sort)}; }

Term Constant(const std::string& name, const Sort& sort) {
  return Z3().constant(name.c_str(), sort);
}

Symbol Declare(const std::string& name, const std::vector<Sort>& domain, const Sort& range) {
  return Z3().function(name.c_str(), domain.size(), domain.data(), range);
}

z3::expr_vector ToVector(const Terms& terms) {
  z3::expr_vector vector(Z3());
  for (const Term& term : terms) vector.push_back(term);
  return vector;
}

Terms Arguments(const Term& application) {
  Terms arguments;
  for (unsigned i = 0; i < application.num_args(); ++i) arguments.push_back(application.arg(i));
  return arguments;
}

bool IsUninterpreted(const Term& term) {
  return term.is_app() && term.decl().decl_kind() == Z3_OP_UNINTERPRETED;
}

Term Substitute(Term term, const Terms& from, const Terms& to) {
  return term.substitute(ToVector(from), ToVector(to));
}

Term Not(const Term& term) {
  if (z3::eq(term, True())) return False();
  return z3::eq(term, False()) ? True() : !term;
}

Term All(const Terms& terms) { return Fold(terms, True(), False(), z3::mk_and); }

Term Any(const Terms& terms) { return Fold(terms, False(), True(), z3::mk_or); }

Term AtMostOne(const Terms& terms) {
  Terms clauses;
  Term earlier = False();
  for (const Term& term : terms) {
    clauses.push_back(Not(All({earlier, term})));
    earlier = Any({earlier, term});
  }
  return All(clauses);
}

Opened Open(const Term& quantifier) {
  Terms variables;
  for (unsigned i = 0; i < Z3_get_quantifier_num_bound(Z3(), quantifier); ++i) {
    variables.push_back(Fresh(Sort(Z3(), Z3_get_quantifier_bound_sort(Z3(), quantifier, i))));
  }
  // Z3 numbers bound variables from the last.
  return {variables,
          quantifier.body().substitute(ToVector({variables.rbegin(), variables.rend()}))};
}

z3::solver NewSolver(Theory theory) {
  z3::solver solver = theory == Theory::kFinite ? z3::solver(Z3(), "QF_FD")
                                                : z3::solver(Z3(), z3::solver::simple());
  solver.set("rlimit", kResourceLimit);
  solver.set("random_seed", 1U);
  if (theory == Theory::kFinite) solver.set("restart", Z3().str_symbol("luby"));
  return solver;
}

bool Satisfiable(z3::solver& solver, const Terms& assumptions) {
  const z3::check_result result = solver.check(ToVector(assumptions));
  if (result == z3::unknown) throw std::runtime_error("Z3 gave up: " + solver.reason_unknown());
  return result == z3::sat;
}

}  // namespace tenure::proofs
