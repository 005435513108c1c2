#include "tenure/ref/heap.h"
#include "tests/conformance/adapter.h"

namespace tenure::test {

std::vector<HeapType> RefHeapTypes() { return InEachFormat<RefHeap>("Ref", Build::kRef); }

}  // namespace tenure::test
