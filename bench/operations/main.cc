// Times each operation of the public interface on G1, at both slot widths. An operation that
// allocates is charged for the pauses that it causes.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <thread>
#include <vector>

#include "bench/operations/rig.h"

namespace tenure::bench {
namespace {

using Sizes = std::initializer_list<int64_t>;

// In slots or elements: within a cache line, within the first-level cache, and humongous.
constexpr Sizes kLengths = {4, 1024, 1 << 20};

template <class Slots>
class Operations {
 public:
  static void Register() {
    Allocation();
    Access();
    Bulk();
    Roots();
    References();
    Headers();
    Threads();
    Heaps();
  }

 private:
  using R = Rig<Slots>;
  using Heap = typename R::Heap;
  using M = typename R::M;
  using V = typename R::V;

  [[gnu::noinline]] static void Add(const char* name, void (*body)(R&), Sizes sizes = {},
                                    bool marking = false) {
    const std::string full_name = (Slots::kFormat.wide() ? "wide/" : "narrow/") +
                                  std::string(name) + (marking ? "_marking" : "");
    auto* added = benchmark::RegisterBenchmark(full_name.c_str(), [=](benchmark::State& state) {
      R rig(state, marking);
      body(rig);
    });
    for (const int64_t size : sizes) added->Arg(size);
  }

  static void AddBothWays(const char* name, void (*body)(R&), Sizes sizes = {}) {
    for (const bool marking : {false, true}) Add(name, body, sizes, marking);
  }

  static void Allocation() {
    Add("allocate_pair", [](R& r) { r.Time([&] { return r.m.Allocate(r.pair); }); });
    Add("allocate_bytes",
        [](R& r) { r.Time([&, n = r.size()] { return r.m.Allocate(r.bytes, n); }); },
        {16, 1024, 64 << 10, 4 << 20});
    Add(
        "allocate_slots",
        [](R& r) { r.Time([&, n = r.size()] { return r.m.Allocate(r.slots, n); }); }, kLengths);
    Add("allocate_sampled", [](R& r) {
      r.m.SampleAllocations(512 * kKB, [](V /*object*/, uint64_t /*size*/) {});
      r.Time([&] { return r.m.Allocate(r.pair); });
    });
  }

  [[gnu::noinline]] static void TimeStore(R& r, V value) {
    r.Time([&m = r.m, object = r.object, value] { m.Store(object, 0, value); });
  }

  static void Access() {
    Add("load", [](R& r) { r.Time([&] { return r.m.Load(r.object, 0); }); });
    Add("store_null", [](R& r) { TimeStore(r, V()); });
    AddBothWays("store_same_region", [](R& r) { TimeStore(r, r.near); });
    AddBothWays("store_other_region", [](R& r) { TimeStore(r, r.far); });
    AddBothWays("exchange", [](R& r) { r.Time([&] { return r.m.Exchange(r.object, 0, r.far); }); });
    AddBothWays("compare_exchange", [](R& r) {
      r.m.Store(r.object, 0, r.far);
      r.Time([&] { return r.m.CompareExchange(r.object, 0, r.far, r.far); });
    });
  }

  [[gnu::noinline]] static void TimeClone(R& r, V original) {
    const Local held(r.m, original);
    r.Time([&] { return r.m.Clone(held); });
  }

  static void Bulk() {
    AddBothWays(
        "copy",
        [](R& r) {
          const V from = r.NewArray(r.size());
          const V to = r.NewArray(r.size());
          r.Time([&, n = r.size()] { r.m.Copy(from, 0, to, 0, n); });
        },
        kLengths);
    Add(
        "copy_overlapping",
        [](R& r) {
          const V array = r.NewArray(r.size() + 1);
          r.Time([&, n = r.size()] { r.m.Copy(array, 0, array, 1, n); });
        },
        kLengths);
    AddBothWays(
        "fill",
        [](R& r) {
          const V array = r.NewArray(r.size());
          r.Time([&, n = r.size()] { r.m.Fill(array, 0, n, r.far); });
        },
        kLengths);
    Add("clone_record", [](R& r) { TimeClone(r, r.m.Allocate(r.record)); });
    Add("clone_slots", [](R& r) { TimeClone(r, r.NewArray(r.size())); }, kLengths);
    Add("clone_table", [](R& r) { TimeClone(r, r.m.Allocate(r.table, r.size())); }, {4, 1024});
    Add("clone_bytes", [](R& r) { TimeClone(r, r.m.Allocate(r.bytes, r.size())); }, {16, 64 << 10});
  }

  static void HoldAndRelease(M& m, V object) { m.Release(m.NewHandle(object)); }

