// Tells libFuzzer which states of the collector an input reached. A store runs the same few
// instructions in nearly all of them, so the code's coverage alone cannot tell an old object that
// gains a young one during marking from any other.

#ifndef TENURE_FUZZ_STATES_H_
#define TENURE_FUZZ_STATES_H_

#include <cstdint>

#include "props/oracle/spectator.h"
#include "props/oracle/verdict.h"

namespace tenure::fuzz {

// For one run.
class States final : public props::Spectator {
 public:
  enum class Phase : uint8_t { kIdle, kMarking, kRebuilding, kReclaiming, kCount };

  // Phase x operation x where its first two objects are.
  void BeforeLine(const props::Op& op,
                  absl::FunctionRef<props::Residence(props::Name)> residence_of) override;
  // Phase x the pause before x this pause x its cause.
  void AfterPause(PauseKind kind, Cause cause) override;
  // How often each event came, and which came in the same run.
  static void AfterRun(const props::Tally& tally);

 private:
  Phase phase_ = Phase::kIdle;
  PauseKind last_pause_ = PauseKind::kYoung;
};

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_STATES_H_
