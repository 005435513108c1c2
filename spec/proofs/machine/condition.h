// Carries a barrier's tests from bit-vectors over to a model in which words have no bits. Z3 works
// out what each test says about the few things that the model knows of words, so a filter that
// skips too much in bits skips too much in the model.

#ifndef TENURE_SPEC_PROOFS_MACHINE_CONDITION_H_
#define TENURE_SPEC_PROOFS_MACHINE_CONDITION_H_

#include <functional>

#include "tenure/spec/proofs/engine/logic.h"

namespace tenure::proofs {

struct Vocabulary {
  // The model's term for one of a program's words or flags.
  std::function<Term(const Term&)> meaning;
  std::function<Term(const Term&)> is_reference;
  std::function<Term(const Term&, const Term&)> same_region;
};

// Holds in each state of the model in which `condition` can be true, for some tag bits and some
// size of region.
Term WhenPossible(const Term& condition, const Vocabulary& vocabulary);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MACHINE_CONDITION_H_
