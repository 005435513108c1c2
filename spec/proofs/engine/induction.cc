#include "tenure/spec/proofs/engine/induction.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenure/spec/proofs/engine/fragment.h"

namespace tenure::proofs {
namespace {

// What follows from some premises.
class Premises {
 public:
  void Add(const Term& premise) {
    fragment_.Add(premise);
    solver_.add(premise);
    known_.emplace(premise.id(), premise);
  }

  bool Imply(const Term& conclusion, const Term& also_given = True()) {
    if (known_.contains(conclusion.id())) return true;
    const Term refutation = also_given && !conclusion;
    Fragment(fragment_).Add(refutation);
    solver_.push();
    solver_.add(refutation);
    const bool refuted = Satisfiable(solver_);
    solver_.pop();
    return !refuted;
  }

 private:
  Fragment fragment_;
  z3::solver solver_ = NewSolver(Theory::kQuantified);
  std::map<unsigned, Term> known_;
};

class Induction {
 public:
  explicit Induction(const Model& model) : model_(model), parts_(model.parts()) {}

  std::optional<Obligation> Run() {
    Premises initial;
    initial.Add(All(parts_.axioms) && All(parts_.initially));
    for (const Named& invariant : parts_.invariants) {
      if (!initial.Imply(invariant.term)) return Obligation{invariant.name + " fails initially"};
    }
    InferFacts();
    const std::vector<Named> others_facts = FactsOfOther();
    for (const Step& step : parts_.steps) {
      if (step.from() && !facts_.contains(*step.from())) continue;  // No branch leads there.
      if (auto failure = CheckStep(step, others_facts)) return Obligation{*failure, &step};
    }
    return std::nullopt;
  }

 private:
  Premises Before(const Step& step) {
    Premises premises;
    for (const Term& axiom : parts_.axioms) premises.Add(axiom);
    for (const Named& invariant : parts_.invariants) premises.Add(invariant.term);
    for (const Named& fact : facts_.at(step.from().value_or(kIdle))) premises.Add(fact.term);
    premises.Add(step.guard());
    return premises;
  }

  // Facts are only ever dropped, so this ends. Programs number their locations from the end, and
  // taking the highest first settles most of them in one visit.
  void InferFacts() {
    facts_[kIdle] = {};
    std::set<Location, std::greater<>> changed = {kIdle};
    while (!changed.empty()) {
      const Location from = changed.extract(changed.begin()).value();
      for (const Step& step : parts_.steps) {
        if (step.from() != from) continue;
        Premises premises = Before(step);
        for (const Branch& branch : step.branches()) {
          auto [entry, is_new] = facts_.try_emplace(branch.to, parts_.candidates[branch.to]);
          const size_t dropped = std::erase_if(entry->second, [&](const Named& fact) {
            return !premises.Imply(step.After(fact.term), branch.condition);
          });
          if (is_new || dropped > 0) changed.insert(branch.to);
        }
      }
    }
  }

  std::vector<Named> FactsOfOther() const {
    std::set<unsigned> seen;
    std::vector<Named> result;
    for (const auto& [location, facts] : facts_) {
      for (const Named& fact : facts) {
        if (!seen.insert(fact.term.id()).second) continue;
        result.push_back({fact.name, Substitute(fact.term, {model_.self}, {other_})});
      }
    }
    return result;
  }

  std::optional<std::string> CheckStep(const Step& step, const std::vector<Named>& others_facts) {
    Premises premises = Before(step);
    for (const Named& invariant : parts_.invariants) {
      if (!premises.Imply(step.After(invariant.term))) {
        return absl::StrCat("\"", step.name(), "\" does not preserve ", invariant.name);
      }
    }
    premises.Add(model_.busy(other_));
    if (step.from()) premises.Add(other_ != model_.self);
    for (const Named& fact : others_facts) {
      const Term after = step.After(fact.term);
      if (!z3::eq(after, fact.term) && !premises.Imply(after, fact.term)) {
        return absl::StrCat("\"", step.name(), "\" falsifies another thread's fact: ", fact.name);
      }
    }
    return std::nullopt;
  }

  const Model& model_;
  const Model::Parts& parts_;
  const Term other_ = Constant("other", model_.thread);
  std::map<Location, std::vector<Named>> facts_;
};

}  // namespace

std::optional<Obligation> FindUnprovedObligation(const Model& model) {
  return Induction(model).Run();
}

}  // namespace tenure::proofs
