#include "tenure/spec/proofs/machine/condition.h"

#include <algorithm>
#include <map>

#include "tenure/spec/proofs/machine/program.h"

namespace tenure::proofs {
namespace {

// One thing that the model knows, said in both languages.
struct Atom {
  Term in_bits;
  Term in_model;
};

void CollectRegisters(const Term& term, Terms& registers) {
  const Inputs in;
  if (z3::eq(term, in.immediate_mask.term()) || z3::eq(term, in.region_shift.term())) return;
  const auto is_term = [&](const Term& other) { return z3::eq(term, other); };
  if (IsUninterpreted(term) && std::ranges::none_of(registers, is_term)) registers.push_back(term);
  for (const Term& argument : Arguments(term)) CollectRegisters(argument, registers);
}

// The atoms are defined here, and not by the shipped functions, which are what is being judged.
std::vector<Atom> AtomsOf(const Term& condition, const Vocabulary& vocabulary) {
  const Inputs in;
  const Word region_mask = ~Word(0) << in.region_shift;
  Terms registers;
  CollectRegisters(condition, registers);
  std::vector<Atom> atoms;
  std::vector<Word> earlier;
  for (const Term& term : registers) {
    const Term meaning = vocabulary.meaning(term);
    if (term.is_bool()) {
      atoms.push_back({term, meaning});
      continue;
    }
    const Word word(term);
    atoms.push_back(
        {word != 0 && (word & in.immediate_mask) == 0, vocabulary.is_reference(meaning)});
    for (const Word& other : earlier) {
      const Term other_meaning = vocabulary.meaning(other.term());
      atoms.push_back({word == other, meaning == other_meaning});
      atoms.push_back({(word & region_mask) == (other & region_mask),
                       vocabulary.same_region(meaning, other_meaning)});
    }
    earlier.push_back(word);
  }
  return atoms;
}

using Cases = std::vector<std::vector<bool>>;

// Each combination of the atoms' truth values that `condition` allows.
Cases FindCases(const Term& condition, const std::vector<Atom>& atoms) {
  z3::solver solver = NewSolver(Theory::kFinite);
  solver.add(condition && Inputs().region_shift < 32);
  Cases cases;
  while (Satisfiable(solver)) {
    const z3::model found = solver.get_model();
    std::vector<bool>& truths = cases.emplace_back();
    Terms differs;
    for (const Atom& atom : atoms) {
      truths.push_back(found.eval(atom.in_bits, true).is_true());
      differs.push_back(truths.back() ? !atom.in_bits : atom.in_bits);
    }
    solver.add(Any(differs));
  }
  return cases;
}

}  // namespace

Term WhenPossible(const Term& condition, const Vocabulary& vocabulary) {
  const std::vector<Atom> atoms = AtomsOf(condition, vocabulary);
  static std::map<std::string, Cases> known;
  const auto [entry, is_new] = known.try_emplace(condition.to_string());
  if (is_new) entry->second = FindCases(condition, atoms);

  Terms alternatives;
  for (const std::vector<bool>& truths : entry->second) {
    Terms literals;
    for (size_t i = 0; i < atoms.size(); ++i) {
      literals.push_back(truths[i] ? atoms[i].in_model : !atoms[i].in_model);
    }
    alternatives.push_back(All(literals));
  }
  return Any(alternatives);
}

}  // namespace tenure::proofs
