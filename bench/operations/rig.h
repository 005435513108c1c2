#ifndef TENURE_BENCH_OPERATIONS_RIG_H_
#define TENURE_BENCH_OPERATIONS_RIG_H_

#include <benchmark/benchmark.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>
#include <type_traits>

#include "tenure/fast/g1/heap.h"

namespace tenure::bench {

// A new heap with this thread attached, and three pairs that no collection moves: `object`, `near`
// in its region, and `far` in another.
template <class Slots>
struct Rig {
  using Heap = G1Heap<Slots>;
  using M = typename Heap::Mutator;
  using V = Value<Slots>;

  [[gnu::noinline]] Rig(benchmark::State& benchmark_state, bool while_marking)
      : m(*heap), state(benchmark_state), marking(while_marking) {
    const Local first(m, m.Allocate(pair));
    const Local second(m, m.Allocate(pair));
    m.Collect(Collection::kFull);
    object = Pinned(first);
    near = Pinned(second);
    far = Pinned(m.Allocate(pair));
    m.Collect(Collection::kFull);
    const uint64_t region_words = heap->options().region_bytes >> Slots::kFormat.shift;
    if (object.word() / region_words != near.word() / region_words ||
        object.word() / region_words == far.word() / region_words) {
      Fatal("the benchmark's objects are not in the regions that it needs");
    }
  }
  [[gnu::noinline]] ~Rig() = default;

  size_t size() const { return state.range(0); }

  V Pinned(V value) { return m.Get(m.NewPin(value)); }

  // Old, and full of `far`.
  [[gnu::noinline]] V NewArray(size_t length) {
    const V array = Pinned(m.Allocate(slots, length));
    m.Fill(array, 0, length, far);
    m.Collect(Collection::kFull);
    return array;
  }

  template <class Operation>
  void Time(Operation operation) {
    // The cycle is held, so the mutator filters all that it logs, as when the marker is behind.
    if (marking) m.RunCycleTo(CyclePoint::kStarted);
    for ([[maybe_unused]] const auto iteration : state) {
      if constexpr (std::is_void_v<decltype(operation())>) {
        operation();
        benchmark::ClobberMemory();
      } else {
        benchmark::DoNotOptimize(operation());
      }
    }
  }

  // While a second thread does the same.
  void TimeWithRival(void (*operation)(M&, V)) {
    std::atomic<bool> done = false;
    std::thread rival([&] {
      M mutator(*heap);
      while (!done.load(std::memory_order_relaxed)) operation(mutator, object);
    });
    Time([&] { operation(m, object); });
    done = true;
    rival.join();
  }

  const std::unique_ptr<Heap> heap =
      Heap::Create(Options::Parse("-Xms128m -Xmx128m -XX:+AlwaysPreTouch").value()).value();
  const Layout pair = heap->RegisterLayout({.slots = 2}).value();
  const Layout record = heap->RegisterLayout({.slots = 4, .bytes = 24}).value();
  const Layout bytes = heap->RegisterLayout({.tail = kByteTail}).value();
  const Layout slots = heap->RegisterLayout({.tail = kSlotTail}).value();
  const Layout table = heap->RegisterLayout({.tail = {.slots = 2, .bytes = 8}}).value();
  const Layout weak = heap->RegisterLayout({.kind = ObjectKind::kWeak}).value();
  const Layout ephemeron = heap->RegisterLayout({.kind = ObjectKind::kEphemeron}).value();
  M m;
  benchmark::State& state;
  const bool marking;
  V object;
  V near;
  V far;
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_OPERATIONS_RIG_H_
