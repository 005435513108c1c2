// Compiled twice, once against each build of fast/.

#include "props/subject/heap_subject.h"
#include "props/subject/targets.h"
#include "tenure/fast/g1/heap.h"

namespace tenure::props {

#ifdef TENURE_CHECKED
std::vector<Target> CheckedG1Targets() {
#else
std::vector<Target> ProductionG1Targets() {
#endif
  Target g1 = {.collector = "g1",
               .build = fast::kChecked ? "checked" : "production",
               .has_regions = true,
               .has_verifier = true,
               .schedulable = fast::kChecked};
  g1.events.values.fill(true);
  return AtEachSlotFormat<G1Heap>(g1);
}

}  // namespace tenure::props
