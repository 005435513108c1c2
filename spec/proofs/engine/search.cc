#include "tenure/spec/proofs/engine/search.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace tenure::proofs {
namespace {

std::string ElementName(const Sort& sort, size_t index) {
  if (sort.is_bool()) return index == 0 ? "no" : "yes";
  return Model::Element(sort, index).to_string();
}

std::string ValueName(const Interpretation& state, const Term& term) {
  return ElementName(term.get_sort(), state.IndexOf(term));
}

// "name={...}", with a relation's tuples or a function's pairs; nothing for an empty relation.
std::string TableText(const Interpretation& state, const Symbol& symbol) {
  std::vector<std::string> rows;
  for (const auto& [tuple, value] : state.TableOf(symbol)) {
    std::vector<std::string> names;
    names.reserve(tuple.size() + 1);
    for (size_t i = 0; i < tuple.size(); ++i) {
      names.push_back(ElementName(symbol.domain(i), tuple[i]));
    }
    const size_t index = std::ranges::find_if(value, &Term::is_true) - value.begin();
    if (!symbol.range().is_bool()) names.push_back(ElementName(symbol.range(), index));
    if (index < value.size()) rows.push_back(absl::StrJoin(names, ":"));
  }
  if (rows.empty()) return "";
  std::string name = symbol.name().str();
  std::erase(name, '?');
  return absl::StrCat(" ", name, "={", absl::StrJoin(rows, " "), "}");
}

// The model's executions of some length, as one formula.
class Unrolling {
 public:
  Unrolling(const Model& model, size_t length)
      : model_(model), parts_(model.parts()), first_(model) {
    for (const Symbol& symbol : parts_.fixed) solver_.add(first_.AddUnknown(symbol));
    Frame& frame = frames_.emplace_back(first_);
    for (const Symbol& symbol : parts_.state) solver_.add(frame.state.AddUnknown(symbol));
    for (const Terms* terms : {&parts_.axioms, &parts_.initially, &parts_.search_hints}) {
      solver_.add(frame.state.Holds(All(*terms)));
    }
    frame.at.assign(model.SearchSize(model.thread), Terms(parts_.candidates.size(), False()));
    for (Terms& at : frame.at) at[kIdle] = True();
    while (frames_.size() <= length) Extend();
  }

  Term HoldsAt(size_t time, const Term& formula) const {
    return frames_[time].state.Holds(formula);
  }
  Term Fires(size_t time, size_t step) const { return frames_[time].fires[step]; }

  // The execution takes some of the steps that `found` takes, but not all, and no others.
  Term OmitsStepsOf(const z3::model& found) const {
    Terms taken;
    Terms others;
    for (const Frame& frame : frames_) {
      for (const Term& fires : frame.fires) {
        (found.eval(fires, true).is_true() ? taken : others).push_back(fires);
      }
    }
    return !All(taken) && !Any(others);
  }

  std::optional<z3::model> Find(const Term& goal) {
    const Term wanted = Fresh(Bool());
    solver_.add(implies(wanted, goal));
    if (!Satisfiable(solver_, {wanted})) return std::nullopt;
    return solver_.get_model();
  }

  Execution Read(const z3::model& found, const std::vector<Named>& properties) const {
    const auto value = [&](const Term& proposition) { return found.eval(proposition, true); };
    Execution execution;
    execution.initial_state = StateText(frames_.front().state.Map(value));
    for (const Frame& frame : frames_) {
      const Interpretation state = frame.state.Map(value);
      for (const Named& property : properties) {
        if (state.IndexOf(property.term) == 1) continue;
        execution.violated = property.name;
        return execution;
      }
      for (size_t i = 0; i < frame.fires.size(); ++i) {
        if (!value(frame.fires[i]).is_true()) continue;
        execution.events.push_back({&parts_.steps[i], state, StepText(parts_.steps[i], state)});
      }
    }
    return execution;
  }

 private:
  struct Frame {
    explicit Frame(Interpretation fixed) : state(std::move(fixed)) {}

    Interpretation state;
    std::vector<Terms> at;  // By thread, then location.
    Terms fires;            // By step.
  };

  // Adds one step, or none.
  void Extend() {
    Frame& now = frames_.back();
    Frame next(first_);
    solver_.add(now.state.AddUnknown(model_.self.decl()));
    for (const Step& step : parts_.steps) {
      for (const Symbol& choice : step.choices()) {
        if (!now.state.Has(choice)) solver_.add(now.state.AddUnknown(choice));
      }
      now.fires.push_back(Fresh(Bool()));
      solver_.add(implies(now.fires.back(), now.state.Holds(step.guard())));
    }
    solver_.add(AtMostOne(now.fires));
    for (const Symbol& symbol : parts_.state) Carry(symbol, now, next);
    MoveThreads(now, next);
    frames_.push_back(std::move(next));
  }

