// Applies the properties at each pause and each refusal, and keeps the run's verdict.

#ifndef TENURE_PROPS_ORACLE_JUDGE_H_
#define TENURE_PROPS_ORACLE_JUDGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "props/oracle/decisions.h"
#include "props/oracle/model.h"
#include "props/oracle/oracle.h"
#include "props/oracle/refusal.h"
#include "props/oracle/walk.h"

namespace tenure::props {

// Pauses may be judged on any thread. The heap's safepoints order that with everything else.
class Judge {
 public:
  // What a refusal is judged against: the collections since its allocation began.
  struct Attempt {
    uint64_t full_collections = 0;
    size_t last_resorts = 0;
  };

  Judge(Model& model, const Target& target, const RunConfig& config, Tally& tally);

  // Before the first mutator attaches.
  void Watch(const Subject& subject) { subject_ = &subject; }
  // Later pauses are not judged.
  void Adjourn() {
    adjourned_ = true;
    model_.destructions.KillAll();
  }

  void BeginLine(const Op& op);
  void EndLine(const Op& op) {
    if (config_.on_frame && !stopped()) Film(op.line);
  }
  // While they do, the line last begun may not be the one that is running.
  void SetLinesOverlap(bool overlap) { lines_overlap_ = overlap; }
  void NoteProbing(bool probing) { pulse_.probing.store(probing, std::memory_order_relaxed); }
  void ResumeLine(const Op& op) { pulse_.line.store(op.line, std::memory_order_relaxed); }
  // An allocation has ended, though its line goes on.
  void NoteProgress();

  void OnPause(PauseKind kind, Cause cause, const View& view);
  void OnInspection(const View& view) { Examine(view, {}, {}); }

  // Objects move, and dead ones leave the model, only when this changes.
  uint64_t examinations() const { return examinations_; }

  Attempt BeginAttempt() const { return {full_collections_, last_resorts_.size()}; }
  bool CollectedFullySince(Attempt attempt) const {
    return full_collections_ > attempt.full_collections;
  }
  void OnRefusal(uint64_t size, Attempt attempt);
  void OnRefusalWithoutCollecting(uint64_t size);

  // What the last full collection left, and how many destructors were due by its end.
  struct Census {
    bool exact = false;
    uint64_t objects = 0;
    uint64_t deaths = 0;
  };
  const Census& last_full() const { return last_full_; }
  // In a pause that has been judged.
  bool IsLive(RawWord word) const { return walk_.ObjectAt(word) != 0; }

  // Only the first of these counts.
  void Violate(Property property, std::string message);
  void Violate(Finding finding) {
    if (finding) Violate(finding->property, std::move(finding->message));
  }
  void Reject(std::string message);

  bool stopped() const { return verdict_.outcome != Outcome::kHeld; }
  const Verdict& verdict() const { return verdict_; }

 private:
  Demands DemandsOf(PauseKind kind, Cause cause);
  void Examine(const View& view, Demands demands, std::string_view pause);
  Finding CheckProperties(const View& view, Demands demands);
  uint64_t RegionBytes() const;
  void OnOpaqueRefusal(uint64_t size);
  Residence ResidenceOf(Name name) const;
  // In or outside an examination.
  void Film(uint32_t line);
  void Beat();
  void Stop(Verdict verdict);

  Model& model_;
  const Target& target_;
  const RunConfig& config_;
  Tally& tally_;
  Pulse& pulse_;
  const Subject* subject_ = nullptr;
  Walk walk_;
  const View* view_ = nullptr;  // During an examination, with the pause that it follows.
  std::string_view pause_;
  Verdict verdict_;
  bool adjourned_ = false;

  uint64_t examinations_ = 0;
  uint64_t full_collections_ = 0;
  Census last_full_;
  std::vector<Occupancy> last_resorts_;
  size_t unjudged_resorts_ = 0;  // Up to the last one that had ambiguous roots.
  std::vector<PauseKind> pauses_without_progress_;
  // Marking cycles begun since a line last could have changed the graph.
  uint64_t quiet_cycles_ = 0;
  bool quiet_line_ = false;
  bool lines_overlap_ = false;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_JUDGE_H_
