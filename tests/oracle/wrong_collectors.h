// Collectors that are each wrong in one way, made by bending the calls into a sound one.

#ifndef TENURE_TESTS_ORACLE_WRONG_COLLECTORS_H_
#define TENURE_TESTS_ORACLE_WRONG_COLLECTORS_H_

#include <cstdint>

#include "props/subject/subject.h"

namespace tenure::props {

enum class Fault : uint8_t {
  kNone,
  kNoPreBarrier,
  kNoPostBarrier,
  kPinsOnlyHold,
  kHashIsAddress,
  kScribbles,
  kDoesNotZero,
  kSoftActsWeak,
  kWeakActsSoft,
  kWeakActsPhantom,
  kPhantomActsWeak,
  kForgetsQueues,
  kForgetsFinalizers,
  kWeakHandlesAreStrong,
  kLeaks,
  kRefusesAtOnce,
  kWastesSpace,
  kCollectsForEver,
  kDeadlocks,
  kSpins,
  kCrashes,
};

// G1's production build with narrow slots, and the fault. One fault at a time in a process.
Target WrongCollector(Fault chosen);

}  // namespace tenure::props

#endif  // TENURE_TESTS_ORACLE_WRONG_COLLECTORS_H_
