#include "tenure/spec/proofs/marking.h"

namespace tenure::proofs {

MarkingModel::MarkingModel(const Scope& scope, Fault fault) : MutatorModel(scope), fault_(fault) {
  AddOperations(scope.programs);
  AddAllocation();
  AddAttachment();
  AddConcurrentStart();
  AddMarker();
  AddYoungPause();
  AddEagerReclaim();
  AddRemark();
  EndCycle(NewPause("a full collection aborts the cycle"));
  AddInvariants();
  AddWitnesses();
}

Term MarkingModel::CanName(const Term& v) const { return !is_reference(v) || root(v); }

Term MarkingModel::IsUsable(const Term& v) const {
  return !is_reference(v) || (allocated(v) && InSnapshot(v));
}

std::vector<Named> MarkingModel::CandidateFacts(const Program& program, const Registers& r) const {
  const auto owes_only = [&](const auto& allowed) {
    return ForAll({value}, [&](const Term& v) { return implies(owes_(self, v), allowed(v)); });
  };
  const auto shaded_in_range = [&](const auto& where) {
    return ForAll({slot}, [&](const Term& s) {
      return implies(in_range_(self, s) && where(s), OriginalIsShaded(s));
    });
  };
  std::vector<Named> facts = {
      {"marking is on", marking_},
      {"nothing is owed", owes_only([](const Term&) { return False(); })},
      {"the target's original is shaded", OriginalIsShaded(r.target)},
  };
  for (const Term& word : r.words) {
    facts.push_back(
        {"only this word is owed", owes_only([&](const Term& v) { return v == word; })});
    facts.push_back({"the target's original is shaded, or is this word",
                     OriginalIsShaded(r.target) || word == original_(r.target)});
  }
  if (!program.has_range()) return facts;
  facts.push_back({"the range is shaded", shaded_in_range([](const Term&) { return True(); })});
  for (const Symbol& visited : r.visited) {
    facts.push_back({"the slots before this one are shaded", shaded_in_range([&](const Term& s) {
                       return visited(self, s) && s != r.target;
                     })});
    facts.push_back({"the slots so far are shaded",
                     shaded_in_range([&](const Term& s) { return visited(self, s); })});
  }
  return facts;
}

void MarkingModel::Enqueue(Step& step, const Term& v) {
  step.Set(buffered_(self, v), True());
  step.Set(shaded_(v), True());
  step.Set(owes_(self, v), False());
}

void MarkingModel::Owe(Step& step, const Term& v, const Term& when) {
  const Term owed = when && below_tams_(v) && !shaded_(v);
  step.Set(owes_(self, v), owes_(self, v) || owed);
  step.Set(shaded_(v), shaded_(v) || owed);
}

// Adds what is shaded, and closes the set under `original`. The set picked stands for the least.
void MarkingModel::GrowSnapshot(Step& step, const Term& when) {
  const Symbol grown = step.Pick("snapshot", {value}, Bool());
  step.Require(ForAll(
      {value}, [&](const Term& v) { return implies(snapshot_(v) || shaded_(v), grown(v)); }));
  step.Require(
      ForAll({slot}, [&](const Term& s) { return implies(grown(owner(s)), grown(original_(s))); }));
  step.SetAll(snapshot_, [&](const Term& v) { return ite(when, grown(v), snapshot_(v)); });
}

void MarkingModel::AfterWeakLoad(Step& step, const Term& v) {
  Owe(step, v, True());
  GrowSnapshot(step, marking_);
}

// Only the original is owed. A store that races with another may overwrite a value that neither
// logs, and that is harmless.
void MarkingModel::BeforeWrite(Step& step, const Term& s, const Term& /*v*/, const Term& happens) {
  Owe(step, original_(s), happens);
}

void MarkingModel::Return(Step& step, const Term& v, const Term& happens) {
  step.Set(root(v), root(v) || (happens && is_reference(v)));
}

void MarkingModel::AddAllocation() {
  Step& allocate = NewThreadStep("allocates", kIdle);
  const Term object = allocate.Pick("object", value);
  const Term referent = allocate.Pick("referent", value);
  allocate.Require(attached(self) && is_reference(object) && !allocated(object));
  allocate.Require(CanName(referent));
  allocate.Set(allocated(object), True());
  allocate.Set(root(object), True());
  allocate.Set(young_(object), !allocate.Pick("humongous", Bool()));
  allocate.SetAll(contents, [&](const Term& s) {
    return ite(owner(s) == object, ite(is_weak(s), referent, null), contents(s));
  });
  Go(allocate, kIdle);

  Step& drop = NewStep("a root is dropped");
  drop.Set(root(drop.Pick("object", value)), False());
}

void MarkingModel::HandOverBuffer(Step& step) {
  step.SetAll(found_, [&](const Term& v) { return found_(v) || buffered_(self, v); });
  step.SetAll(buffered_,
              [&](const Term& t, const Term& v) { return t != self && buffered_(t, v); });
}

void MarkingModel::AddAttachment() {
  Step& attach = NewThreadStep("attaches", kIdle);
  attach.Require(!attached(self));
  attach.Set(attached(self), True());
  attach.Set(sees_marking_(self), fault_ == Fault::kAttachIgnoresMarking ? False() : marking_);
  Go(attach, kIdle);

  Step& detach = NewThreadStep("detaches", kIdle);
  detach.Require(attached(self));
  if (fault_ != Fault::kDetachDropsBuffer) HandOverBuffer(detach);
  detach.Set(attached(self), False());
  Go(detach, kIdle);

  // At any time, which covers a buffer that fills in the middle of a barrier, and Remark's flush.
  Step& flush = NewStep("a SATB buffer is handed over");
  flush.Show("of", self);
  flush.Require(attached(self));
  HandOverBuffer(flush);

  Step& filter = NewStep("a SATB entry is filtered out");
  const Term entry = filter.Pick("object", value);
  filter.Require(buffered_(self, entry) && Survives(entry));
  filter.Set(buffered_(self, entry), False());
}

void MarkingModel::SetMarking(Step& step, const Term& on) {
  step.Set(marking_, on);
  step.SetAll(sees_marking_, [&](const Term& t) { return ite(attached(t), on, sees_marking_(t)); });
}

// The young pause that comes first is a step of its own. The root regions hold the survivors, and
// here any other objects as well.
void MarkingModel::AddConcurrentStart() {
  Step& step = NewPause("Concurrent Start");
  const Symbol in_root_region = step.Pick("in_root_region", {value}, Bool());
  step.Show(in_root_region);
  step.Require(!marking_ && ForAll({value}, [&](const Term& v) {
    return implies(young_(v), in_root_region(v)) && implies(in_root_region(v), allocated(v));
  }));
  SetMarking(step, True());
  step.SetAll(below_tams_, [&](const Term& v) { return allocated(v) && !in_root_region(v); });
  step.SetAll(marked_, [&](const Term& v) { return root(v) && below_tams_(v); });
  step.SetAll(on_stack_, [&](const Term& v) { return marked_(v); });
  step.SetAll(unscanned_, [&](const Term& s) {
    const Term skipped = fault_ == Fault::kRootRegionsSkipReferents ? is_weak(s) : False();
    return in_root_region(owner(s)) && !skipped;
  });

  step.SetAll(original_, [&](const Term& s) {
    return ite(allocated(owner(s)) && IsFollowed(s), contents(s), null);
  });
  step.SetAll(shaded_, [&](const Term& v) { return root(v) || in_root_region(v); });
  step.Clear(snapshot_);
  GrowSnapshot(step, True());
}

// No step belongs to one marker, so there may be any number of them.
void MarkingModel::AddMarker() {
  Step& pop = NewStep("the marker pops");
  const Term object = pop.Pick("object", value);
  const Term scans = fault_ == Fault::kPopDoesNotRecheckTams ? True() : below_tams_(object);
  pop.Require(on_stack_(object));
  pop.Set(on_stack_(object), False());
  Assert(pop, "MarkerPopsOnlyObjects", implies(scans, allocated(object)));
  pop.SetAll(unscanned_, [&](const Term& s) {
    return unscanned_(s) || (scans && owner(s) == object && !is_weak(s));
  });

  Step& scan = NewStep("the marker reads");
  const Term s = scan.Pick("slot", slot);
  scan.Show("found", contents(s));
  scan.Require(unscanned_(s));
  scan.Set(unscanned_(s), False());
  scan.Set(found_(contents(s)), found_(contents(s)) || is_reference(contents(s)));
  scan.Set(shaded_(contents(s)), True());

  Step& mark = NewStep("the marker considers");
  const Term v = mark.Pick("object", value);
  mark.Show("marks", !Survives(v));
  mark.Require(found_(v));
  mark.Set(found_(v), False());
  mark.Set(on_stack_(v), on_stack_(v) || !Survives(v));
  mark.Set(marked_(v), marked_(v) || below_tams_(v));
}

Step& MarkingModel::NewYoungPause(const std::string& name) {
  Step& step = NewPause(name);
  if (fault_ != Fault::kPauseBeforeRootRegionScan) {
    step.Require(ForAll(
        {slot}, [&](const Term& s) { return implies(unscanned_(s), below_tams_(owner(s))); }));
  }
  return step;
}

// Frees objects that no root and no strong slot of another object refers to, which the pause knows
// by CrossRegionReferenceIsRemembered. The mark stack and the buffers keep their stale entries.
void MarkingModel::Free(Step& step, const Symbol& dead) {
  step.Show(dead);
  step.Require(
      ForAll({value}, [&](const Term& v) { return implies(dead(v), allocated(v) && !root(v)); }));
  step.Require(ForAll({slot}, [&](const Term& s) {
    return implies(allocated(owner(s)) && dead(contents(s)), dead(owner(s)) || is_weak(s));
  }));
  step.SetAll(contents, [&](const Term& s) { return ite(dead(contents(s)), null, contents(s)); });
  for (const Symbol& set : {allocated, young_, below_tams_, marked_}) {
    step.SetAll(set, [&](const Term& v) { return set(v) && !dead(v); });
  }
}

// An object that moves keeps its name, by OneVersionOfEachObject, and stays above TAMS.
void MarkingModel::AddYoungPause() {
  Step& step = NewYoungPause("young pause");
  const Symbol dead = step.Pick("dead", {value}, Bool());
  const Symbol promoted = step.Pick("promoted", {value}, Bool());
  step.Require(ForAll({value}, [&](const Term& v) { return implies(dead(v), young_(v)); }));
  // What has moved is in a root region no longer.
  step.SetAll(unscanned_, [&](const Term& s) { return unscanned_(s) && !young_(owner(s)); });
  Free(step, dead);
  step.SetAll(young_, [&](const Term& v) { return young_(v) && !promoted(v); });
}

// Any old object may be a humongous one.
void MarkingModel::AddEagerReclaim() {
  Step& step = NewYoungPause("eager reclaim");
  const Symbol dead = step.Pick("dead", {value}, Bool());
  step.Require(ForAll({value}, [&](const Term& v) { return !(dead(v) && young_(v)); }));
  if (fault_ != Fault::kReclaimsObjectWithSlots) {
    step.Require(
        ForAll({slot}, [&](const Term& s) { return !(dead(owner(s)) && below_tams_(owner(s))); }));
  }
  Free(step, dead);
}

void MarkingModel::EndCycle(Step& step) {
  step.Require(marking_);
  SetMarking(step, False());
  for (const Symbol& set : {below_tams_, marked_, buffered_, found_, on_stack_, unscanned_}) {
    step.Clear(set);
  }
}

// The draining that Remark does is a run of the steps above; this is the moment when it is done.
// What is dead is freed at once, which is the earliest that it could be.
void MarkingModel::AddRemark() {
  Step& step = NewPause("Remark");
  step.Require(ForAll({value}, [&](const Term& v) { return !found_(v) && !on_stack_(v); }));
  step.Require(ForAll({slot}, [&](const Term& s) { return !unscanned_(s); }));
  if (fault_ != Fault::kRemarkIgnoresBuffers) {
    step.Require(ForAll({thread, value}, [&](const Term& t, const Term& v) {
      return !(attached(t) && buffered_(t, v));
    }));
  }

  // "Least" cannot be said in first-order logic. This is the one instance of it that is needed.
  const auto all_survive = [&](const Symbol& set) {
    return ForAll({value}, [&](const Term& v) { return implies(set(v), Survives(v)); });
  };
  const Term closed = ForAll(
      {slot}, [&](const Term& s) { return implies(Survives(owner(s)), Survives(original_(s))); });
  step.Require(implies(all_survive(shaded_) && closed, all_survive(snapshot_)));

  step.SetAll(contents, [&](const Term& s) {
    return ite(IsFollowed(s) || Survives(contents(s)), contents(s), null);
  });
  Assert(step, "RemarkMarksAllLive", all_survive(root) && ForAll({slot}, [&](const Term& s) {
                                       return implies(allocated(owner(s)) && Survives(owner(s)),
                                                      Survives(contents(s)));
                                     }));
  step.SetAll(allocated, [&](const Term& v) { return allocated(v) && Survives(v); });
  EndCycle(step);
}

void MarkingModel::AddInvariants() {
  const Term roots_are_objects =
      ForAll({value}, [&](const Term& v) { return implies(root(v), allocated(v)); });
  Initially(roots_are_objects);
  Safety("NoReferenceIntoFreeRegion", roots_are_objects && NoSlotDangles());
  Safety("MarkerScansOnlyObjects", ForAll({slot}, [&](const Term& s) {
           return implies(unscanned_(s), allocated(owner(s)));
         }));

  Invariant(
      "SnapshotIsCovered", ForAll({slot}, [&](const Term& s) {
        const Term holder = owner(s);
        const Term will_be_popped = below_tams_(holder) && (on_stack_(holder) || !marked_(holder));
        return OriginalIsShaded(s) ||
               (contents(s) == original_(s) && (unscanned_(s) || (will_be_popped && !is_weak(s))));
      }));
  Invariant("EagerReclaimKeepsSnapshot", ForAll({slot}, [&](const Term& s) {
              return allocated(owner(s)) || OriginalIsShaded(s);
            }));
  Invariant("ShadedObjectsReachTheMarker", ForAll({value}, [&](const Term& v) {
              return implies(shaded_(v),
                             Survives(v) || found_(v) || Exists({thread}, [&](const Term& t) {
                               return buffered_(t, v) || owes_(t, v);
                             }));
            }));
  Invariant("OperationsLogWhatTheyOwe", ForAll({thread, value}, [&](const Term& t, const Term& v) {
              return implies(owes_(t, v), busy(t) && below_tams_(v) && snapshot_(v));
            }));

  Invariant("SlotsStayInSnapshot", ForAll({slot}, [&](const Term& s) {
              const Term untouched = !InSnapshot(owner(s)) && contents(s) == original_(s);
              return implies(allocated(owner(s)) && IsFollowed(s),
                             InSnapshot(contents(s)) || untouched);
            }));
  Invariant("RootsAndMarksStayInSnapshot", ForAll({value}, [&](const Term& v) {
              return implies(root(v) || marked_(v) || found_(v) || on_stack_(v), InSnapshot(v));
            }));
  Invariant("MarkerStaysInSnapshot", ForAll({slot}, [&](const Term& s) {
              return implies(unscanned_(s), marking_ && InSnapshot(owner(s)) && IsFollowed(s));
            }));
  Invariant("BuffersStayInSnapshot", ForAll({thread, value}, [&](const Term& t, const Term& v) {
              return implies(buffered_(t, v), marking_ && attached(t) && InSnapshot(v));
            }));

  Invariant("TopAtMarkStart", ForAll({value}, [&](const Term& v) {
              return implies(below_tams_(v), marking_ && allocated(v) && !young_(v));
            }));
  Invariant("MarkerIsIdleBetweenCycles",
            ForAll({value}, [&](const Term& v) { return implies(found_(v), marking_); }) &&
                ForAll({value}, [&](const Term& v) { return implies(on_stack_(v), marking_); }));
  Invariant("MutatorsSeeMarking", ForAll({thread}, [&](const Term& t) {
              return implies(attached(t), sees_marking_(t) == marking_);
            }));
}

void MarkingModel::AddWitnesses() {
  Witness("only a SATB buffer keeps a root's object",
          Exists({thread, value}, [&](const Term& t, const Term& v) {
            return root(v) && !Survives(v) && buffered_(t, v) && !found_(v) &&
                   ForAll({slot}, [&](const Term& s) { return contents(s) != v; });
          }));
  Witness("two mutators are in barriers while one owes an entry",
          Exists({thread, thread, value}, [&](const Term& t, const Term& u, const Term& v) {
            return t != u && owes_(t, v) && busy(u);
          }));
  Witness("a reclaimed object is on the mark stack",
          Exists({value}, [&](const Term& v) { return on_stack_(v) && !allocated(v); }));
  Witness("an object is outside the snapshot",
          Exists({value}, [&](const Term& v) { return !InSnapshot(v); }));
}

}  // namespace tenure::proofs
