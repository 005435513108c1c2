// Cards and remembered sets: a pause finds every reference into the collection set.
//
// A reference from an old region to a region that may be collected is always in one of these
// places, and each step moves it from one to the next before it leaves the first:
//
//   a mutator's barrier -> a card that is not clean -> the refiner's hands -> its buffer -> the set
//
// or else the rebuild has yet to reach it, and then its set is not complete and cannot be
// collected.

#ifndef TENURE_SPEC_PROOFS_CARDS_H_
#define TENURE_SPEC_PROOFS_CARDS_H_

#include <cstdint>
#include <functional>

#include "tenure/spec/proofs/machine/mutators.h"

namespace tenure::proofs {

class CardModel final : public MutatorModel {
 public:
  // Mistakes in the collector's steps, each of which must leave a reference into a free region.
  enum class Fault : uint8_t {
    kNone,
    kSweepBeforeHandshakeEnds,
    kAttachKeepsOldTable,
    kRefinerDropsYoungReferences,
    kPauseIgnoresUnsweptTable,
    kPauseWithinCard,
    kPauseIgnoresBuffers,
    kPauseForgetsSurvivors,
    kPauseSplitsGroup,
    kCleanupBeforeRebuildEnds,
    kPauseIgnoresCoarseEntries,
    kPauseTrustsDirtyCards,
    kPauseTrustsMergedSets,
  };

  explicit CardModel(const Scope& scope = {}, Fault fault = Fault::kNone);

 private:
  struct PauseChoices {
    Symbol collected;  // Regions.
    Symbol merged;     // Sets.
    Symbol scanned;    // Cards.
    Symbol recorded;   // The scanned slots that it remembers anew.
    Symbol copy;       // The objects that are there afterwards because they were copied or kept.
  };

  Term CanName(const Term& v) const override { return IsUsable(v); }
  Term IsUsable(const Term& v) const override { return !is_reference(v) || allocated(v); }
  Term SameRegion(const Term& a, const Term& b) const override;
  Term SameCard(const Term& s, const Term& t) const override { return card_of_(s) == card_of_(t); }
  std::vector<Named> CandidateFacts(const Program& program, const Registers& r) const override;
  Term IsClean(Step& step, const Term& s) override;
  void MarkCard(Step& step, const Term& s) override;
  void BeforeWrite(Step& step, const Term& s, const Term& v, const Term& happens) override;

  void AddAllocation();
  void AddHandshake();
  void AddSweep();
  void AddRememberedSets();
  void AddRebuild();
  void AddEvacuation();
  void AddInvariants();
  void AddWitnesses();

  void ChooseCollectionSet(Step& step, const PauseChoices& pause);
  void MergeHeapRoots(Step& step, const PauseChoices& pause);
  void MoveObjects(Step& step, const PauseChoices& pause);
  void TrackKeptRegions(Step& step, const PauseChoices& pause);
  void RecordWhatWasSeen(Step& step, const PauseChoices& pause);

  Symbol AddCandidates(Step& step, const std::function<Term(const Term&)>& eligible);
  void EmptySets(Step& step, const Symbol& which);
  Step& NewPauseBetweenCards(const std::string& name);
  void Settle(Step& step, const Term& s, const Term& when);
  void Buffer(Step& step, const Term& card, const Term& target);
  void SetCard(Step& step, const Term& table, const Term& card, const Term& dirty,
               const Term& to_young);

  Term Clean(const Term& table, const Term& card) const {
    return !dirty_(table, card) && !to_young_(table, card);
  }
  // The cards of young regions are passed over.
  Term IsUnswept(const Term& card) const {
    return !Clean(!primary_, card) && !young_(source_of_(card));
  }
  Term MyCardIsMarked(const Term& s) const { return !Clean(table_of_(self), card_of_(s)); }
  Term Crosses(const Term& s, const Term& v) const {
    return is_reference(v) && !SameRegion(owner(s), v);
  }
  Term IsOldSlot(const Term& s) const {
    return allocated(owner(s)) && !young_(region_of_(owner(s)));
  }
  Term IsEmpty(const Term& region) const;
  Term SetWants(const Term& source, const Term& target) const;
  Term InSet(const Term& set, const Term& card) const;
  Term RefinerIsBetweenCards() const;

  const Fault fault_;
  const Sort card_;
  const Sort region_;
  const Sort set_;
  const Symbol card_of_ = Fixed("card_of", {slot}, card_);
  // A humongous object's run of regions counts as one region.
  const Symbol region_of_ = Fixed("region_of", {value}, region_);
  const Symbol source_of_ = Fixed("%source_of", {card_}, region_);

  const Symbol young_ = Empty("young", {region_});
  const Symbol tracked_ = Empty("tracked", {region_});
  const Symbol set_of_ = State("%set_of", {region_}, set_);
  const Symbol complete_ = Empty("complete", {set_});
  // The array and bitmap tiers hold the same information, and are one relation here.
  const Symbol listed_ = Empty("listed", {set_, card_});
  const Symbol coarse_ = Empty("coarse", {set_, region_});
  const Symbol buffered_ = Empty("buffered", {set_, card_});

  // The two tables are named by the two truth values.
  const Symbol dirty_ = Empty("dirty", {Bool(), card_});
  const Symbol to_young_ = Empty("to_young", {Bool(), card_});
  const Term primary_ = Empty("primary", {})();
  const Symbol table_of_ = Empty("table_of", {thread});
  const Term swapping_ = Empty("swapping", {})();
  const Term sweeping_ = Empty("sweeping", {})();

  // In the hands of any number of refiners: slots to read, words read, cards to move across.
  const Symbol unread_ = Empty("unread", {slot});
  const Symbol read_ = Empty("read", {card_, value});
  const Symbol moving_ = Empty("moving", {card_});
  // And of any number of rebuilders.
  const Symbol unrebuilt_ = Empty("unrebuilt", {slot});
  const Symbol rebuild_read_ = Empty("rebuild_read", {card_, value});

  // Ghost: slots whose cards a mutator must dirty before its operation ends.
  const Symbol owes_ = Empty("%owes", {thread, slot});
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_CARDS_H_
