// Compiled once for each build of G1.

#include "props/stress/round.h"
#include "props/stress/run.h"
#include "tenure/fast/g1/heap.h"

namespace tenure::props::TENURE_BUILD {

Result<StressReport> StressG1(const StressRound& round) {
  return round.wide ? stress::RunRound<G1Heap<Wide<1>>>(round)
                    : stress::RunRound<G1Heap<Narrow<>>>(round);
}

}  // namespace tenure::props::TENURE_BUILD
