#include "tenure/spec/proofs/cards.h"

namespace tenure::proofs {

CardModel::CardModel(const Scope& scope, Fault fault)
    : MutatorModel(scope),
      fault_(fault),
      card_(NewSort("card", scope.slots)),
      region_(NewSort("region", scope.objects)),
      set_(NewSort("set", 2)) {
  Axiom(ForAll({slot},
               [&](const Term& s) { return source_of_(card_of_(s)) == region_of_(owner(s)); }));
  for (size_t i = 0; i < scope.slots; ++i) {
    SearchHint(card_of_(Element(slot, i)) == Element(card_, i));
  }
  for (size_t i = 0; i < scope.objects; ++i) {
    SearchHint(region_of_(Element(value, i + 1)) == Element(region_, i));
  }
  AddOperations(scope.programs);
  AddAllocation();
  AddHandshake();
  AddSweep();
  AddRememberedSets();
  AddRebuild();
  AddEvacuation();
  AddInvariants();
  AddWitnesses();
}

Term CardModel::SameRegion(const Term& a, const Term& b) const {
  return region_of_(a) == region_of_(b);
}

Term CardModel::IsEmpty(const Term& region) const {
  return ForAll({value}, [&](const Term& v) { return !(allocated(v) && region_of_(v) == region); });
}

// References within a group of regions that share a set are not recorded.
Term CardModel::SetWants(const Term& source, const Term& target) const {
  return tracked_(target) && !(tracked_(source) && set_of_(source) == set_of_(target));
}

Term CardModel::InSet(const Term& set, const Term& card) const {
  return listed_(set, card) || coarse_(set, source_of_(card)) || buffered_(set, card);
}

Term CardModel::RefinerIsBetweenCards() const {
  return ForAll({slot}, [&](const Term& s) { return !unread_(s); }) &&
         ForAll({card_, value},
                [&](const Term& c, const Term& v) { return !read_(c, v) && !moving_(c); });
}

std::vector<Named> CardModel::CandidateFacts(const Program& program, const Registers& r) const {
  const auto owes_only = [&](const auto& allowed) {
    return ForAll({slot}, [&](const Term& s) { return implies(owes_(self, s), allowed(s)); });
  };
  const auto in_my_range = [&](const Term& s) { return in_range_(self, s); };
  std::vector<Named> facts = {{"nothing is owed", owes_only([](const Term&) { return False(); })}};
  if (!program.writes()) return facts;
  if (!program.has_range()) {
    facts.push_back(
        {"only the target is owed, if the value needs it",
         owes_only([&](const Term& s) { return s == r.target && Crosses(s, r.value); })});
    facts.push_back({"the card is marked if the value needs it",
                     implies(Crosses(r.target, r.value), MyCardIsMarked(r.target))});
    return facts;
  }
  facts.push_back({"only the range is owed", owes_only(in_my_range)});
  facts.push_back({"nothing is owed unless the value is a reference",
                   owes_only([&](const Term&) { return is_reference(r.value); })});
  const Symbol& visited = r.visited.back();
  facts.push_back({"the last loop has not begun",
                   ForAll({slot}, [&](const Term& s) { return !visited(self, s); })});
  facts.push_back({"no card before this one is owed", owes_only([&](const Term& s) {
                     return !visited(self, s) || SameCard(s, r.target);
                   })});
  facts.push_back(
      {"no card so far is owed", owes_only([&](const Term& s) { return !visited(self, s); })});
  return facts;
}

void CardModel::SetCard(Step& step, const Term& table, const Term& card, const Term& dirty,
                        const Term& to_young) {
  step.Set(dirty_(table, card), dirty);
  step.Set(to_young_(table, card), to_young);
}

void CardModel::Settle(Step& step, const Term& s, const Term& when) {
  step.SetAll(owes_, [&](const Term& t, const Term& owed) {
    return owes_(t, owed) && !(when && t == self && SameCard(owed, s));
  });
}

Term CardModel::IsClean(Step& step, const Term& s) {
  Settle(step, s, MyCardIsMarked(s));
  return !MyCardIsMarked(s);
}

void CardModel::MarkCard(Step& step, const Term& s) {
  step.Show("table", table_of_(self));
  SetCard(step, table_of_(self), card_of_(s), True(), False());
  Settle(step, s, True());
}

void CardModel::BeforeWrite(Step& step, const Term& s, const Term& v, const Term& happens) {
  step.Set(owes_(self, s), owes_(self, s) || (happens && Crosses(s, v) && !MyCardIsMarked(s)));
}

void CardModel::AddAllocation() {
  const auto allocate = [&](const std::string& name) -> std::pair<Step&, Term> {
    Step& step = NewStep(name);
    const Term object = step.Pick("object", value);
    const Term region = region_of_(object);
    step.Require(is_reference(object) && !allocated(object));
    step.Require(young_(region) || (IsEmpty(region) && !tracked_(region)));
    step.Set(allocated(object), True());
    step.SetAll(contents,
                [&](const Term& s) { return ite(owner(s) == object, null, contents(s)); });
    return {step, region};
  };
  const auto [small, eden] = allocate("an object is allocated in eden");
  small.Set(young_(eden), True());

  Step& quieten = NewStep("a card of a young region is dirtied");
  const Term card = quieten.Pick("card", card_);
  quieten.Require(young_(source_of_(card)));
  SetCard(quieten, quieten.Pick("table", Bool()), card, True(), False());

  // Its set is its own, and complete from birth.
  const auto [humongous, region] = allocate("a humongous object is allocated");
  const Term set = humongous.Pick("set", set_);
  humongous.Require(!young_(region) && ForAll({region_}, [&](const Term& r) {
    return !(tracked_(r) && set_of_(r) == set);
  }));
  humongous.Set(tracked_(region), True());
  humongous.Set(set_of_(region), set);
  humongous.Set(complete_(set), True());
}

void CardModel::AddHandshake() {
  Step& attach = NewThreadStep("attaches", kIdle);
  attach.Require(!attached(self));
  attach.Set(attached(self), True());
  if (fault_ != Fault::kAttachKeepsOldTable) attach.Set(table_of_(self), primary_);
  Go(attach, kIdle);

  Step& detach = NewThreadStep("detaches", kIdle);
  detach.Require(attached(self));
  detach.Set(attached(self), False());
  Go(detach, kIdle);

  Step& swap = NewStep("the refiner swaps the tables");
  swap.Require(!swapping_ && !sweeping_);
  swap.Set(primary_, !primary_);
  swap.Set(swapping_, True());

  // At a poll, or on its behalf while it is outside the heap.
  Step& poll = NewThreadStep("switches tables", kIdle);
  poll.Require(attached(self) && swapping_);
  poll.Set(table_of_(self), primary_);
  Go(poll, kIdle);

  Step& begin = NewStep("the sweep begins");
  begin.Require(swapping_);
  if (fault_ != Fault::kSweepBeforeHandshakeEnds) {
    begin.Require(ForAll(
        {thread}, [&](const Term& t) { return implies(attached(t), table_of_(t) == primary_); }));
  }
  begin.Set(swapping_, False());
  begin.Set(sweeping_, True());
}

void CardModel::Buffer(Step& step, const Term& card, const Term& target) {
  const Term entry = buffered_(set_of_(target), card);
  step.Set(entry, entry || SetWants(source_of_(card), target));
}

void CardModel::AddSweep() {
  Step& clean = NewStep("the refiner cleans");
  const Term card = clean.Pick("card", card_);
  clean.Require(sweeping_ && IsUnswept(card));
  clean.Set(moving_(card), moving_(card) || to_young_(!primary_, card));
  clean.SetAll(unread_, [&](const Term& s) {
    return unread_(s) || (card_of_(s) == card && dirty_(!primary_, card) && IsOldSlot(s));
  });
  SetCard(clean, !primary_, card, False(), False());

  Step& move = NewStep("the refiner moves a to-young card across");
  move.Require(moving_(move.Pick("card", card_)));
  move.Set(moving_(card), False());
  SetCard(move, primary_, card, False(), True());

  Step& read = NewStep("the refiner reads");
  const Term s = read.Pick("slot", slot);
  read.Show("found", contents(s));
  read.Require(unread_(s));
  read.Set(unread_(s), False());
  read.Set(read_(card_of_(s), contents(s)), is_reference(contents(s)));

  Step& record = NewStep("the refiner records");
  const Term v = record.Pick("target", value);
  const Term young =
      fault_ == Fault::kRefinerDropsYoungReferences ? False() : young_(region_of_(v));
  record.Require(read_(record.Pick("card", card_), v));
  record.Set(read_(card, v), False());
  SetCard(record, primary_, card, dirty_(primary_, card) && !young,
          to_young_(primary_, card) || young);
  Buffer(record, card, region_of_(v));

  Step& end = NewStep("the sweep ends");
  end.Require(sweeping_ && RefinerIsBetweenCards());
  end.Require(ForAll({card_}, [&](const Term& c) { return !IsUnswept(c); }));
  end.Set(sweeping_, False());
}

void CardModel::AddRememberedSets() {
  Step& flush = NewStep("a buffered card joins its set");
  const Term set = flush.Pick("set", set_);
  const Term card = flush.Pick("card", card_);
  flush.Require(buffered_(set, card));
  flush.Set(buffered_(set, card), False());
  flush.Set(listed_(set, card), listed_(set, card) || !coarse_(set, source_of_(card)));

  Step& coarsen = NewStep("a set is coarsened");
  const Term source = coarsen.Pick("source", region_);
  coarsen.Set(coarse_(coarsen.Pick("set", set_), source), True());
  coarsen.SetAll(listed_, [&](const Term& in, const Term& c) {
    return listed_(in, c) && !(in == set && source_of_(c) == source);
  });

  Step& drop = NewPauseBetweenCards("a group stops being a candidate");
  drop.Pick("set", set_);
  drop.SetAll(tracked_, [&](const Term& r) { return tracked_(r) && set_of_(r) != set; });
}

Step& CardModel::NewPauseBetweenCards(const std::string& name) {
  Step& step = NewPause(name);
  if (fault_ != Fault::kPauseWithinCard) step.Require(RefinerIsBetweenCards());
  step.Require(
      ForAll({card_, value}, [&](const Term& c, const Term& v) { return !rebuild_read_(c, v); }));
  return step;
}

void CardModel::EmptySets(Step& step, const Symbol& which) {
  for (const Symbol& part : {listed_, coarse_, buffered_}) {
    step.SetAll(part, [&](const Term& set, const Term& x) { return part(set, x) && !which(set); });
  }
}

// Gives any of the eligible old regions new, empty sets, in any groups. Returns those sets.
Symbol CardModel::AddCandidates(Step& step, const std::function<Term(const Term&)>& eligible) {
  const Symbol candidate = step.Pick("candidates", {region_}, Bool());
  const Symbol group = step.Pick("group", {region_}, set_);
  const Symbol created = step.Pick("created", {set_}, Bool());
  step.Show(candidate);
  step.Require(ForAll({region_}, [&](const Term& r) {
    return implies(candidate(r), eligible(r) && !young_(r) && !tracked_(r) && created(group(r))) &&
           implies(tracked_(r), !created(set_of_(r)));
  }));
  step.SetAll(tracked_, [&](const Term& r) { return tracked_(r) || candidate(r); });
  step.SetAll(set_of_, [&](const Term& r) { return ite(candidate(r), group(r), set_of_(r)); });
  EmptySets(step, created);
  return created;
}

void CardModel::AddRebuild() {
  // That nothing live refers to what is dead is RemarkMarksAllLive.
  Step& remark = NewPauseBetweenCards("Remark");
  const Symbol dead = remark.Pick("dead", {value}, Bool());
  remark.Show(dead);
  remark.SetAll(allocated, [&](const Term& v) { return allocated(v) && !dead(v); });
  remark.Require(NoSlotDangles());
  const Symbol created = AddCandidates(remark, [](const Term&) { return True(); });
  remark.SetAll(complete_, [&](const Term& set) { return complete_(set) && !created(set); });
  remark.SetAll(unrebuilt_, [&](const Term& s) { return IsOldSlot(s); });

  Step& read = NewStep("the rebuild reads");
  const Term s = read.Pick("slot", slot);
  read.Show("found", contents(s));
  read.Require(unrebuilt_(s));
  read.Set(unrebuilt_(s), False());
  read.Set(rebuild_read_(card_of_(s), contents(s)), is_reference(contents(s)));

  Step& record = NewStep("the rebuild records");
  const Term card = record.Pick("card", card_);
  const Term v = record.Pick("target", value);
  record.Require(rebuild_read_(card, v));
  record.Set(rebuild_read_(card, v), False());
  Buffer(record, card, region_of_(v));

  Step& cleanup = NewPauseBetweenCards("Cleanup");
  if (fault_ != Fault::kCleanupBeforeRebuildEnds) {
    cleanup.Require(ForAll({slot}, [&](const Term& t) { return !unrebuilt_(t); }));
  }
  cleanup.SetAll(complete_, [](const Term&) { return True(); });
}

// A young or mixed pause, as far as this protocol is concerned. It sees only the slots on the cards
// that it merges, and those of the objects that it copies or keeps. A humongous object that it
// reclaims is a collected region without copies.
void CardModel::AddEvacuation() {
  Step& step = NewPauseBetweenCards("evacuation pause");
  const PauseChoices pause = {
      .collected = step.Pick("collected", {region_}, Bool()),
      .merged = step.Pick("merged", {set_}, Bool()),
      .scanned = step.Pick("scanned", {card_}, Bool()),
      .recorded = step.Pick("recorded", {slot}, Bool()),
      .copy = step.Pick("copies", {value}, Bool()),
  };
  for (const Symbol& set : {pause.collected, pause.scanned, pause.copy}) step.Show(set);
  ChooseCollectionSet(step, pause);
  MergeHeapRoots(step, pause);
  MoveObjects(step, pause);
  TrackKeptRegions(step, pause);
  RecordWhatWasSeen(step, pause);
}

// All young regions, and whole groups whose sets are complete. A humongous object's set may be
// merged although the object then stays.
void CardModel::ChooseCollectionSet(Step& step, const PauseChoices& pause) {
  step.Require(ForAll({region_}, [&](const Term& r) {
    const Term set = set_of_(r);
    return ite(young_(r), pause.collected(r),
               implies(pause.collected(r), tracked_(r) && complete_(set) && pause.merged(set)));
  }));
  step.Require(
      ForAll({set_}, [&](const Term& set) { return implies(pause.merged(set), complete_(set)); }));
  if (fault_ == Fault::kPauseSplitsGroup) return;
  step.Require(ForAll({region_, region_}, [&](const Term& r, const Term& q) {
    const Term together = tracked_(r) && tracked_(q) && set_of_(q) == set_of_(r);
    return implies(pause.collected(r) && together, pause.collected(q));
  }));
}

void CardModel::MergeHeapRoots(Step& step, const PauseChoices& pause) {
  const auto unless = [&](Fault fault, const Term& term) {
    return fault_ == fault ? False() : term;
  };
  step.Require(ForAll({card_, set_}, [&](const Term& c, const Term& set) {
    const Term in_set = listed_(set, c) ||
                        unless(Fault::kPauseIgnoresCoarseEntries, coarse_(set, source_of_(c))) ||
                        unless(Fault::kPauseIgnoresBuffers, buffered_(set, c));
    const Term unswept =
        unless(Fault::kPauseIgnoresUnsweptTable, (swapping_ || sweeping_) && IsUnswept(c));
    return implies(!Clean(primary_, c) || unswept || (pause.merged(set) && in_set),
                   pause.scanned(c));
  }));
  // On a clean card, only the references into what is collected or has its set merged.
  step.Require(ForAll({slot}, [&](const Term& s) {
    const Term card = card_of_(s);
    const Term target = region_of_(contents(s));
    const Term unclean = !Clean(primary_, card) || ((swapping_ || sweeping_) && IsUnswept(card));
    const Term merged = tracked_(target) && pause.merged(set_of_(target));
    const Term wanted = unless(Fault::kPauseTrustsDirtyCards, unclean) || pause.collected(target) ||
                        unless(Fault::kPauseTrustsMergedSets, merged);
    return implies(pause.scanned(card) && wanted, pause.recorded(s));
  }));
  EmptySets(step, pause.merged);
  step.Set(swapping_, False());
  step.Set(sweeping_, False());
}

// Which object is a copy of which is left to the proof of evacuation. Here a copy is at any address
// that was unused or is kept in place, and a slot that the pause updates gets any value that is
// valid.
void CardModel::MoveObjects(Step& step, const PauseChoices& pause) {
  const Symbol survivor = step.Pick("survivor_regions", {region_}, Bool());
  const Symbol updated = step.Pick("updated", {slot}, value);
  step.Show(survivor);
  const auto stays = [&](const Term& v) { return allocated(v) && !pause.collected(region_of_(v)); };
  const Term something_moves =
      Exists({value}, [&](const Term& v) { return allocated(v) && !stays(v) && !pause.copy(v); });
  step.Require(ForAll({value}, [&](const Term& v) {
    return implies(pause.copy(v),
                   is_reference(v) && !stays(v) && (allocated(v) || something_moves)) &&
           implies(survivor(region_of_(v)), !stays(v));
  }));
  step.Require(ForAll({slot}, [&](const Term& s) {
    return !is_reference(updated(s)) || stays(updated(s)) || pause.copy(updated(s));
  }));
  step.SetAll(contents, [&](const Term& s) {
    const Term found = pause.scanned(card_of_(s)) && pause.collected(region_of_(contents(s)));
    return ite(pause.copy(owner(s)) || found, updated(s), contents(s));
  });
  step.SetAll(unrebuilt_, [&](const Term& s) { return unrebuilt_(s) && stays(owner(s)); });
  step.SetAll(allocated, [&](const Term& v) { return stays(v) || pause.copy(v); });
  step.SetAll(tracked_, [&](const Term& r) { return tracked_(r) && !pause.collected(r); });
  step.SetAll(young_, [&](const Term& r) { return survivor(r); });
}

// Regions that failed to evacuate may become candidates at once, with no rebuild.
void CardModel::TrackKeptRegions(Step& step, const PauseChoices& pause) {
  const Symbol created = AddCandidates(step, [&](const Term& r) { return pause.collected(r); });
  step.SetAll(complete_, [&](const Term& set) { return complete_(set) || created(set); });
  step.Require(ForAll({region_}, [&](const Term& r) { return !(young_(r) && tracked_(r)); }));
}

// Leaves everyone on one table. Each slot that the pause records and that must be remembered is on
// that table or in a set.
void CardModel::RecordWhatWasSeen(Step& step, const PauseChoices& pause) {
  const Symbol dirty = step.Pick("left_dirty", {card_}, Bool());
  const Symbol to_young = step.Pick("left_to_young", {card_}, Bool());
  const Symbol added = step.Pick("added", {set_, card_}, Bool());
  step.Show(dirty);
  step.Show(to_young);
  step.Set(primary_, step.Pick("table", Bool()));
  step.SetAll(table_of_, [&](const Term& t) { return ite(attached(t), primary_, table_of_(t)); });
  step.SetAll(dirty_, [&](const Term& t, const Term& c) { return t == primary_ && dirty(c); });
  step.SetAll(to_young_,
              [&](const Term& t, const Term& c) { return t == primary_ && to_young(c); });
  step.SetAll(buffered_,
              [&](const Term& set, const Term& c) { return buffered_(set, c) || added(set, c); });
  step.Require(ForAll({slot}, [&](const Term& s) {
    const Term card = card_of_(s);
    const Term target = region_of_(contents(s));
    const Term seen = pause.copy(owner(s)) || pause.recorded(s);
    const Term young = fault_ == Fault::kPauseForgetsSurvivors ? False() : young_(target);
    const Term unlisted = SetWants(source_of_(card), target) && !InSet(set_of_(target), card);
    return implies(seen && IsOldSlot(s) && Crosses(s, contents(s)) && (young || unlisted),
                   !Clean(primary_, card));
  }));
}

void CardModel::AddInvariants() {
  Safety("NoReferenceIntoFreeRegion", NoSlotDangles());

  Invariant("CrossRegionReferenceIsRemembered", ForAll({slot}, [&](const Term& s) {
              const Term v = contents(s);
              const Term card = card_of_(s);
              const Term target = region_of_(v);
              const Term set = set_of_(target);
              const Term on_card = !Clean(primary_, card) || !Clean(!primary_, card) ||
                                   Exists({thread}, [&](const Term& t) { return owes_(t, s); });
              const Term with_refiner = unread_(s) || read_(card, v) || moving_(card);
              const Term with_rebuild =
                  !complete_(set) && (unrebuilt_(s) || rebuild_read_(card, v));
              const Term needs_card = young_(target) || (SetWants(source_of_(card), target) &&
                                                         !InSet(set, card) && !with_rebuild);
              return implies(IsOldSlot(s) && Crosses(s, v) && needs_card, on_card || with_refiner);
            }));
  Invariant("OperationsDirtyWhatTheyOwe", ForAll({thread, slot}, [&](const Term& t, const Term& s) {
              return implies(owes_(t, s), busy(t));
            }));
  Invariant("IdleCardTableIsClean", ForAll({card_}, [&](const Term& c) {
              return swapping_ || sweeping_ || !IsUnswept(c);
            }));
  Invariant("SweptTableHasNoMutator",
            !(swapping_ && sweeping_) && ForAll({thread}, [&](const Term& t) {
              return implies(attached(t), swapping_ || table_of_(t) == primary_);
            }));
  Invariant("YoungRegionsHaveNoSet",
            ForAll({region_}, [&](const Term& r) { return !(young_(r) && tracked_(r)); }));
  Invariant("ScansStayInObjects", ForAll({slot}, [&](const Term& s) {
              return implies(unread_(s) || unrebuilt_(s), allocated(owner(s)));
            }));
}

void CardModel::AddWitnesses() {
  const auto some_reference = [&](const auto& where) {
    return Exists({slot}, [&](const Term& s) {
      const Term card = card_of_(s);
      return IsOldSlot(s) && Crosses(s, contents(s)) && Clean(primary_, card) &&
             where(s, card, region_of_(contents(s)));
    });
  };
  Witness("only the table being swept remembers a young object",
          some_reference([&](const Term&, const Term& card, const Term& target) {
            return young_(target) && sweeping_ && !Clean(!primary_, card);
          }));
  Witness("only a coarse entry remembers a candidate",
          some_reference([&](const Term&, const Term& card, const Term& target) {
            const Term set = set_of_(target);
            return SetWants(source_of_(card), target) && complete_(set) && Clean(!primary_, card) &&
                   coarse_(set, source_of_(card)) && !listed_(set, card) && !buffered_(set, card);
          }));
  Witness("a mutator owes a card of the table that is no longer primary",
          Exists({thread, slot}, [&](const Term& t, const Term& s) {
            return owes_(t, s) && table_of_(t) != primary_;
          }));
}

}  // namespace tenure::proofs
