// Concurrent marking: whatever a mutator can reach at Remark is marked or above TAMS.
//
// The argument, in terms of ghost state that the collector does not keep:
//
//   original(s)   what slot s held at Concurrent Start, if the marker is to follow it
//   snapshot      the least set that has the roots, the root regions and each referent read since,
//                 and is closed under `original`
//   shaded        what has been handed to the marker, or is about to be
//
// Mutators handle nothing below TAMS that is outside the snapshot. Each original reference is
// either shaded or still in its slot, ahead of the marker. So once nothing is left to scan, the
// marked set is closed under `original`, and it contains the snapshot because that is the least
// such set.

#ifndef TENURE_SPEC_PROOFS_MARKING_H_
#define TENURE_SPEC_PROOFS_MARKING_H_

#include <cstdint>

#include "tenure/spec/proofs/machine/mutators.h"

namespace tenure::proofs {

class MarkingModel final : public MutatorModel {
 public:
  // Mistakes in the collector's steps, each of which must lose an object.
  enum class Fault : uint8_t {
    kNone,
    kRemarkIgnoresBuffers,
    kDetachDropsBuffer,
    kAttachIgnoresMarking,
    kPauseBeforeRootRegionScan,
    kRootRegionsSkipReferents,
    kReclaimsObjectWithSlots,
    kPopDoesNotRecheckTams,
  };

  explicit MarkingModel(const Scope& scope = {}, Fault fault = Fault::kNone);

  // Every mutator's roots together. They have no barrier.
  const Symbol root = State("root", {value});

 private:
  Term CanName(const Term& v) const override;
  Term IsUsable(const Term& v) const override;
  Term SameRegion(const Term& a, const Term& b) const override { return same_region_(a, b); }
  std::vector<Named> CandidateFacts(const Program& program, const Registers& r) const override;
  Term IsMarking(Step& /*step*/) override { return sees_marking_(self); }
  void Enqueue(Step& step, const Term& v) override;
  void AfterWeakLoad(Step& step, const Term& v) override;
  void BeforeWrite(Step& step, const Term& s, const Term& v, const Term& happens) override;
  void Return(Step& step, const Term& v, const Term& happens) override;

  void AddAllocation();
  void AddAttachment();
  void AddConcurrentStart();
  void AddMarker();
  void AddYoungPause();
  void AddEagerReclaim();
  void AddRemark();
  void AddInvariants();
  void AddWitnesses();

  void Owe(Step& step, const Term& v, const Term& when);
  void GrowSnapshot(Step& step, const Term& when);
  void HandOverBuffer(Step& step);
  void SetMarking(Step& step, const Term& on);
  void EndCycle(Step& step);
  Step& NewYoungPause(const std::string& name);
  void Free(Step& step, const Symbol& dead);

  Term InSnapshot(const Term& v) const { return !below_tams_(v) || snapshot_(v); }
  Term Survives(const Term& v) const { return !below_tams_(v) || marked_(v); }
  Term IsFollowed(const Term& s) const { return !(is_weak(s) && below_tams_(owner(s))); }
  Term OriginalIsShaded(const Term& s) const {
    return implies(below_tams_(original_(s)), shaded_(original_(s)));
  }

  const Fault fault_;
  const Symbol same_region_ = Fixed("%same_region", {value, value});
  const Symbol young_ = Empty("young", {value});
  const Term marking_ = Empty("marking", {})();
  const Symbol sees_marking_ = Empty("sees_marking", {thread});
  const Symbol below_tams_ = Empty("below_tams", {value});
  const Symbol marked_ = Empty("marked", {value});
  const Symbol buffered_ = Empty("buffered", {thread, value});
  // Entries of buffers that were handed over, and words that a marker has read but not yet marked.
  const Symbol found_ = Empty("found", {value});
  const Symbol on_stack_ = Empty("on_stack", {value});
  // The slots still to be read, of root regions and of objects that were popped.
  const Symbol unscanned_ = Empty("unscanned", {slot});

  // Ghosts.
  const Symbol original_ = State("%original", {slot}, value);
  const Symbol snapshot_ = Empty("%snapshot", {value});
  const Symbol shaded_ = Empty("%shaded", {value});
  // What a mutator must log before its operation ends.
  const Symbol owes_ = Empty("%owes", {thread, value});
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MARKING_H_
