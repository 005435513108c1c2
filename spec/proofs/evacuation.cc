#include "tenure/spec/proofs/evacuation.h"

namespace tenure::proofs {

EvacuationModel::EvacuationModel(Fault fault) : Model("worker", 2), fault_(fault) {
  // Searches start with a holder, two objects in another region, and two free addresses.
  for (size_t i = 0; i < SearchSize(address_); ++i) {
    const Term a = Element(address_, i);
    const bool is_object = i < SearchSize(object_);
    SearchHint(region_of_(a) == Element(region_, is_object && i > 0 ? 1 : 0));
    SearchHint(identity_(a) == Element(object_, is_object ? i : 0));
    SearchHint(is_object ? allocated_(a) : !allocated_(a));
    if (!is_object) {
      SearchHint(ForAll({field_, address_},
                        [&](const Term& f, const Term& v) { return !points_(a, f, v); }));
    }
  }
  SearchHint(ForAll({object_, field_, object_},
                    [&](const Term& a, const Term& f, const Term& b) { return refers_(a, f, b); }));
  AddPause();
  AddWorker();
  AddInvariants();
  AddWitnesses();
}

Term EvacuationModel::SomeoneScans(const Term& a) const {
  return Exists({thread}, [&](const Term& w) { return scanning_(w, a); });
}

std::vector<Named> EvacuationModel::CandidateFacts() const {
  const auto nothing = [&](const Symbol& held) {
    return ForAll({address_}, [&](const Term& a) { return !held(self, a); });
  };
  const auto exactly = [&](const Symbol& held, const Term& one) {
    return ForAll({address_}, [&](const Term& a) { return held(self, a) == (a == one); });
  };
  return {
      {"it has one slot", ForAll({address_, field_},
                                 [&](const Term& a, const Term& f) {
                                   return updating_(self, a, f) == (a == holder_ && f == index_);
                                 })},
      {"the target is what the slot means",
       allocated_(holder_) && allocated_(target_) && IsCollected(target_) &&
           refers_(identity_(holder_), index_, identity_(target_))},
      {"the result is the target's surviving version",
       allocated_(target_) && Survives(result_) && identity_(result_) == identity_(target_)},
      {"the result has its body", allocated_(result_) && !blank_(result_)},
      {"the result is a copy", !IsCollected(result_)},
      {"it has no space", nothing(reserved_)},
      {"it has one space", exactly(reserved_, space_)},
      {"it has nothing to scan", nothing(scanning_)},
      {"it has the result to scan", exactly(scanning_, result_)},
  };
}

void EvacuationModel::AddPause() {
  // That the pause finds all these slots is CrossRegionReferenceIsRemembered.
  Step& begin = NewPause("the pause begins");
  const Symbol chosen = begin.Pick("collected", {region_}, Bool());
  const Symbol found = begin.Pick("found", {address_, field_}, Bool());
  begin.Show(chosen);
  begin.Require(!paused_);
  begin.Set(paused_, True());
  begin.SetAll(collected_, [&](const Term& r) { return chosen(r); });
  begin.Require(
      ForAll({address_, field_, address_}, [&](const Term& a, const Term& f, const Term& v) {
        return implies(points_(a, f, v), found(a, f) == IsCollected(v));
      }));
  begin.SetAll(pushed_, [&](const Term& a, const Term& f) { return Survives(a) && found(a, f); });

  Step& end = NewPause("the pause ends");
  end.Require(paused_ && ForAll({address_, field_},
                                [&](const Term& a, const Term& f) { return !pushed_(a, f); }));
  end.SetAll(allocated_, [&](const Term& a) {
    return Survives(a) && (!IsCollected(a) || retained_(region_of_(a)));
  });
  for (const Symbol& set : {forwarded_, forwardee_, collected_, retained_}) end.Clear(set);
  if (fault_ != Fault::kKeptBitIsLeftSet) end.Clear(kept_);
  end.Set(paused_, False());
}

// If the target's header is claimed, which this gives, sets the result from it.
Term EvacuationModel::ReadClaim(Step& step) {
  const Term claimed = step.Pick("claimed", Bool());
  const Term copy = step.Pick("forwardee", {}, address_)();
  step.Require(claimed == (forwarded_(target_) || kept_(target_)));
  step.Require(implies(forwarded_(target_), forwardee_(target_, copy)));
  step.Set(result_, ite(forwarded_(target_), copy, target_));
  return claimed;
}

void EvacuationModel::AddWorker() {
  const std::vector<Named> facts = CandidateFacts();
  const Location update = NewLocation(facts);
  const Location scan = NewLocation(facts);
  const Location copy = NewLocation(facts);
  const Location keep = NewLocation(facts);
  const Location forward = NewLocation(facts);
  const Location allocate = NewLocation(facts);
  const Location read = NewLocation(facts);

  Step& takes = NewThreadStep("takes a slot", kIdle);
  takes.Set(holder_, takes.Pick("holder", address_));
  takes.Set(index_, takes.Pick("field", field_));
  takes.Set(target_, takes.Pick("target", address_));
  takes.Require(pushed_(holder_, index_) && points_(holder_, index_, target_));
  takes.Set(pushed_(holder_, index_), False());
  takes.Set(updating_(self, holder_, index_), True());
  Go(takes, read);

  // It may keep any object: the region is pinned, or there is no space, or a failure is injected.
  Step& reads = NewThreadStep("reads the header", read);
  const Term claimed = ReadClaim(reads);
  Go(reads, {{claimed, update}, {!claimed, allocate}, {!claimed, keep}});

  Step& allocates = NewThreadStep("allocates", allocate);
  allocates.Set(space_, allocates.Pick("space", address_));
  allocates.Require(!allocated_(space_) && !IsCollected(space_));
  allocates.Require(ForAll({thread}, [&](const Term& w) { return !reserved_(w, space_); }));
  allocates.Set(reserved_(self, space_), True());
  Go(allocates, forward);

  AddForward(forward, copy, update);
  AddKeep(keep, scan, update);

  Step& copies = NewThreadStep("copies the body", copy);
  copies.SetAll(points_, [&](const Term& a, const Term& f, const Term& v) {
    return ite(a == result_, points_(target_, f, v), points_(a, f, v));
  });
  copies.Set(blank_(result_), False());
  Go(copies, scan);

  AddScan(scan, update);

  Step& updates = NewThreadStep("updates the slot", update);
  updates.Show("to", result_);
  updates.SetAll(points_, [&](const Term& a, const Term& f, const Term& v) {
    return ite(a == holder_ && f == index_, v == result_, points_(a, f, v));
  });
  updates.Set(updating_(self, holder_, index_), False());
  Go(updates, kIdle);
}

void EvacuationModel::AddForward(Location from, Location won, Location lost) {
  Step& step = NewThreadStep("tries to forward", from);
  const Term claimed = ReadClaim(step);
  const Term wins = fault_ == Fault::kForwardsWithPlainStore ? True() : !claimed;
  step.Set(result_, fault_ == Fault::kLoserUsesOwnCopy ? space_ : ite(wins, space_, result_));
  step.Set(reserved_(self, space_), False());
  step.Set(forwarded_(target_), forwarded_(target_) || wins);
  for (const Term& cell :
       {forwardee_(target_, space_), allocated_(space_), blank_(space_), scanning_(self, space_)}) {
    step.Set(cell, cell || wins);
  }
  step.Set(identity_(space_), identity_(target_));
  Go(step, {{wins, won}, {!wins, lost}});
}

void EvacuationModel::AddKeep(Location from, Location won, Location lost) {
  Step& step = NewThreadStep("tries to keep in place", from);
  const Term claimed = ReadClaim(step);
  const Term wins = fault_ == Fault::kKeepsWithPlainStore ? True() : !claimed;
  step.Set(result_, ite(wins, target_, result_));
  step.Set(forwarded_(target_), forwarded_(target_) && !wins);
  step.Set(kept_(target_), kept_(target_) || wins);
  step.Set(scanning_(self, target_), scanning_(self, target_) || wins);
  Go(step, {{wins, won}, {!wins, lost}});
}

void EvacuationModel::AddScan(Location from, Location to) {
  Step& step = NewThreadStep("scans", from);
  const Symbol found = step.Pick("found", {field_}, Bool());
  const Term skips = fault_ == Fault::kKeptObjectIsNotScanned ? kept_(result_) : False();
  step.Show("object", result_);
  step.Require(ForAll({field_, address_}, [&](const Term& f, const Term& v) {
    return implies(points_(result_, f, v), found(f) == IsCollected(v));
  }));
  step.SetAll(pushed_, [&](const Term& a, const Term& f) {
    return pushed_(a, f) || (a == result_ && found(f) && !skips);
  });
  const Term retained = retained_(region_of_(result_));
  if (fault_ != Fault::kKeptRegionIsFreed) step.Set(retained, retained || kept_(result_));
  step.Set(scanning_(self, result_), False());
  Go(step, to);
}

void EvacuationModel::AddInvariants() {
  const auto each_reference = [&](const auto& claim) {
    return ForAll({address_, field_, address_}, [&](const Term& a, const Term& f, const Term& v) {
      return implies(allocated_(a) && !blank_(a) && points_(a, f, v), claim(a, f, v));
    });
  };
  const Term no_dangling =
      each_reference([&](const Term&, const Term&, const Term& v) { return allocated_(v); });
  const Term same_meaning = each_reference([&](const Term& a, const Term& f, const Term& v) {
    return refers_(identity_(a), f, identity_(v));
  });
  const Term one_version = ForAll({address_, address_}, [&](const Term& a, const Term& b) {
    const Term both = allocated_(a) && !forwarded_(a) && allocated_(b) && !forwarded_(b);
    return implies(both && identity_(a) == identity_(b), a == b) &&
           implies(forwarded_(a) || kept_(a), paused_);
  });
  Initially(no_dangling && same_meaning && one_version);
  Initially(ForAll({address_, field_, address_}, [&](const Term& a, const Term& f, const Term& v) {
    return ForAll({address_}, [&](const Term& u) {
      return implies(points_(a, f, v) && points_(a, f, u), u == v);
    });
  }));
  Safety("NoReferenceIntoFreeRegion", no_dangling);
  Safety("OneVersionOfEachObject", one_version);
  Invariant("ReferencesKeepTheirMeaning", same_meaning);

  Invariant("StaleReferencesAreBeingUpdated",
            each_reference([&](const Term& a, const Term& f, const Term& v) {
              return !Survives(a) || Survives(v) || pushed_(a, f) || SomeoneScans(a) ||
                     Exists({thread}, [&](const Term& w) { return updating_(w, a, f); });
            }));
  Invariant("PushedSlotsReferIntoCollectionSet",
            ForAll({address_, field_, address_}, [&](const Term& a, const Term& f, const Term& v) {
              return implies(pushed_(a, f), Survives(a) && !blank_(a) && paused_ &&
                                                implies(points_(a, f, v), IsCollected(v)));
            }));
  Invariant("EachSlotIsPushedOnce",
            ForAll({thread, address_, field_}, [&](const Term& w, const Term& a, const Term& f) {
              return implies(updating_(w, a, f),
                             busy(w) && Survives(a) && !pushed_(a, f) && !SomeoneScans(a)) &&
                     implies(scanning_(w, a), busy(w) && Survives(a) && !pushed_(a, f));
            }));
  Invariant(
      "SpaceAndScansHaveOneOwner",
      ForAll({thread, thread, address_}, [&](const Term& w, const Term& x, const Term& a) {
        return implies((reserved_(w, a) && reserved_(x, a)) || (scanning_(w, a) && scanning_(x, a)),
                       w == x) &&
               implies(reserved_(w, a), busy(w) && !allocated_(a) && !IsCollected(a));
      }));
  Invariant("ForwardeeIsTheCopy",
            ForAll({address_, address_}, [&](const Term& a, const Term& copy) {
              return implies(forwardee_(a, copy), forwarded_(a) && allocated_(copy) &&
                                                      !IsCollected(copy) &&
                                                      identity_(a) == identity_(copy));
            }));
  Invariant("ClaimsAreInCollectionSet", ForAll({address_}, [&](const Term& a) {
              return implies(forwarded_(a) || kept_(a), allocated_(a) && IsCollected(a)) &&
                     implies(IsCollected(a), paused_);
            }));
  Invariant("WinnersFinishTheirWork", ForAll({address_}, [&](const Term& a) {
              return implies(blank_(a), !IsCollected(a) && SomeoneScans(a)) &&
                     implies(kept_(a),
                             !forwarded_(a) && (retained_(region_of_(a)) || SomeoneScans(a)));
            }));
}

void EvacuationModel::AddWitnesses() {
  Witness("two workers have space for one object",
          Exists({thread, thread, address_}, [&](const Term& w, const Term& x, const Term& a) {
            const Symbol target = target_.decl();
            return w != x && target(w) == target(x) && reserved_(w, a) &&
                   reserved_(x, space_.decl()(x));
          }));
  Witness("a slot is updated to a copy that has no body yet",
          Exists({address_, field_, address_}, [&](const Term& a, const Term& f, const Term& v) {
            return allocated_(a) && !blank_(a) && points_(a, f, v) && blank_(v);
          }));
  Witness("one worker has space for an object that another has kept",
          Exists({thread, address_}, [&](const Term& w, const Term& a) {
            return reserved_(w, a) && kept_(target_.decl()(w));
          }));
}

}  // namespace tenure::proofs
