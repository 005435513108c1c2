// All executions of a Litmus under a memory model, as one formula.
//
// Every model gives each cell a coherence order, in which each access has a position: a write its
// own, and a read that of the write that it reads. They differ in what must respect that order:
//
//   kSequential   one total order that contains program order
//   kTso          the same, except that a load may pass its thread's earlier stores (x86)
//   kCpp          happens-before, from release, acquire and release sequences (C++20, and so ARM)
//
// kCpp allows more than the standard does, never less: seq_cst counts as acq_rel, and nothing rules
// out values from thin air.

#ifndef TENURE_SPEC_PROOFS_MEMORY_EXECUTIONS_H_
#define TENURE_SPEC_PROOFS_MEMORY_EXECUTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/memory/litmus.h"

namespace tenure::proofs {

enum class MemoryModel : uint8_t { kSequential, kTso, kCpp };

class Executions {
 public:
  Executions(const Litmus& litmus, MemoryModel model);

  // One in which `outcome` holds, as each thread's accesses.
  std::optional<std::string> Find(const Term& outcome);
  // One with a data race, which only kCpp has.
  std::optional<std::string> FindRace();

 private:
  using Position = Bits<6>;

  void AddReads();
  void AddWrites();
  void AddTotalOrder(bool loads_pass_stores);
  void AddHappensBefore();
  void AddSynchronisation(size_t earlier);
  void RequireCoherence(size_t a, size_t b, const Term& ordered);

  bool SameCell(size_t a, size_t b) const;
  bool InProgramOrder(size_t a, size_t b) const;
  Term Writes(size_t a) const { return All({accesses_[a].happens, accesses_[a].writes}); }
  Term BothHappen(size_t a, size_t b) const { return accesses_[a].happens && accesses_[b].happens; }
  std::string Describe(const z3::model& found, size_t a) const;

  const Litmus& litmus_;
  const std::vector<Access>& accesses_;
  std::vector<Position> position_;
  std::vector<Terms> reads_from_;  // By read, then write.
  std::vector<Terms> before_;      // Happens-before, under kCpp.
  z3::solver solver_ = NewSolver(Theory::kFinite);
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MEMORY_EXECUTIONS_H_
