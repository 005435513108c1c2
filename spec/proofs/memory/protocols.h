// The shipped barriers, with the memory orders that they pass, against the collector's threads,
// which are written out by hand after World, Refiner and MarkWorker. A bulk operation has one slot.

#ifndef TENURE_SPEC_PROOFS_MEMORY_PROTOCOLS_H_
#define TENURE_SPEC_PROOFS_MEMORY_PROTOCOLS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenure/spec/proofs/machine/program.h"
#include "tenure/spec/proofs/memory/executions.h"

namespace tenure::proofs {

struct Protocol {
  // An execution in which `wrong` holds, or else one with a data race. Throws if no execution
  // reaches one of the witnesses.
  std::optional<std::string> FindViolation(MemoryModel model) const;

  std::string property;
  Litmus litmus = {};
  Term wrong = False();
  Terms witnesses = {};
};

enum class Handshake : uint8_t {
  kMutex,  // As shipped.
  kRelaxed,
  kNone,
};

// A mutator writes a young reference, polls, and may write another on the same card, while the
// refiner swaps the tables and sweeps. In the end the card must be marked on one of the tables.
Protocol TableSwap(const Program& write, Handshake handshake = Handshake::kMutex);

enum class Collectors : uint8_t {
  kAsShipped,
  kRefinerLoadsRelaxed,
  kMarkerIgnoresTams,
};

// A mutator allocates an object and publishes it with `write`. A second gets it with `read`, while
// the refiner and the marker scan the slot. None may see anything from before the allocation.
Protocol Publication(const Program& write, const Program& read,
                     Collectors collectors = Collectors::kAsShipped);

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MEMORY_PROTOCOLS_H_