  static void Roots() {
    Add("local", [](R& r) {
      r.Time([&] {
        const Local local(r.m, r.object);
        benchmark::ClobberMemory();
      });
    });
    Add("handle", [](R& r) { r.Time([&] { HoldAndRelease(r.m, r.object); }); });
    Add("handle_with_rival", [](R& r) { r.TimeWithRival(HoldAndRelease); });
    Add("handles",
        [](R& r) {
          std::vector<Handle> handles(r.size());
          r.Time([&] {
            for (Handle& handle : handles) handle = r.m.NewHandle(r.object);
            for (const Handle handle : handles) r.m.Release(handle);
          });
        },
        {100'000});
    Add("handle_get",
        [](R& r) { r.Time([&, handle = r.m.NewHandle(r.object)] { return r.m.Get(handle); }); });
    Add("handle_set",
        [](R& r) { r.Time([&, handle = r.m.NewHandle(r.object)] { r.m.Set(handle, r.far); }); });
    Add("weak_handle", [](R& r) { r.Time([&] { r.m.Release(r.m.NewWeakHandle(r.object)); }); });
    AddBothWays("weak_handle_get", [](R& r) {
      r.Time([&, handle = r.m.NewWeakHandle(r.object)] { return r.m.Get(handle); });
    });
    Add("pin", [](R& r) { r.Time([&] { r.m.Release(r.m.NewPin(r.object)); }); });
    Add("root_source", [](R& r) {
      r.Time([&] { r.heap->RemoveRootSource(r.heap->AddRootSource([](RootVisitor<Slots>&) {})); });
    });
  }

  static void References() {
    Add("new_reference", [](R& r) { r.Time([&] { return r.m.NewReference(r.weak, r.object); }); });
    Add("new_ephemeron",
        [](R& r) { r.Time([&] { return r.m.NewEphemeron(r.ephemeron, r.object, r.far); }); });
    AddBothWays("referent", [](R& r) {
      r.Time(
          [&, weak = r.Pinned(r.m.NewReference(r.weak, r.object))] { return r.m.Referent(weak); });
    });
    Add("take_from_empty_queue",
        [](R& r) { r.Time([&, queue = r.heap->NewQueue()] { return r.m.TakeCleared(queue); }); });
    // An object's whole life: allocated, registered, found dead and taken.
    Add("finalize", [](R& r) {
      r.Time([&] {
        r.m.RegisterFinalizer(r.m.Allocate(r.record));
        return r.m.TakeFinalizable();
      });
    });
  }

  static void Headers() {
    Add("hash", [](R& r) { r.Time([&] { return r.m.IdentityHash(r.object); }); });
    Add("hash_of_array",
        [](R& r) { r.Time([&, array = r.NewArray(4)] { return r.m.IdentityHash(array); }); });
    Add("allocate_and_hash",
        [](R& r) { r.Time([&] { return r.m.IdentityHash(r.m.Allocate(r.pair)); }); });
    Add("length", [](R& r) { r.Time([&, array = r.NewArray(4)] { return r.m.Length(array); }); });
    Add("set_runtime_bits", [](R& r) {
      uint32_t bits = 0;
      r.Time([&] { r.m.SetRuntimeBits(r.object, bits ^= 1); });
    });
  }

  static void LeaveAndEnter(M& m, V /*object*/) { const Blocking outside(m); }

  static void Threads() {
    Add("poll", [](R& r) { r.Time([&] { r.m.Poll(); }); });
    Add("leave_enter", [](R& r) { r.Time([&] { LeaveAndEnter(r.m, {}); }); });
    Add("leave_enter_with_rival", [](R& r) { r.TimeWithRival(LeaveAndEnter); });
    // Beside this many mutators that have left.
    Add("attach_detach",
        [](R& r) {
          const Blocking outside(r.m);
          std::vector<std::unique_ptr<M>> others(r.size());
          for (auto& other : others) (other = std::make_unique<M>(*r.heap))->Leave();
          r.Time([&] { const M mutator(*r.heap); });
        },
        {0, 1000});
  }

  static std::unique_ptr<Heap> NewHeap(uint64_t megabytes) {
    return Heap::Create({.max_heap_bytes = megabytes * kMB}).value();
  }

  static void Heaps() {
    static constexpr Sizes kMegabytes = {1, 512, 16 << 10};
    Add("create_heap", [](R& r) { r.Time([&] { NewHeap(r.size()); }); }, kMegabytes);
    Add(
        "create_heap_and_allocate",
        [](R& r) {
          r.Time([&] {
            const auto heap = NewHeap(r.size());
            M mutator(*heap);
            mutator.Allocate(heap->RegisterLayout({.slots = 2}).value());
          });
        },
        kMegabytes);
    Add("stats", [](R& r) { r.Time([&] { return r.heap->stats(); }); });
    Add("empty_young_pause", [](R& r) { r.Time([&] { r.m.Collect(Collection::kYoung); }); });
    Add("empty_full_pause", [](R& r) { r.Time([&] { r.m.Collect(Collection::kFull); }); });
  }
};

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  // The C library leaves the atomics out of its locks until a process has had a second thread.
  std::thread([] {}).join();
  tenure::bench::Operations<tenure::Narrow<>>::Register();
  tenure::bench::Operations<tenure::Wide<>>::Register();
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 2 : 0;
}
