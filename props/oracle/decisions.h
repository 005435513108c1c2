// References and Completeness: judges what a pause decided, and makes the model follow it.
//
// Timing is free and outcomes are not. The model is traced before each step of the order soft,
// weak, final, phantom, and a step may act only on what is by then too weakly reachable. A thorough
// pause must also act on all of that, and leave nothing else in the heap.

#ifndef TENURE_PROPS_ORACLE_DECISIONS_H_
#define TENURE_PROPS_ORACLE_DECISIONS_H_

#include <cstdint>

#include "props/oracle/model.h"
#include "props/oracle/verdict.h"
#include "props/oracle/walk.h"

namespace tenure::props {

struct Demands {
  enum class Soft : uint8_t { kFree, kKept, kCleared };

  bool thorough = false;
  Soft soft = Soft::kFree;
  bool survivors_old = false;
};

// Whether the pause that `walk` saw cleared, enqueued or finalized anything.
bool DecidedAnything(const Walk& walk);

Finding JudgeDecisions(Model& model, const Walk& walk, const View& view, Demands demands);

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_DECISIONS_H_
