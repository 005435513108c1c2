// Times the services for runtimes on G1. The sizes show how each grows.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <span>
#include <vector>

#include "bench/operations/rig.h"

namespace tenure::bench {
namespace {

using R = Rig<Narrow<>>;
using V = R::V;

// A list, which stays alive and is old.
std::vector<V> Keep(R& r, const Layout& layout) {
  const Handle list = r.m.NewHandle({});
  for (size_t i = 0; i < r.size(); ++i) {
    const V node = r.m.Allocate(layout);
    r.m.Store(node, 0, r.m.Get(list));
    r.m.Set(list, node);
  }
  r.m.Collect(Collection::kFull);
  std::vector<V> nodes;
  for (V node = r.m.Get(list); !node.is_null(); node = r.m.Load(node, 0)) nodes.push_back(node);
  return nodes;
}

Layout Immovable(R& r) { return r.heap->RegisterLayout({.slots = 2, .immovable = true}).value(); }

Layout WithDestructor(R& r) {
  const auto destroy = [](std::span<const std::byte> bytes) { benchmark::DoNotOptimize(bytes); };
  return r.heap->RegisterLayout({.slots = 1, .bytes = 8}, {.destroy = destroy}).value();
}

// Each object reports one value.
Layout Traced(R& r) {
  const auto trace = [&r](auto /*bytes*/, auto& visitor) { visitor.Visit(r.far); };
  return r.heap->RegisterLayout({.slots = 1, .bytes = 8}, {.trace = trace}).value();
}

void TimeAllocation(R& r, const Layout& layout) {
  r.Time([&] { return r.m.Allocate(layout); });
}

void TimeYoungPause(R& r) {
  r.Time([&] { r.m.Collect(Collection::kYoung); });
}

void Add(const char* name, void (*body)(R&), bool sized = true) {
  auto* added = benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    R rig(state, /*while_marking=*/false);
    body(rig);
  });
  added->UseRealTime();
  if (sized) added->Arg(1000)->Arg(1'000'000);
}

void RegisterAllocations() {
  Add("allocate_immovable", [](R& r) { TimeAllocation(r, Immovable(r)); }, /*sized=*/false);
  Add("allocate_with_destructor", [](R& r) { TimeAllocation(r, WithDestructor(r)); }, false);
  Add("allocate_traced", [](R& r) { TimeAllocation(r, Traced(r)); }, /*sized=*/false);
  Add(
      "add_and_remove_external_bytes",
      [](R& r) {
        r.Time([&] {
          r.m.AddExternalBytes(64);
          r.heap->RemoveExternalBytes(64);
        });
      },
      /*sized=*/false);
}

void RegisterPauses() {
  Add("young_pause_beside_immovables", [](R& r) {
    Keep(r, Immovable(r));
    TimeYoungPause(r);
  });
  Add("young_pause_beside_destructors", [](R& r) {
    Keep(r, WithDestructor(r));
    TimeYoungPause(r);
  });
  Add("young_pause_beside_traced", [](R& r) {
    Keep(r, Traced(r));
    TimeYoungPause(r);
  });
  Add("young_pause_with_weak_table", [](R& r) {
    std::vector<V> table = Keep(r, r.pair);
    const auto source = r.heap->AddWeakSource([&](const auto& whereabouts) {
      for (V& value : table) value = whereabouts(value);
    });
    TimeYoungPause(r);
    r.heap->RemoveRootSource(source);
  });
  Add("young_pause_with_ambiguous_words", [](R& r) {
    const std::vector<V> stack = Keep(r, r.pair);
    const auto source = r.heap->AddRootSource(
        [&](auto& visitor) { visitor.VisitAmbiguous(std::as_bytes(std::span(stack))); });
    TimeYoungPause(r);
    r.heap->RemoveRootSource(source);
  });
  Add("walk_live_objects", [](R& r) {
    Keep(r, r.pair);
    r.Time([&] { r.m.ForEachLiveObject([](V object) { benchmark::DoNotOptimize(object); }); });
  });
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  tenure::bench::RegisterAllocations();
  tenure::bench::RegisterPauses();
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 2 : 0;
}
