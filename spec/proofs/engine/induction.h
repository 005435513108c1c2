// Proves a model's invariants for any number of threads and sorts of any size, in the manner of
// Owicki and Gries:
//
//   1. The invariants hold initially.
//   2. Each location keeps those of its candidate facts that every branch into it establishes.
//   3. Each step, given the invariants and the facts at its location, preserves the invariants.
//   4. No step falsifies a fact of another thread that is in the middle of an operation.
//
// Because of (2), nobody writes assertions for the lines of a barrier, so the proof follows the
// barrier when it is edited.

#ifndef TENURE_SPEC_PROOFS_ENGINE_INDUCTION_H_
#define TENURE_SPEC_PROOFS_ENGINE_INDUCTION_H_

#include <optional>
#include <string>

#include "tenure/spec/proofs/engine/model.h"

namespace tenure::proofs {

struct Obligation {
  std::string failure;
  const Step* step = nullptr;
};

// The first obligation that does not hold, or nothing if the invariants are proved.
std::optional<Obligation> FindUnprovedObligation(const Model& model);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_ENGINE_INDUCTION_H_
