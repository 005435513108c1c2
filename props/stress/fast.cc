// Compiled once for each build of fast/.

#include "props/stress/round.h"
#include "props/stress/run.h"
#include "tenure/fast/choose.h"

namespace tenure::props::TENURE_BUILD {

Result<StressReport> Stress(const StressRound& round) {
  const auto run = [&]<class Heap>() { return stress::RunRound<Heap>(round); };
  return round.wide ? WithChosenHeap<Wide<1>>(round.options, run)
                    : WithChosenHeap(round.options, run);
}

}  // namespace tenure::props::TENURE_BUILD
