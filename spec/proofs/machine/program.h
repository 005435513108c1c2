// What the templates in spec/barriers.h do when they run on symbolic words: for each of a mutator's
// operations, the machine operations that it performs, under which conditions and in what order.
// Every proof about a barrier reads these programs, and nothing else describes the barriers.

#ifndef TENURE_SPEC_PROOFS_MACHINE_PROGRAM_H_
#define TENURE_SPEC_PROOFS_MACHINE_PROGRAM_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/machine/bits.h"

namespace tenure::proofs {

// The unknowns that a program's terms are made of, beside the results of its own instructions.
struct Inputs {
  Word object = Word::Unknown("object");
  Word value = Word::Unknown("value");
  Word expected = Word::Unknown("expected");
  Word immediate_mask = Word::Unknown("immediate_mask");
  // A region holds 2 to this power reference words.
  Word region_shift = Word::Unknown("region_shift");
};

// The slot, or first slot, that the operation was given, or the one that a loop has come to.
enum class SlotName : uint8_t { kTarget, kSource, kTargetAtIndex, kSourceAtIndex };

struct Instruction {
  enum class Kind : uint8_t {
    kIf,
    kRepeat,
    kForEachCard,
    kIsMarking,
    kLoad,
    kStore,
    kExchange,
    kCompareExchange,
    kEnqueue,
    kIsClean,
    kMarkCard,
  };

  Kind kind;
  SlotName slot = SlotName::kTarget;  // Or the slot whose card is meant.
  std::memory_order order = std::memory_order_relaxed;
  Term operand = True();   // The condition, or the word that is written or enqueued.
  Term expected = True();  // Of kCompareExchange.
  Term result = True();    // A new unknown, if the instruction reads something.
  std::vector<Instruction> body = {};
};
using Block = std::vector<Instruction>;

enum class Operation : uint8_t {
  kLoad,
  kLoadWeak,
  kStore,
  kExchange,
  kCompareExchange,
  kCopy,
  kFill,
};

struct Program {
  bool writes() const { return operation != Operation::kLoad && operation != Operation::kLoadWeak; }
  bool has_range() const { return operation == Operation::kCopy || operation == Operation::kFill; }

  Operation operation;
  std::string name;
  Block body;
  std::optional<Term> result;
};

// In the order of Operation.
const std::vector<Program>& ShippedPrograms();
inline const Program& ShippedProgram(Operation operation) {
  return ShippedPrograms()[static_cast<size_t>(operation)];
}

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MACHINE_PROGRAM_H_
