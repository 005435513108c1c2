#ifndef TENURE_TESTS_SERVICES_FIXTURE_H_
#define TENURE_TESTS_SERVICES_FIXTURE_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>

#include "tenure/fast/choose.h"
#include "tenure/ref/heap.h"

namespace tenure::test {

template <class Heap>
struct Runtime {
  using Value = typename Heap::Value;

  explicit Runtime(const std::string& flags = "")
      : heap(Heap::Create(
                 Options::Parse("-Xmx4m -XX:G1HeapRegionSize=32k -XX:+VerifyHeap " + flags).value())
                 .value()) {}

  Layout Register(const Shape& shape, NativeHooks<typename Heap::Slots> hooks = {}) {
    return heap->RegisterLayout(shape, std::move(hooks)).value();
  }
  // Of a layout with eight fixed bytes.
  Value New(const Layout& layout, uint64_t number) {
    const Value object = m.Allocate(layout);
    std::memcpy(m.Payload(object, layout.FixedBytes()), &number, sizeof(number));
    return object;
  }
  uint64_t NumberOf(Value object) {
    return NumberIn({m.Payload(object, cell.FixedBytes()), sizeof(uint64_t)});
  }
  static uint64_t NumberIn(std::span<const std::byte> bytes) {
    uint64_t number = 0;
    std::memcpy(&number, bytes.data(), sizeof(number));
    return number;
  }
  size_t CountLive() {
    size_t count = 0;
    m.ForEachLiveObject([&](Value /*object*/) { ++count; });
    return count;
  }
  void CollectEveryWay() {
    m.Collect(Collection::kYoung);
    m.RunCycleTo(CyclePoint::kIdle);
    m.Collect(Collection::kMixed);
    m.Collect(Collection::kFull);
  }
  uint64_t Pauses() const {
    uint64_t pauses = 0;
    for (const CollectorStats& collector : heap->stats().collectors.values)
      pauses += collector.count;
    return pauses;
  }

  const std::unique_ptr<Heap> heap;
  const Layout cell = Register({.slots = 1, .bytes = 8});
  const Layout fixed_cell = Register({.slots = 1, .bytes = 8, .immovable = true});
  const Layout bytes = Register({.tail = kByteTail});
  typename Heap::Mutator m{*heap};
};

using HeapTypes = testing::Types<G1Heap<>, ParallelHeap<Wide<1>>, ZHeap<>, RefHeap<>>;

}  // namespace tenure::test

#endif  // TENURE_TESTS_SERVICES_FIXTURE_H_
