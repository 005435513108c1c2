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
  void Adjourn() { adjourned_ = true; }

  void BeginLine(const Op& op);
  // While they do, the line last begun may not be the one that is running.
  void SetLinesOverlap(bool overlap) { lines_overlap_ = overlap; }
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

  // Only the first of these counts.
  void Violate(Property property, std::string message);
  void Reject(std::string message);

  bool stopped() const { return verdict_.outcome != Outcome::kHeld; }
  const Verdict& verdict() const { return verdict_; }

 private:
  Demands DemandsOf(PauseKind kind, Cause cause);
  void Examine(const View& view, Demands demands, std::string_view pause);
  Finding CheckProperties(const View& view, Demands demands);
  uint64_t RegionBytes() const;
  Residence ResidenceOf(Name name) const;
  void Beat();
  void Stop(Verdict verdict);

  Model& model_;
  const Target& target_;
  const RunConfig& config_;
  Tally& tally_;
  Pulse& pulse_;
  const Subject* subject_ = nullptr;
  Walk walk_;
  Verdict verdict_;
  bool adjourned_ = false;

  uint64_t examinations_ = 0;
  uint64_t full_collections_ = 0;
  std::vector<Occupancy> last_resorts_;
  std::vector<PauseKind> pauses_without_progress_;
  // Marking cycles begun since a line last could have changed the graph.
  uint64_t quiet_cycles_ = 0;
  bool quiet_line_ = false;
  bool lines_overlap_ = false;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_JUDGE_H_
