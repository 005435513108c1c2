// Evacuation: however workers race and whichever copies fail, each object that is still referred to
// has exactly one version, and every reference names it.
//
// The workers are modelled by hand, after EvacuationWorker. For a slot that it has taken, a worker:
//
//   reads the target's header            claimed: go to the last line
//   allocates, or cannot
//   claims by compare-and-swap           lost: give the space back, and go to the last line
//   copies the body, unless it keeps the object in place
//   pushes the slots that refer into the collection set
//   updates the slot

#ifndef TENURE_SPEC_PROOFS_EVACUATION_H_
#define TENURE_SPEC_PROOFS_EVACUATION_H_

#include <cstdint>

#include "tenure/spec/proofs/engine/model.h"

namespace tenure::proofs {

class EvacuationModel final : public Model {
 public:
  enum class Fault : uint8_t {
    kNone,
    kForwardsWithPlainStore,
    kKeepsWithPlainStore,
    kLoserUsesOwnCopy,
    kKeptObjectIsNotScanned,
    kKeptRegionIsFreed,
    kKeptBitIsLeftSet,
  };

  explicit EvacuationModel(Fault fault = Fault::kNone);

 private:
  std::vector<Named> CandidateFacts() const;
  void AddPause();
  void AddWorker();
  Term ReadClaim(Step& step);
  void AddForward(Location from, Location won, Location lost);
  void AddKeep(Location from, Location won, Location lost);
  void AddScan(Location from, Location to);
  void AddInvariants();
  void AddWitnesses();

  Term IsCollected(const Term& a) const { return collected_(region_of_(a)); }
  Term Survives(const Term& a) const { return allocated_(a) && (!IsCollected(a) || kept_(a)); }
  Term SomeoneScans(const Term& a) const;

  const Fault fault_;
  const Sort address_ = NewSort("a", 5);
  const Sort field_ = NewSort("field", 2);
  const Sort region_ = NewSort("region", 2);
  const Symbol region_of_ = Fixed("region_of", {address_}, region_);

  // Ghosts: the objects as the program knows them, and which of them an address holds.
  const Sort object_ = NewSort("object", 3);
  const Symbol refers_ = Fixed("%refers", {object_, field_, object_});
  const Symbol identity_ = State("%identity", {address_}, object_);

  // A root is a field of something outside the collection set.
  const Symbol allocated_ = State("allocated", {address_});
  const Symbol points_ = State("points", {address_, field_, address_});
  const Symbol forwarded_ = Empty("forwarded", {address_});
  const Symbol forwardee_ = Empty("forwardee", {address_, address_});
  const Symbol kept_ = Empty("kept", {address_});
  // Claimed as a copy, and still holding whatever was there before.
  const Symbol blank_ = Empty("blank", {address_});

  const Term paused_ = Empty("paused", {})();
  const Symbol collected_ = Empty("collected", {region_});
  const Symbol retained_ = Empty("retained", {region_});
  // On some worker's stack or in the pool.
  const Symbol pushed_ = Empty("pushed", {address_, field_});
  const Symbol updating_ = Empty("updating", {thread, address_, field_});
  const Symbol reserved_ = Empty("reserved", {thread, address_});
  const Symbol scanning_ = Empty("scanning", {thread, address_});

  // The registers of `self`.
  const Term holder_ = State("%holder", {thread}, address_)(self);
  const Term index_ = State("%index", {thread}, field_)(self);
  const Term target_ = State("%target", {thread}, address_)(self);
  const Term space_ = State("%space", {thread}, address_)(self);
  const Term result_ = State("%result", {thread}, address_)(self);
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_EVACUATION_H_
