// Finds executions of a model from its initial state, with a few elements in each sort. Nothing is
// proved this way: it supplies counterexamples, and shows that a proof is not vacuous.

#ifndef TENURE_SPEC_PROOFS_ENGINE_SEARCH_H_
#define TENURE_SPEC_PROOFS_ENGINE_SEARCH_H_

#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/engine/finite.h"
#include "tenure/spec/proofs/engine/model.h"

namespace tenure::proofs {

struct Execution {
  struct Event {
    const Step* step;
    // The state before the step, and the step's choices.
    Interpretation before;
    std::string text;
  };

  std::string ToString() const;

  std::string initial_state;
  std::vector<Event> events;
  std::string violated;
};

// An execution of at most `max_steps` steps, none of them needless, that ends by violating the
// safety property of that name, or any if no name is given.
std::optional<Execution> FindViolation(const Model& model, size_t max_steps,
                                       const std::string& property = "");

// The steps and witnesses that no execution of at most `max_steps` steps reaches.
std::vector<std::string> FindUnreached(const Model& model, size_t max_steps);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_SEARCH_H_
