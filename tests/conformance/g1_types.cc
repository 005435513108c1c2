// Compiled once for each build of G1.

#include "tenure/fast/g1/heap.h"
#include "tests/conformance/adapter.h"

namespace tenure::test {

#ifdef TENURE_CHECKED
std::vector<HeapType> CheckedG1HeapTypes() { return InEachFormat<G1Heap>(Build::kG1Checked); }
#else
std::vector<HeapType> G1HeapTypes() { return InEachFormat<G1Heap>(Build::kG1); }
#endif

}  // namespace tenure::test
