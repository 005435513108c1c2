#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

const auto kEveryHeapType = testing::ValuesIn(HeapTypesWhere([](const HeapType&) { return true; }));

}  // namespace

INSTANTIATE_TEST_SUITE_P(On, AnyCollector, kEveryHeapType, testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, SmallHeap, kEveryHeapType, testing::PrintToStringParamName());

}  // namespace tenure::test
