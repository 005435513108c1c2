// Puts any Collector behind the interfaces of any_heap.h.

#ifndef TENURE_TESTS_CONFORMANCE_ADAPTER_H_
#define TENURE_TESTS_CONFORMANCE_ADAPTER_H_

#include <memory>
#include <utility>
#include <vector>

#include "tests/conformance/any_heap.h"

namespace tenure::test {

template <Collector Heap>
class HeapAdapter final : public AnyHeap {
 public:
  static Result<std::unique_ptr<AnyHeap>> Create(const Options& options) {
    Result<std::unique_ptr<Heap>> heap = Heap::Create(options);
    if (!heap.ok()) return heap.error();
    return std::unique_ptr<AnyHeap>(new HeapAdapter(std::move(heap).value()));
  }

  std::unique_ptr<AnyMutator> Attach() override {
    return std::unique_ptr<AnyMutator>(new Mutator(*heap_));
  }
  Result<Layout> RegisterLayout(const Shape& shape) override {
    return heap_->RegisterLayout(shape);
  }
  QueueId NewQueue() override { return heap_->NewQueue(); }
  std::unique_ptr<RootTable> NewRootTable(const RootTableShape& shape) override {
    return std::unique_ptr<RootTable>(new Table(*heap_, shape));
  }
  const Options& options() const override { return heap_->options(); }
  Stats stats() const override { return heap_->stats(); }
  void AddListener(Listener listener) override { heap_->AddListener(std::move(listener)); }
  void SetUsageThreshold(Pool pool, uint64_t bytes) override {
    heap_->SetUsageThreshold(pool, bytes);
  }
  void SetPauseObserver(PauseObserver observer) override {
    heap_->SetPauseObserver(std::move(observer));
  }

 private:
  using Typed = typename Heap::Value;
  class Mutator;
  class Table;

  explicit HeapAdapter(std::unique_ptr<Heap> heap) : heap_(std::move(heap)) {}

  static Typed In(Value value) {
    return Typed::FromWord(static_cast<typename Typed::Word>(value.word()));
  }
  static Value Out(Typed value) { return Value::FromWord(value.word()); }

  std::unique_ptr<Heap> heap_;
};

template <Collector Heap>
class HeapAdapter<Heap>::Mutator final : public AnyMutator {
 public:
  explicit Mutator(Heap& heap) : m_(heap) {}

  Value Allocate(const Layout& layout) override { return Out(m_.Allocate(layout)); }
  Value Allocate(const Layout& layout, size_t length) override {
    return Out(m_.Allocate(layout, length));
  }
  Value Clone(Value object) override { return Out(m_.Clone(In(object))); }
  Value Load(Value object, size_t slot) override { return Out(m_.Load(In(object), slot)); }
  void Store(Value object, size_t slot, Value value) override {
    m_.Store(In(object), slot, In(value));
  }
  Value Exchange(Value object, size_t slot, Value value) override {
    return Out(m_.Exchange(In(object), slot, In(value)));
  }
  Value CompareExchange(Value object, size_t slot, Value expected, Value desired) override {
    return Out(m_.CompareExchange(In(object), slot, In(expected), In(desired)));
  }
  void Copy(Value from, size_t from_slot, Value to, size_t to_slot, size_t count) override {
    m_.Copy(In(from), from_slot, In(to), to_slot, count);
  }
  void Fill(Value object, size_t slot, size_t count, Value value) override {
    m_.Fill(In(object), slot, count, In(value));
  }
  std::byte* Payload(Value object, size_t offset) override {
    return m_.Payload(In(object), offset);
  }
  size_t Length(Value object) override { return m_.Length(In(object)); }
  LayoutId LayoutOf(Value object) override { return m_.LayoutOf(In(object)); }
  uint32_t IdentityHash(Value object) override { return m_.IdentityHash(In(object)); }
  uint32_t RuntimeBits(Value object) override { return m_.RuntimeBits(In(object)); }
  void SetRuntimeBits(Value object, uint32_t bits) override { m_.SetRuntimeBits(In(object), bits); }
  void SampleAllocations(size_t mean_bytes, AllocationSampler<Value> sampler) override {
    m_.SampleAllocations(mean_bytes,
                         [sampler](Typed object, uint64_t size) { sampler(Out(object), size); });
  }

