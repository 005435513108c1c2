// The collector interface behind virtual calls, so that a test is compiled once and runs on every
// heap type. adapter.h is the only code that is instantiated for each.

#ifndef TENURE_TESTS_CONFORMANCE_ANY_HEAP_H_
#define TENURE_TESTS_CONFORMANCE_ANY_HEAP_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tenure/spec/collector.h"

namespace tenure::test {

// The word of a value in any format. It cannot tell an immediate from a reference.
using Value = tenure::Value<Wide<>>;

class AnyMutator {
 public:
  using Value = test::Value;

  virtual ~AnyMutator() = default;

  virtual Value Allocate(const Layout& layout) = 0;
  virtual Value Allocate(const Layout& layout, size_t length) = 0;
  virtual Value Clone(Value object) = 0;
  virtual Value Load(Value object, size_t slot) = 0;
  virtual void Store(Value object, size_t slot, Value value) = 0;
  virtual Value Exchange(Value object, size_t slot, Value value) = 0;
  virtual Value CompareExchange(Value object, size_t slot, Value expected, Value desired) = 0;
  virtual void Copy(Value from, size_t from_slot, Value to, size_t to_slot, size_t count) = 0;
  virtual void Fill(Value object, size_t slot, size_t count, Value value) = 0;
  virtual std::byte* Payload(Value object, size_t offset) = 0;
  virtual size_t Length(Value object) = 0;
  virtual LayoutId LayoutOf(Value object) = 0;
  virtual uint32_t IdentityHash(Value object) = 0;
  virtual uint32_t RuntimeBits(Value object) = 0;
  virtual void SetRuntimeBits(Value object, uint32_t bits) = 0;
  virtual void SampleAllocations(size_t mean_bytes, AllocationSampler<Value> sampler) = 0;

  virtual void PushLocal(LocalLink& link) = 0;
  virtual void PopLocal(LocalLink& link) = 0;
  virtual Handle NewHandle(Value value) = 0;
  virtual WeakHandle NewWeakHandle(Value value) = 0;
  virtual Pin NewPin(Value object) = 0;
  virtual Value Get(Handle handle) = 0;
  virtual Value Get(WeakHandle handle) = 0;
  virtual Value Get(Pin pin) = 0;
  virtual void Set(Handle handle, Value value) = 0;
  virtual void Release(Handle handle) = 0;
  virtual void Release(WeakHandle handle) = 0;
  virtual void Release(Pin pin) = 0;

  virtual Value NewReference(const Layout& layout, Value referent) = 0;
  virtual Value NewReference(const Layout& layout, Value referent, QueueId queue) = 0;
  virtual Value NewEphemeron(const Layout& layout, Value key, Value value) = 0;
  virtual Value NewEphemeron(const Layout& layout, Value key, Value value, QueueId queue) = 0;
  virtual Value Referent(Value object) = 0;
  virtual Value EphemeronValue(Value object) = 0;
  virtual bool IsCleared(Value object) = 0;
  virtual Value TakeCleared(QueueId queue) = 0;
  virtual bool RegisterFinalizer(Value object) = 0;
  virtual Value TakeFinalizable() = 0;

  virtual void Poll() = 0;
  virtual void Leave() = 0;
  virtual void Enter() = 0;
  virtual void Collect(Collection kind) = 0;
  virtual void RunCycleTo(CyclePoint point) = 0;
  virtual void StepCycle(uint64_t objects) = 0;
  virtual void ReleaseCycle() = 0;
  virtual void StepRefinement(uint64_t cards) = 0;
  virtual void InjectCopyFailure(uint64_t every) = 0;
  virtual void Inspect(const std::function<void(const Inspector&)>& look) = 0;
};

// A runtime's own table of values, reported by a root source for as long as the table lives.
class RootTable {
 public:
  virtual ~RootTable() = default;

  virtual Value Get(size_t index) const = 0;
  virtual void Set(size_t index, Value value) = 0;
};

struct RootTableShape {
  size_t size = 0;
  size_t pinned = 0;  // The source pins this many, from the first, after it has visited them all.
  int visits = 1;     // How often it visits each.
  std::function<void()> on_call = [] {};
};

class AnyHeap {
 public:
  virtual ~AnyHeap() = default;

  virtual std::unique_ptr<AnyMutator> Attach() = 0;
  virtual Result<Layout> RegisterLayout(const Shape& shape) = 0;
  virtual QueueId NewQueue() = 0;
  virtual std::unique_ptr<RootTable> NewRootTable(const RootTableShape& shape) = 0;
  virtual const Options& options() const = 0;
  virtual Stats stats() const = 0;
  virtual void AddListener(Listener listener) = 0;
  virtual void SetUsageThreshold(Pool pool, uint64_t bytes) = 0;
  virtual void SetPauseObserver(PauseObserver observer) = 0;
};

enum class Build : uint8_t { kRef, kProduction, kChecked };

struct HeapType {
  std::string collector;
  Build build;
  std::string slots;
  SlotFormat format;
  Result<std::unique_ptr<AnyHeap>> (*create)(const Options&);
};

// Each build in each slot format.
std::vector<HeapType> RefHeapTypes();
std::vector<HeapType> ProductionHeapTypes();
std::vector<HeapType> CheckedHeapTypes();

}  // namespace tenure::test

#endif  // TENURE_TESTS_CONFORMANCE_ANY_HEAP_H_