  void Carry(const Symbol& symbol, Frame& now, Frame& next) {
    const Terms parameters = Step::Parameters(symbol);
    // Many steps make the same update.
    std::map<unsigned, std::pair<Term, Terms>> writers;
    for (size_t i = 0; i < parts_.steps.size(); ++i) {
      const auto& updates = parts_.steps[i].updates();
      if (const auto update = updates.find(symbol.id()); update != updates.end()) {
        const Term& value = update->second.value;
        writers.try_emplace(value.id(), value, Terms())
            .first->second.second.push_back(now.fires[i]);
      }
    }
    solver_.add(next.state.AddUnknown(symbol));
    for (const auto& [tuple, value] : next.state.TableOf(symbol)) {
      for (size_t i = 0; i < tuple.size(); ++i) now.state.Bind(parameters[i], tuple[i]);
      Terms written;
      for (const auto& [id, writer] : writers) {
        written.push_back(Any(writer.second));
        Equate(written.back(), value, now.state.Evaluate(writer.first));
      }
      Equate(Not(Any(written)), value, now.state.TableOf(symbol).at(tuple));
    }
  }

  void Equate(const Term& when, const FiniteValue& a, const FiniteValue& b) {
    for (size_t i = 0; i < a.size(); ++i) {
      solver_.add(Any({Not(when), Not(a[i]), b[i]}));
      solver_.add(Any({Not(when), a[i], Not(b[i])}));
    }
  }

  void MoveThreads(const Frame& now, Frame& next) {
    std::vector<Terms> leaves(parts_.candidates.size());
    std::vector<Terms> enters(parts_.candidates.size());
    for (size_t i = 0; i < parts_.steps.size(); ++i) {
      const Step& step = parts_.steps[i];
      if (const std::optional<Location> from = step.from()) leaves[*from].push_back(now.fires[i]);
      for (const Branch& branch : step.branches()) {
        enters[branch.to].push_back(now.fires[i] && now.state.Holds(branch.condition));
      }
    }
    const FiniteValue self = now.state.Evaluate(model_.self);
    for (size_t thread = 0; thread < self.size(); ++thread) {
      Terms& at = next.at.emplace_back();
      for (Location location = 0; location < leaves.size(); ++location) {
        const Term& was_there = now.at[thread][location];
        const Term left = All({self[thread], Any(leaves[location])});
        solver_.add(implies(left, was_there));
        at.push_back(
            Any({All({self[thread], Any(enters[location])}), All({was_there, Not(left)})}));
      }
      solver_.add(AtMostOne(at));  // Implied, but it shortens the search.
    }
  }

  std::string StateText(const Interpretation& state) const {
    std::string text;
    for (const auto* symbols : {&parts_.fixed, &parts_.state}) {
      for (const Symbol& symbol : *symbols) {
        if (!symbol.name().str().starts_with('%')) text += TableText(state, symbol);
      }
    }
    return text;
  }

  std::string StepText(const Step& step, const Interpretation& state) const {
    std::string details;
    for (const auto& [label, term] : step.shown()) {
      absl::StrAppend(&details, " ", label, "=", ValueName(state, term));
    }
    for (const Symbol& set : step.shown_sets()) details += TableText(state, set);
    return absl::StrCat(step.from() ? ValueName(state, model_.self) + " " : "", step.name(),
                        details.empty() ? "" : " |", details);
  }

  const Model& model_;
  const Model::Parts& parts_;
  Interpretation first_;
  std::vector<Frame> frames_;
  z3::solver solver_ = NewSolver(Theory::kFinite);
};

}  // namespace

std::string Execution::ToString() const {
  std::string text = absl::StrCat("Initially:", initial_state, "\n");
  for (size_t i = 0; i < events.size(); ++i) {
    absl::StrAppendFormat(&text, "%3d. %s\n", i + 1, events[i].text);
  }
  return absl::StrCat(text, violated, " is violated.\n");
}

std::optional<Execution> FindViolation(const Model& model, size_t max_steps,
                                       const std::string& property) {
  std::vector<Named> wanted = model.parts().safety;
  if (!property.empty()) std::erase_if(wanted, [&](const Named& p) { return p.name != property; });
  Terms properties;
  for (const Named& p : wanted) properties.push_back(p.term);
  Unrolling unrolling(model, max_steps);
  const Term violated = !unrolling.HoldsAt(max_steps, All(properties));
  std::optional<z3::model> found = unrolling.Find(violated);
  if (!found) return std::nullopt;
  while (auto shorter = unrolling.Find(violated && unrolling.OmitsStepsOf(*found))) found = shorter;
  return unrolling.Read(*found, wanted);
}

std::vector<std::string> FindUnreached(const Model& model, size_t max_steps) {
  const Model::Parts& parts = model.parts();
  Unrolling unrolling(model, max_steps);

  std::vector<Named> goals;
  goals.reserve(parts.witnesses.size() + parts.steps.size());
  for (const Named& witness : parts.witnesses) {
    goals.push_back({witness.name, unrolling.HoldsAt(max_steps, witness.term)});
  }
  for (size_t i = 0; i < parts.steps.size(); ++i) {
    Terms times;
    while (times.size() < max_steps) times.push_back(unrolling.Fires(times.size(), i));
    goals.push_back({parts.steps[i].name(), Any(times)});
  }

  std::vector<std::string> unreached;
  while (!goals.empty()) {
    const Named goal = goals.front();
    goals.erase(goals.begin());
    if (const auto found = unrolling.Find(goal.term)) {
      std::erase_if(goals, [&](const Named& g) { return found->eval(g.term, true).is_true(); });
    } else {
      unreached.push_back(goal.name);
    }
  }
  return unreached;
}

}  // namespace tenure::proofs
