// -XX:+StressSafepoints, and the checks that find an embedder's mistakes. Built with each build.

#include <functional>
#include <vector>

#include "tests/services/fixture.h"

namespace tenure::test {
namespace {

template <class Heap>
constexpr bool kIsRef = std::same_as<Heap, RefHeap<>>;

template <class Heap>
class StressDeathTest : public testing::Test {};
TYPED_TEST_SUITE(StressDeathTest, HeapTypes);

template <class Heap>
std::vector<std::function<void(Runtime<Heap>&)>> Safepoints() {
  return {[](auto& rt) { rt.m.Poll(); }, [](auto& rt) { rt.m.Allocate(rt.cell); },
          [](auto& rt) { const Blocking outside(rt.m); },
          [](auto& rt) { rt.m.AddExternalBytes(0); },
          [](auto& rt) { rt.m.Collect(Collection::kFull); }};
}

TYPED_TEST(StressDeathTest, EverySafepointCollectsAndMovesEveryMovableObject) {
  Runtime<TypeParam> rt("-XX:+StressSafepoints");
  const Local fixed(rt.m, rt.New(rt.fixed_cell, 0));
  const auto place = fixed.get();
  const Local old(rt.m, rt.New(rt.cell, 1));
  rt.m.Store(fixed, 0, old);
  rt.m.Collect(Collection::kFull);
  for (const auto& safepoint : Safepoints<TypeParam>()) {
    const Local young(rt.m, rt.New(rt.cell, 2));
    const auto young_before = young.get();
    const auto old_before = old.get();
    const uint64_t pauses = rt.Pauses();
    safepoint(rt);
    EXPECT_GT(rt.Pauses(), pauses);
    EXPECT_EQ(young.get() == young_before, kIsRef<TypeParam>);
    EXPECT_EQ(old.get() == old_before, kIsRef<TypeParam>);
    EXPECT_EQ(fixed.get(), place);
    EXPECT_EQ(rt.m.Load(fixed, 0), old.get());
  }
}

// The production build sees it only once it has been stored, at the next safepoint.
TYPED_TEST(StressDeathTest, AMissedRootIsNamed) {
  const auto miss_root = [](const auto& safepoint) {
    Runtime<TypeParam> rt("-XX:+StressSafepoints");
    const Local holder(rt.m, rt.New(rt.cell, 0));
    const auto unrooted = rt.New(rt.cell, 1);
    safepoint(rt);
    rt.m.Store(holder, 0, unrooted);
    if (!fast::kChecked) rt.m.Poll();
  };
  for (const auto& safepoint : Safepoints<TypeParam>()) {
    EXPECT_DEATH(miss_root(safepoint), std::string(misuse::kStale));
  }
}

template <class Heap>
void WriteAroundTheInterface(bool null) {
  Runtime<Heap> rt;
  const Local holder(rt.m, rt.New(rt.cell, 0));
  const Local other(rt.m, rt.New(rt.cell, 1));
  rt.m.Store(holder, 0, holder);
  rt.m.Collect(Collection::kFull);
  const auto value = null ? typename Heap::Value() : other.get();
  std::memcpy(rt.m.Payload(holder, rt.cell.FixedBytes()) - sizeof(uint64_t), &value, sizeof(value));
  rt.m.Collect(Collection::kYoung);
}

TEST(RawWriteDeathTest, IsNamed) {
  EXPECT_DEATH(WriteAroundTheInterface<ZHeap<>>(/*null=*/false), std::string(misuse::kRawWrite));
  if (!fast::kChecked) return;
  const std::string message =
      std::string(misuse::kRawWrite) + ": slot 0 of the object .* of layout 2";
  for (const bool null : {false, true}) {
    EXPECT_DEATH(WriteAroundTheInterface<G1Heap<>>(null), message);
    EXPECT_DEATH(WriteAroundTheInterface<ParallelHeap<Wide<1>>>(null), message);
  }
}

}  // namespace
}  // namespace tenure::test
