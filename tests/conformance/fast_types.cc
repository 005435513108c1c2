// Compiled once for each build of fast/.

#include "tenure/fast/choose.h"
#include "tests/conformance/adapter.h"

namespace tenure::test {

#ifdef TENURE_CHECKED
std::vector<HeapType> CheckedHeapTypes() {
#else
std::vector<HeapType> ProductionHeapTypes() {
#endif
  const Build build = fast::kChecked ? Build::kChecked : Build::kProduction;
  std::vector<HeapType> types = InEachFormat<G1Heap>("G1", build);
  for (const HeapType& type : InEachFormat<ParallelHeap>("Parallel", build)) types.push_back(type);
  // It shares its inline paths with Parallel.
  types.push_back(TypeOf<SerialHeap<>>("Serial", build, "Narrow"));
  types.push_back(TypeOf<ZHeap<>>("Z", build, "Wide"));
  types.push_back(TypeOf<ZHeap<NanBoxed>>("Z", build, "NanBoxed"));
  return types;
}

}  // namespace tenure::test
