// Relocation beside the mutators: however threads race and whichever copies fail, each object has
// one version, no mutator holds another, and each slot means what was last stored in it.
//
// The threads' steps come from running spec/colours.h on a machine that turns each access into a
// step. The marker is a thread that loads, and a worker is one that calls Relocate. The pauses are
// modelled by hand. A slot here lies in an object that has already moved, as a mutator's must.

#ifndef TENURE_SPEC_PROOFS_RELOCATION_H_
#define TENURE_SPEC_PROOFS_RELOCATION_H_

#include <cstdint>
#include <vector>

#include "tenure/spec/proofs/engine/model.h"

namespace tenure::proofs {

class RelocationModel final : public Model {
 public:
  enum class Fault : uint8_t {
    kNone,
    kRootsAreNotRelocated,
    kTablesGoBeforeAllIsHealed,
    kClaimIsNotAtomic
  };

  explicit RelocationModel(Fault fault = Fault::kNone);

 private:
  class Machine;

  std::vector<Named> CandidateFacts() const;
  void AddOperations();
  void AddCollector();
  void AddInvariants();

  Term IsPending(const Term& a) const { return in_set_(a) && !forwarded_(a); }
  Term IsUsable(const Term& a) const { return current_(a) && !IsPending(a); }
  Term IsVacant(const Term& a) const {
    return !current_(a) && ForAll({thread}, [&](const Term& t) { return !reserved_(t, a); });
  }

  const Fault fault_;
  const Sort address_ = NewSort("a", 4);
  const Sort slot_ = NewSort("s", 1);

  // Ghosts: the objects as the program knows them, which of them an address holds and held at
  // Relocate Start, and which the program last stored in a slot.
  const Sort object_ = NewSort("object", 3);
  const Symbol identity_ = State("%identity", {address_}, object_);
  const Symbol former_ = State("%former", {address_}, object_);
  const Symbol meaning_ = State("%meaning", {slot_}, object_);

  // Null and immediates are like addresses that no relocation set has.
  const Symbol contents_ = State("contents", {slot_}, address_);
  const Symbol stale_ = State("stale", {slot_});
  const Symbol current_ = State("current", {address_});
  const Symbol held_ = State("held", {thread, address_});

  const Symbol in_set_ = State("in_set", {address_});
  const Symbol claimed_ = Empty("claimed", {address_});
  const Symbol forwarded_ = Empty("forwarded", {address_});
  const Symbol forwardee_ = Empty("forwardee", {address_, address_});
  const Symbol owns_ = Empty("owns", {thread, address_});
  const Symbol reserved_ = Empty("reserved", {thread, address_});

  // The registers of `self`.
  const Term target_ = State("%target", {thread}, slot_)(self);
  const Term value_ = State("%value", {thread}, address_)(self);
  const Term expected_ = State("%expected", {thread}, address_)(self);
  const Term loaded_ = State("%loaded", {thread}, address_)(self);
  const Term loaded_stale_ = State("%loaded_stale", {thread})(self);
  const Term won_ = State("%won", {thread})(self);
  const Term copy_ = State("%copy", {thread}, address_)(self);
  const Term moved_ = State("%moved", {thread}, address_)(self);
  const Term found_ = State("%found", {thread}, address_)(self);
  const Term found_stale_ = State("%found_stale", {thread})(self);
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_RELOCATION_H_