  void PushLocal(LocalLink& link) override { m_.PushLocal(link); }
  void PopLocal(LocalLink& link) override { m_.PopLocal(link); }
  Handle NewHandle(Value value) override { return m_.NewHandle(In(value)); }
  WeakHandle NewWeakHandle(Value value) override { return m_.NewWeakHandle(In(value)); }
  Pin NewPin(Value object) override { return m_.NewPin(In(object)); }
  Value Get(Handle handle) override { return Out(m_.Get(handle)); }
  Value Get(WeakHandle handle) override { return Out(m_.Get(handle)); }
  Value Get(Pin pin) override { return Out(m_.Get(pin)); }
  void Set(Handle handle, Value value) override { m_.Set(handle, In(value)); }
  void Release(Handle handle) override { m_.Release(handle); }
  void Release(WeakHandle handle) override { m_.Release(handle); }
  void Release(Pin pin) override { m_.Release(pin); }

  Value NewReference(const Layout& layout, Value referent) override {
    return Out(m_.NewReference(layout, In(referent)));
  }
  Value NewReference(const Layout& layout, Value referent, QueueId queue) override {
    return Out(m_.NewReference(layout, In(referent), queue));
  }
  Value NewEphemeron(const Layout& layout, Value key, Value value) override {
    return Out(m_.NewEphemeron(layout, In(key), In(value)));
  }
  Value NewEphemeron(const Layout& layout, Value key, Value value, QueueId queue) override {
    return Out(m_.NewEphemeron(layout, In(key), In(value), queue));
  }
  Value Referent(Value object) override { return Out(m_.Referent(In(object))); }
  Value EphemeronValue(Value object) override { return Out(m_.EphemeronValue(In(object))); }
  bool IsCleared(Value object) override { return m_.IsCleared(In(object)); }
  Value TakeCleared(QueueId queue) override { return Out(m_.TakeCleared(queue)); }
  bool RegisterFinalizer(Value object) override { return m_.RegisterFinalizer(In(object)); }
  Value TakeFinalizable() override { return Out(m_.TakeFinalizable()); }

  void Poll() override { m_.Poll(); }
  void Leave() override { m_.Leave(); }
  void Enter() override { m_.Enter(); }
  void Collect(Collection kind) override { m_.Collect(kind); }
  void RunCycleTo(CyclePoint point) override { m_.RunCycleTo(point); }
  void StepCycle(uint64_t objects) override { m_.StepCycle(objects); }
  void ReleaseCycle() override { m_.ReleaseCycle(); }
  void StepRefinement(uint64_t cards) override { m_.StepRefinement(cards); }
  void InjectCopyFailure(uint64_t every) override { m_.InjectCopyFailure(every); }
  void Inspect(const std::function<void(const Inspector&)>& look) override { m_.Inspect(look); }

 private:
  typename Heap::Mutator m_;
};

template <Collector Heap>
class HeapAdapter<Heap>::Table final : public RootTable {
 public:
  Table(Heap& heap, const RootTableShape& shape)
      : heap_(heap),
        shape_(shape),
        values_(shape.size),
        source_(heap.AddRootSource([this](auto& visitor) { Report(visitor); })) {}
  ~Table() override { heap_.RemoveRootSource(source_); }

  Value Get(size_t index) const override { return Out(values_[index]); }
  void Set(size_t index, Value value) override { values_[index] = In(value); }

 private:
  void Report(RootVisitor<typename Heap::Slots>& visitor) {
    shape_.on_call();
    for (int visit = 0; visit < shape_.visits; ++visit) {
      for (Typed& value : values_) visitor.Visit(value);
    }
    for (size_t i = 0; i < shape_.pinned; ++i) visitor.VisitPinned(values_[i]);
  }

  Heap& heap_;
  const RootTableShape shape_;
  std::vector<Typed> values_;
  const RootSourceId source_;
};

template <class Heap>
HeapType TypeOf(const char* collector, Build build, const char* slots) {
  return {collector, build, slots, Heap::Slots::kFormat, &HeapAdapter<Heap>::Create};
}

template <template <class> class Heap>
std::vector<HeapType> InEachFormat(const char* collector, Build build) {
  return {TypeOf<Heap<Narrow<>>>(collector, build, "Narrow"),
          TypeOf<Heap<Narrow<2>>>(collector, build, "NarrowTagged"),
          TypeOf<Heap<Wide<>>>(collector, build, "Wide"),
          TypeOf<Heap<NanBoxed>>(collector, build, "NanBoxed")};
}

}  // namespace tenure::test

#endif  // TENURE_TESTS_CONFORMANCE_ADAPTER_H_
