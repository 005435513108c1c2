#ifndef TENURE_PROPS_ORACLE_STANDING_H_
#define TENURE_PROPS_ORACLE_STANDING_H_

#include <cstdint>
#include <vector>

#include "props/oracle/interpreter.h"

namespace tenure::props {

// How strongly each object was reachable at one moment.
struct Interpreter::Standing {
  Strength Of(Word object) const { return from_roots[ref::IndexOf(object)]; }
  // Were every finalizer due that has not been taken, as any of them may be.
  Strength WithFinalizers(Word object) const { return from_finalizers_too[ref::IndexOf(object)]; }

  std::vector<Strength> from_roots;
  std::vector<Strength> from_finalizers_too;
  std::vector<Word> finalizable;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_STANDING_H_
