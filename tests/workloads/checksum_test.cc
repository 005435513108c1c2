#include <gtest/gtest.h>

#include <map>

#include "bench/catalogue.h"
#include "tenure/fast/g1/heap.h"
#include "tenure/ref/heap.h"

namespace tenure::bench {
namespace {

template <class Heap>
class ChecksumTest : public testing::Test {};
using Heaps = testing::Types<RefHeap<>, G1Heap<>>;
TYPED_TEST_SUITE(ChecksumTest, Heaps);

TYPED_TEST(ChecksumTest, EqualsHotSpots) {
  // What `java Workloads NAME -7 0.01` and `java Phases NAME -7 0.01` print on JDK 25.
  const std::map<std::string_view, uint64_t> expected = {
      {"trees", 0xe55819f187b061a0},    {"cache", 0x186753e5850be543},
      {"window", 0x3fa2dac83216afbb},   {"splay", 0x67f7fc2305a2d2e9},
      {"graph", 0xa53d5568b7ba385f},    {"large", 0xf28c1f6bd204f755},
      {"server", 0x526a30c4e8784937},   {"weak", 0xf187df8a5d7789f9},
      {"compiler", 0xbc43a2385a35c74f}, {"join", 0x2243f8ba555dcd74},
      {"snapshots", 0x5b0b925cb2b13184}};
  for (const auto& [name, run] : AllWorkloads<TypeParam>()) {
    // Small enough for each workload to be collected while it runs.
    const char* flags = name == "large" ? "-Xmx24m" : name == "graph" ? "-Xmx3m" : "-Xmx6m";
    const auto heap = TypeParam::Create(Options::Parse(flags).value()).value();
    RegisterTypes(*heap);
    typename TypeParam::Mutator mutator(*heap);
    Ticker ticker;
    EXPECT_EQ(run(*heap, mutator, {static_cast<uint64_t>(-7), 0.01, ticker}), expected.at(name))
        << name;
    EXPECT_GT(heap->stats().total_pause(), Duration::zero()) << name;
  }
}

}  // namespace
}  // namespace tenure::bench
