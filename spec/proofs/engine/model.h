// A protocol as a transition system in first-order logic. One Model is read in two ways:
// induction.h proves its invariants for sorts of any size, and search.h looks for its executions
// with a few elements in each sort.

#ifndef TENURE_SPEC_PROOFS_ENGINE_MODEL_H_
#define TENURE_SPEC_PROOFS_ENGINE_MODEL_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/engine/logic.h"

namespace tenure::proofs {

struct Named {
  std::string name;
  Term term;
};

// A point in a thread's program.
using Location = size_t;
// Between operations, which is the only place where a thread is at a safepoint.
inline constexpr Location kIdle = 0;

struct Branch {
  Term condition;
  Location to;
};

// One atomic step. Its statements take effect in the order written: each reads the state that those
// before it left.
class Step {
 public:
  // The new value of `symbol(Parameters(symbol))`, in terms of the state before the step.
  struct Update {
    Symbol symbol;
    Term value;
  };
  static Terms Parameters(const Symbol& symbol);

  Step(std::string name, std::optional<Location> from) : name_(std::move(name)), from_(from) {}

  // Any element, set or function; the step may happen with each that meets its requirements.
  Term Pick(const std::string& name, const Sort& sort);
  Symbol Pick(const std::string& name, const std::vector<Sort>& domain, const Sort& range);

  void Require(const Term& condition) { requirements_.push_back(After(condition)); }
  // `cell` is a state symbol applied to its arguments.
  void Set(const Term& cell, const Term& value);
  template <class Function>
  void SetAll(const Symbol& symbol, const Function& value) {
    Define(symbol, Call(value, Parameters(symbol)));
  }
  // Makes a relation empty.
  void Clear(const Symbol& symbol) { Define(symbol, False()); }

  // Adds a value, or a set's members, to this step's line in a trace.
  void Show(const std::string& label, const Term& term) { shown_.push_back({label, After(term)}); }
  void Show(const Symbol& set) { shown_sets_.push_back(set); }

  // What `term` means after the statements so far, in terms of the state before the step.
  Term After(const Term& term) const;

  const std::string& name() const { return name_; }
  // Empty for a step that no one thread takes.
  std::optional<Location> from() const { return from_; }
  Term guard() const { return All(requirements_); }
  const std::vector<Branch>& branches() const { return branches_; }
  const std::map<unsigned, Update>& updates() const { return updates_; }
  const std::vector<Symbol>& choices() const { return choices_; }
  const std::vector<Named>& shown() const { return shown_; }
  const std::vector<Symbol>& shown_sets() const { return shown_sets_; }

 private:
  friend class Model;

  void Define(const Symbol& symbol, const Term& value);

  std::string name_;
  std::optional<Location> from_;
  Terms requirements_;
  std::vector<Branch> branches_;
  std::map<unsigned, Update> updates_;  // By the symbol's id.
  std::vector<Symbol> choices_;
  std::vector<Named> shown_;
  std::vector<Symbol> shown_sets_;
};

class Model {
 public:
  struct SortInfo {
    Sort sort;
    size_t search_size;
  };
  struct Parts {
    std::vector<SortInfo> sorts;
    std::vector<Symbol> fixed;
    std::vector<Symbol> state;
    Terms axioms;
    Terms initially;
    // Assumed by searches alone, to spare them heaps that differ only in their names.
    Terms search_hints;
    std::deque<Step> steps;
    // By location: what may be true of `self` whenever it is there. The proof works out which are.
    std::vector<std::vector<Named>> candidates = {{}};
    // All are proved. Those in `safety` say that nothing was lost, and mention no ghost state.
    std::vector<Named> invariants;
    std::vector<Named> safety;
    // States that some execution must reach.
    std::vector<Named> witnesses;
  };

  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  const Parts& parts() const { return parts_; }
  size_t SearchSize(const Sort& sort) const;
  // Names one element in a search, for hints and for reading traces.
  static Term Element(const Sort& sort, size_t index);

 private:
  Parts parts_;

 public:
  const Sort thread;
  // The thread that takes the step.
  const Term self;
  // Whether a thread is anywhere but at kIdle.
  const Symbol busy;

 protected:
  Model(const std::string& thread_name, size_t search_threads);

  Sort NewSort(const std::string& name, size_t search_size);
  Symbol Fixed(const std::string& name, const std::vector<Sort>& domain,
               const Sort& range = Bool());
  // A name that starts with % is left out of traces.
  Symbol State(const std::string& name, const std::vector<Sort>& domain,
               const Sort& range = Bool());
  // A relation that starts empty.
  Symbol Empty(const std::string& name, const std::vector<Sort>& domain);

  void Axiom(const Term& term) { parts_.axioms.push_back(term); }
  void Initially(const Term& term) { parts_.initially.push_back(term); }
  void SearchHint(const Term& term) { parts_.search_hints.push_back(term); }
  void Invariant(const std::string& name, const Term& term);
  void Safety(const std::string& name, const Term& term);
  void Witness(const std::string& name, const Term& term);
  // A safety property of one point within a step.
  void Assert(Step& step, const std::string& name, const Term& condition);

  Location NewLocation(std::vector<Named> candidates);
  Step& NewStep(const std::string& name);
  // A step that is taken with every thread at a safepoint.
  Step& NewPause(const std::string& name);
  // A step of `self`. It must end with Go.
  Step& NewThreadStep(const std::string& name, Location from);
  // Takes any one branch whose condition holds.
  void Go(Step& step, const std::vector<Branch>& branches) const;
  void Go(Step& step, Location to) const { Go(step, {{True(), to}}); }
  // After Go: whether the step ends the operation.
  static Term Returns(const Step& step);
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_MODEL_H_
