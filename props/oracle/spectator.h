#ifndef TENURE_PROPS_ORACLE_SPECTATOR_H_
#define TENURE_PROPS_ORACLE_SPECTATOR_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "props/scenario/scenario.h"
#include "tenure/spec/events.h"

namespace tenure::props {

// Where a root's value is. An object stays where the last pause left it.
enum class Residence : uint8_t { kNowhere, kImmediate, kEden, kSurvivor, kOld, kHumongous, kCount };

// Is told what a run does, from what the oracle already knows. The collector is not asked, so a run
// goes the same way, under the same schedule, with or without a spectator.
class Spectator {
 public:
  virtual void BeforeLine(const Op& op, absl::FunctionRef<Residence(Name)> residence_of) = 0;
  virtual void AfterPause(PauseKind kind, Cause cause) = 0;

 protected:
  ~Spectator() = default;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_SPECTATOR_H_
