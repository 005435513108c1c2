// The interface that every collector implements. A program names its heap type once:
//
//   using Heap = tenure::G1Heap<>;                  // or tenure::RefHeap<>
//   auto heap = Heap::Create(options).value();
//   Layout pair = heap->RegisterLayout({.slots = 2}).value();
//   Heap::Mutator mutator(*heap);
//   Local head(mutator, mutator.Allocate(pair));
//   Heap::Value tail = mutator.Allocate(pair);      // May move `head`, which is why it is a Local.
//   mutator.Store(head, 1, tail);
//
// Operations marked SAFEPOINT may collect or wait for a collection. After one, references outside
// roots and all payload pointers are stale, unless their object is pinned. The operation's own
// arguments are safe. No other operation is a safepoint.
//
// Misuse stops a checked build, and `ref`, with a message that holds one of the phrases in
// namespace misuse.

#ifndef TENURE_SPEC_COLLECTOR_H_
#define TENURE_SPEC_COLLECTOR_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "tenure/spec/events.h"
#include "tenure/spec/inspector.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/options.h"
#include "tenure/spec/result.h"
#include "tenure/spec/roots.h"
#include "tenure/spec/slots.h"

namespace tenure {

namespace misuse {
inline constexpr std::string_view kUnattached = "the thread is not attached to the heap";
inline constexpr std::string_view kTwoMutators = "the thread is already in the heap";
inline constexpr std::string_view kNotAnObject = "null or an immediate used as an object";
inline constexpr std::string_view kStale = "stale reference used after a safepoint";
inline constexpr std::string_view kSlotRange = "slot out of range";
inline constexpr std::string_view kPayloadRange = "payload offset out of range";
inline constexpr std::string_view kWrongKind = "operation does not fit the object's layout";
inline constexpr std::string_view kLocalOrder = "locals ended out of order";
inline constexpr std::string_view kRawWrite = "a slot was written around the interface";
inline constexpr std::string_view kExternalBytes = "more external bytes removed than were added";
inline constexpr std::string_view kStillAttached = "heap destroyed with a mutator attached";
}  // namespace misuse

enum class Collection : uint8_t {
  kYoung,  // One pause that takes no old region.
  kMixed,  // Pauses up to and including one that takes old regions; one young pause if none wait.
  kFull,   // Leaves every survivor old and every finalizer due that can be. Keeps soft references.
};

// Where a concurrent cycle can be held.
enum class CyclePoint : uint8_t {
  kStarted,   // Just after Concurrent Start.
  kTraced,    // Just before Remark.
  kRemarked,  // Just after Remark.
  kRebuilt,   // Just before Cleanup.
  kIdle,      // Finished. Nothing is held here.
};

// Called on the allocating thread with the new object and its size. It must not reach a safepoint.
template <class Value>
using AllocationSampler = std::function<void(Value, uint64_t)>;

// `object` is a reference; `value` may also be null or an immediate.
template <class M, class V = typename M::Value>
concept AllocatesAndAccesses = requires(M m, const Layout& layout, V object, V value, size_t n) {
  // SAFEPOINT. A zeroed object of a plain layout, with `n` tail elements. Null if it cannot be
  // had; the heap stays usable. A size that could never fit is refused without collecting.
  { m.Allocate(layout) } -> std::same_as<V>;
  { m.Allocate(layout, n) } -> std::same_as<V>;
  // As Allocate, but it never collects or waits for a collection. Null if there is no free memory.
  { m.TryAllocate(layout) } -> std::same_as<V>;
  { m.TryAllocate(layout, n) } -> std::same_as<V>;
  // SAFEPOINT. A shallow copy of a plain object that has no native hooks, without its hash,
  // finalizer or runtime bits.
  { m.Clone(object) } -> std::same_as<V>;

  // Slot `n`, atomically. Loads acquire and stores release.
  { m.Load(object, n) } -> std::same_as<V>;
  m.Store(object, n, value);
  // Each gives what the slot held. CompareExchange(object, slot, expected, desired) stored if that
  // equals `expected`.
  { m.Exchange(object, n, value) } -> std::same_as<V>;
  { m.CompareExchange(object, n, value, value) } -> std::same_as<V>;
  // Copy(from, from_slot, to, to_slot, count) and Fill(object, slot, count, value), slot by slot.
  // The ranges may overlap.
  m.Copy(object, n, object, n, n);
  m.Fill(object, n, n, value);

  // The bytes at one of Geometry's offsets. The collector gives them no ordering of their own.
  { m.Payload(object, n) } -> std::same_as<std::byte*>;
  // Of an object with a tail.
  { m.Length(object) } -> std::same_as<size_t>;
  { m.LayoutOf(object) } -> std::same_as<LayoutId>;
  // Never 0, and the same for the object's whole life.
  { m.IdentityHash(object) } -> std::same_as<uint32_t>;
  // Three bits that are the runtime's own, at first 0.
  { m.RuntimeBits(object) } -> std::same_as<uint32_t>;
  m.SetRuntimeBits(object, uint32_t{});

  // Samples about one allocation in each `n` bytes, at random distances. 0 turns it off.
  m.SampleAllocations(n, AllocationSampler<V>());
};

template <class M, class V = typename M::Value>
concept HoldsRoots =
    requires(M m, V object, V value, LocalLink& link, Handle handle, WeakHandle weak, Pin pin) {
      // For Local.
      m.PushLocal(link);
      m.PopLocal(link);

      { m.NewHandle(value) } -> std::same_as<Handle>;
      { m.Get(handle) } -> std::same_as<V>;
      m.Set(handle, value);
      m.Release(handle);

      { m.NewWeakHandle(value) } -> std::same_as<WeakHandle>;
      { m.Get(weak) } -> std::same_as<V>;
      m.Release(weak);
      // For each value that the program takes out of a WeakSource's table, before a safepoint.
      m.KeepAlive(value);

      // An object may be pinned many times. A pin never delays a collection.
      { m.NewPin(object) } -> std::same_as<Pin>;
      { m.Get(pin) } -> std::same_as<V>;
      m.Release(pin);
    };

// Each collection decides in the order soft, weak, final, phantom. A reference object that is
// reached only through a finalizer is decided with the phantoms, as are ephemerons. An immediate
// referent or key never dies; a null one makes an object that is already cleared.
template <class M, class V = typename M::Value>
concept HasReferences = requires(M m, const Layout& layout, V object, V value, QueueId queue) {
  // SAFEPOINT. A reference object of a soft, weak or phantom layout, and an ephemeron (key, value),
  // with an empty tail; or null, like Allocate. Once cleared it joins `queue`, which may be left
  // out.
  { m.NewReference(layout, value, queue) } -> std::same_as<V>;
  { m.NewEphemeron(layout, value, value, queue) } -> std::same_as<V>;
  // The referent of a soft or weak reference or the key of an ephemeron, and an ephemeron's value.
  // Null once cleared.
  { m.Referent(object) } -> std::same_as<V>;
  { m.EphemeronValue(object) } -> std::same_as<V>;
  // Of any reference object. Does not keep the referent alive.
  { m.IsCleared(object) } -> std::same_as<bool>;
  // The reference object that has waited longest, or null.
  { m.TakeCleared(queue) } -> std::same_as<V>;

  // False, and no effect, if the object has ever been registered.
  { m.RegisterFinalizer(object) } -> std::same_as<bool>;
  // The object whose finalizer has been due longest, or null. Due objects are roots.
  { m.TakeFinalizable() } -> std::same_as<V>;
};

// All SAFEPOINTS. A collector without some phase does the nearest thing it has, or nothing.
template <class M>
concept Cooperates = requires(M m, uint64_t n, std::function<void(const Inspector&)> look,
                              std::function<void(typename M::Value)> visit) {
  // A mutator that runs long without allocating must poll, or pauses wait for it.
  m.Poll();
  // See Blocking. A mutator may enter on another thread than it left on.
  m.Leave();
  m.Enter();
  m.Collect(Collection::kFull);
  // Collects fully, and with the world still stopped visits each object that is left. `visit` may
  // use the mutator, short of allocating or reaching a safepoint.
  m.ForEachLiveObject(visit);
  // Counts memory that objects own outside the heap, until RemoveExternalBytes. It collects before
  // the count has grown by more than the largest of ExternalMemoryStep, the count itself and the
  // heap's use.
  m.AddExternalBytes(n);

  // Runs the concurrent cycle, on this thread, up to a point, and holds it there; a point already
  // passed means the next cycle's. A hold yields to a full collection or a stalled allocation.
  m.RunCycleTo(CyclePoint::kIdle);
  // Holds a running cycle and advances it by about `n` objects, but never through a pause.
  m.StepCycle(n);
  m.ReleaseCycle();
  // Swaps the card tables unless a sweep is under way, then sweeps about `n` dirty cards.
  m.StepRefinement(n);
  // Makes every Nth evacuation copy fail. 0 turns it off.
  m.InjectCopyFailure(n);
  // Stops the world for `look`. It is not counted as a pause.
  m.Inspect(look);
};

// The heap's own operations may be called on any thread, attached or not; none is a safepoint.
template <class H>
concept Collector =
    requires(H heap, const Options& options, const Shape& shape,
             NativeHooks<typename H::Slots> hooks, RootSource<typename H::Slots> source,
             WeakSource<typename H::Slots> weak_source, RootSourceId source_id) {
      requires std::same_as<typename H::Value, Value<typename H::Slots>>;

      // Constructing a mutator attaches the calling thread and destroying it detaches; both are
      // SAFEPOINTS. A thread has at most one mutator in a heap at a time, not counting those that
      // have left. All mutators are destroyed, in the heap or having left it, before their heap.
      requires std::constructible_from<typename H::Mutator, H&>;
      requires AllocatesAndAccesses<typename H::Mutator>;
      requires HoldsRoots<typename H::Mutator>;
      requires HasReferences<typename H::Mutator>;
      requires Cooperates<typename H::Mutator>;

      { H::Create(options) } -> std::same_as<Result<std::unique_ptr<H>>>;
      { heap.RegisterLayout(shape) } -> std::same_as<Result<Layout>>;
      { heap.RegisterLayout(shape, hooks) } -> std::same_as<Result<Layout>>;
      { heap.NewQueue() } -> std::same_as<QueueId>;
      // Once RemoveRootSource returns, neither the source nor what it reported is used again.
      { heap.AddRootSource(source) } -> std::same_as<RootSourceId>;
      { heap.AddWeakSource(weak_source) } -> std::same_as<RootSourceId>;
      heap.RemoveRootSource(source_id);
      heap.RemoveExternalBytes(uint64_t{});

      // As resolved.
      { heap.options() } -> std::same_as<const Options&>;
      { heap.stats() } -> std::same_as<Stats>;
      heap.AddListener(Listener());
      // On the pool's usage after a pause. 0 turns it off.
      heap.SetUsageThreshold(Pool::kOld, uint64_t{});
      // Before the first mutator attaches.
      heap.SetPauseObserver(PauseObserver());
    };

}  // namespace tenure

#endif  // TENURE_SPEC_COLLECTOR_H_
