// A heap and the mutators that run the shipped barriers on it. Each instruction of each program
// becomes one step, after which any other thread may run. A subclass adds the collector, and says
// what the instructions do to the state that it owns.

#ifndef TENURE_SPEC_PROOFS_MACHINE_MUTATORS_H_
#define TENURE_SPEC_PROOFS_MACHINE_MUTATORS_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/engine/model.h"
#include "tenure/spec/proofs/machine/program.h"

namespace tenure::proofs {

// How much a search looks at. A proof holds for any numbers, but only for the operations listed.
struct Scope {
  size_t mutators = 2;
  size_t objects = 3;
  size_t slots = 3;
  std::vector<Program> programs = ShippedPrograms();

  // With just these operations.
  Scope Only(const std::vector<Operation>& operations) const;
};

class MutatorModel : public Model {
 public:
  // An address that an object may have, or null, or an immediate.
  const Sort value;
  const Sort slot;
  const Term null = Fixed("null", {}, value)();
  const Symbol is_reference = Fixed("is_reference", {value});
  const Symbol owner = Fixed("owner", {slot}, value);
  const Symbol is_weak = Fixed("is_weak", {slot});
  const Symbol contents = State("contents", {slot}, value);
  const Symbol allocated = State("allocated", {value});
  const Symbol attached = State("attached", {thread});

  // Of a step within a barrier.
  std::optional<Operation> OperationOf(const Step* step) const;

 protected:
  // The registers of `self` that a program uses, for stating facts.
  struct Registers {
    Term target;  // The slot being written: the one given, or the one that a loop has come to.
    Term value;
    Terms words;                  // What it has read.
    std::vector<Symbol> visited;  // For each loop, by thread and slot.
  };

  explicit MutatorModel(const Scope& scope);

  // Call from the constructor of the subclass.
  void AddOperations(const std::vector<Program>& programs);

  // Whether `self` may begin an operation on this value.
  virtual Term CanName(const Term& v) const = 0;
  // What is known of a value in a register. It must stay true until the next pause.
  virtual Term IsUsable(const Term& v) const = 0;
  virtual Term SameRegion(const Term& a, const Term& b) const = 0;
  virtual Term SameCard(const Term& s, const Term& t) const { return s == t; }
  virtual std::vector<Named> CandidateFacts(const Program& program, const Registers& r) const = 0;

  // By default a test may give either answer, and the rest do nothing.
  virtual Term IsMarking(Step& step) { return step.Pick("answer", {}, Bool())(); }
  virtual Term IsClean(Step& step, const Term& /*s*/) { return step.Pick("answer", {}, Bool())(); }
  virtual void MarkCard(Step& /*step*/, const Term& /*s*/) {}
  virtual void Enqueue(Step& /*step*/, const Term& /*v*/) {}
  virtual void AfterWeakLoad(Step& /*step*/, const Term& /*v*/) {}
  virtual void BeforeWrite(Step& /*step*/, const Term& /*s*/, const Term& /*v*/,
                           const Term& /*happens*/) {}
  virtual void Return(Step& /*step*/, const Term& /*v*/, const Term& /*happens*/) {}

  // Of slots in allocated objects.
  Term NoSlotDangles() const;

  // The slots of a bulk operation: any set of one object's slots.
  const Symbol in_range_ = State("%in_range", {thread, slot});

 private:
  class Compiler;

  Symbol Register(const std::string& name, const std::vector<Sort>& domain, const Sort& range);

  std::map<std::string, Symbol> registers_;
  std::map<const Step*, Operation> operations_;
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MACHINE_MUTATORS_H_
