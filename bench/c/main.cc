// Allocation and stores on G1 through C++, through C's inline paths and through C's exported
// functions.

#include <benchmark/benchmark.h>

#include "bench/c/loops.h"
#include "tenure/fast/g1/heap.h"

namespace {

using Heap = tenure::G1Heap<>;
using CppLoop = void (*)(Heap::Mutator&, const tenure::Layout&, Heap::Value);

constexpr const char* kFlags = "-Xmx64m -Xms64m -XX:+AlwaysPreTouch";

enum class Setting : uint8_t { kPair, kTail, kMarking };

void Keep(Heap::Value value) { __asm__ volatile("" : : "r"(value.word())); }

[[gnu::noinline]] void Allocate(Heap::Mutator& m, const tenure::Layout& layout,
                                Heap::Value /*array*/) {
  for (size_t i = 0; i < LOOP_ROUNDS; ++i) Keep(m.Allocate(layout));
}
[[gnu::noinline]] void AllocateTail(Heap::Mutator& m, const tenure::Layout& layout,
                                    Heap::Value /*array*/) {
  for (size_t i = 0; i < LOOP_ROUNDS; ++i) Keep(m.Allocate(layout, i % 8));
}
[[gnu::noinline]] void Store(Heap::Mutator& m, const tenure::Layout& /*layout*/,
                             Heap::Value array) {
  for (size_t i = 0; i < LOOP_ROUNDS; ++i)
    m.Store(array, i % LOOP_SLOTS, m.Load(array, i * 7 % LOOP_SLOTS));
}

void Time(benchmark::State& state, auto rounds) {
  while (state.KeepRunningBatch(LOOP_ROUNDS)) rounds();
}

void Cpp(benchmark::State& state, CppLoop rounds, Setting setting) {
  const auto heap = Heap::Create(tenure::Options::Parse(kFlags).value()).value();
  const tenure::Layout pair = heap->RegisterLayout({.slots = 2}).value();
  const tenure::Layout slots = heap->RegisterLayout({.tail = tenure::kSlotTail}).value();
  Heap::Mutator m(*heap);
  const tenure::Local array(m, m.Allocate(slots, LOOP_SLOTS));
  for (size_t i = 0; i < LOOP_SLOTS; ++i) m.Store(array, i, m.TryAllocate(pair));
  m.Collect(tenure::Collection::kFull);
  if (setting == Setting::kMarking) m.RunCycleTo(tenure::CyclePoint::kTraced);
  Time(state, [&] { rounds(m, setting == Setting::kTail ? slots : pair, array); });
}

void C(benchmark::State& state, loop* rounds, Setting setting) {
  tenure_heap* heap = tenure_heap_create(kFlags, TENURE_NARROW | TENURE_INLINED, nullptr);
  const auto layout_of = [&](const tenure_shape& shape) {
    return tenure_register_layout(heap, &shape, nullptr);
  };
  const tenure_layout* pair = layout_of({.slots = 2});
  const tenure_layout* slots = layout_of({.element_slots = 1});
  tenure_mutator* m = tenure_attach(heap);
  tenure_local array;
  tenure_push_local(m, &array, tenure_allocate(m, slots, LOOP_SLOTS));
  for (size_t i = 0; i < LOOP_SLOTS; ++i)
    tenure_store(m, array.value, i, tenure_try_allocate(m, pair, 0));
  tenure_collect(m, TENURE_FULL);
  if (setting == Setting::kMarking) tenure_run_cycle_to(m, TENURE_TRACED);
  Time(state, [&] { rounds(m, setting == Setting::kTail ? slots : pair, array.value); });
  tenure_pop_local(m, &array);
  tenure_detach(m);
  tenure_heap_destroy(heap);
}

BENCHMARK_CAPTURE(Cpp, allocate, Allocate, Setting::kPair);
BENCHMARK_CAPTURE(C, allocate, allocate_inline, Setting::kPair);
BENCHMARK_CAPTURE(C, allocate_exported, allocate_exported, Setting::kPair);
BENCHMARK_CAPTURE(Cpp, allocate_tail, AllocateTail, Setting::kTail);
BENCHMARK_CAPTURE(C, allocate_tail, allocate_tail_inline, Setting::kTail);
BENCHMARK_CAPTURE(Cpp, load_and_store, Store, Setting::kPair);
BENCHMARK_CAPTURE(C, load_and_store, store_inline, Setting::kPair);
BENCHMARK_CAPTURE(C, load_and_store_exported, store_exported, Setting::kPair);
BENCHMARK_CAPTURE(Cpp, while_marking, Store, Setting::kMarking);
BENCHMARK_CAPTURE(C, while_marking, store_inline, Setting::kMarking);

}  // namespace

BENCHMARK_MAIN();
