#ifndef TENURE_TESTS_G1_FIXTURE_H_
#define TENURE_TESTS_G1_FIXTURE_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tenure/fast/g1/heap.h"

namespace tenure {

// The same calls give the same events.
inline const std::string kRepeatable =
    " -XX:+UseFakeClock -XX:-UseBackgroundThreads -XX:ParallelGCThreads=1 -XX:ConcGCThreads=1";

// A G1 heap with one mutator, and a few layouts.
struct G1World {
  using Heap = G1Heap<>;
  using Value = Heap::Value;

  explicit G1World(const std::string& flags)
      : heap(Heap::Create(Options::Parse(flags).value()).value()) {}

  uint64_t Count(Event event) const { return heap->stats().events[event]; }
  uint64_t Used(Pool pool) const { return heap->stats().usage.pools[pool]; }

  // A byte array that starts with `stamp`.
  Value Stamped(uint64_t stamp, size_t length = sizeof(uint64_t)) {
    const Value array = mutator.Allocate(bytes, length);
    std::memcpy(mutator.Payload(array, bytes.TailBytes()), &stamp, sizeof(stamp));
    return array;
  }
  uint64_t StampOf(Value array) {
    uint64_t stamp = 0;
    std::memcpy(&stamp, mutator.Payload(array, bytes.TailBytes()), sizeof(stamp));
    return stamp;
  }
  void Churn(uint64_t total, size_t length = 256) {
    for (uint64_t done = 0; done < total; done += length) mutator.Allocate(bytes, length);
  }
  std::string Verify() {
    std::string message;
    mutator.Inspect(
        [&](const Inspector& view) { message = view.Verify().value_or(Error{}).message; });
    return message;
  }

  const std::unique_ptr<Heap> heap;
  const Layout bytes = heap->RegisterLayout({.tail = kByteTail}).value();
  const Layout slots = heap->RegisterLayout({.tail = kSlotTail}).value();
  const Layout pair = heap->RegisterLayout({.slots = 2}).value();
  Heap::Mutator mutator{*heap};
};

}  // namespace tenure

#endif  // TENURE_TESTS_G1_FIXTURE_H_
