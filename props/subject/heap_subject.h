// Makes a Subject of any heap that satisfies spec/collector.h.

#ifndef TENURE_PROPS_SUBJECT_HEAP_SUBJECT_H_
#define TENURE_PROPS_SUBJECT_HEAP_SUBJECT_H_

#include <cstring>
#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "props/subject/heap_tables.h"
#include "props/subject/subject.h"

namespace tenure::props {

// What a heap's actors share.
template <Collector Heap>
struct HeapState : HeapTables {
  // The heap has the source only while some root is in it.
  void CountSourceRoots(int change) {
    source_roots += change;
    if (source_roots > 0 && !source) {
      source.emplace();  // Claimed first: another actor may run during the call.
      source = heap->AddRootSource([this](auto& visitor) {
        for (Root root = 0; root < roots.size(); ++root) {
          if (roots[root].holder == Holder::kSource) visitor.Visit(source_values[root]);
          if (roots[root].holder == Holder::kPinningSource) {
            visitor.VisitPinned(source_values[root]);
          }
          if (roots[root].holder == Holder::kRange) {
            visitor.VisitAmbiguous(std::as_bytes(std::span(&roots[root].range, 1)));
          }
        }
      });
    } else if (source_roots == 0 && source) {
      heap->RemoveRootSource(*std::exchange(source, std::nullopt));
    }
  }

  QueueId Queue(QueueNumber number) {
    if (number != 0 && Grown(queues, number) == QueueId::kNone) {
      const QueueId queue = heap->NewQueue();
      if (queues[number] == QueueId::kNone) queues[number] = queue;
    }
    return Grown(queues, number);
  }

  std::vector<typename Heap::Value> source_values;
  std::deque<std::vector<typename Heap::Value>> native_slots = {{}};  // By serial number.
  std::function<void(uint32_t)> on_destroy;
  int source_roots = 0;
  std::optional<RootSourceId> source;
  std::unique_ptr<Heap> heap;  // Last, so that its threads stop while the tables still stand.
};

template <Collector Heap>
class HeapActor : public Actor {
 public:
  using Value = typename Heap::Value;

  explicit HeapActor(HeapState<Heap>& state) : state_(state), mutator_(*state.heap) {}

  ~HeapActor() override {
    for (Root root = 0; root < state_.roots.size() && !locals_.empty(); ++root) {
      if (state_.roots[root].local_owner == this) HeapActor::Hold(root, Holder::kHandle);
    }
    for (; !locals_.empty(); locals_.pop_back()) mutator_.PopLocal(locals_.back());
  }

  RawWord Allocate(Root to, Blueprint blueprint) override {
    const HeapType& type = state_.types[blueprint.type];
    return Adopt(to, type,
                 type.layout.has_tail() ? mutator_.Allocate(type.layout, blueprint.length)
                                        : mutator_.Allocate(type.layout));
  }
  RawWord TryAllocate(Root to, Blueprint blueprint) override {
    const HeapType& type = state_.types[blueprint.type];
    return Adopt(to, type, mutator_.TryAllocate(type.layout, blueprint.length));
  }
  RawWord Clone(Root to, Root object) override { return Put(to, mutator_.Clone(Get(object))); }
  void SampleAllocations(uint64_t every, std::function<void(RawWord, uint64_t)> sample) override {
    mutator_.SampleAllocations(every, [sample = std::move(sample)](Value object, uint64_t size) {
      sample(object.word(), size);
    });
  }

  RawWord Assign(Root to, Root value) override { return Put(to, Get(value)); }
  void AssignImmediate(Root to, RawWord immediate) override { Put(to, FromRaw(immediate)); }
  void Hold(Root root, Holder holder) override {
    const Value value = Get(root);
    Put(root, {});
    const RootCell before = std::exchange(state_.roots[root], {.holder = holder});
    RootCell& cell = state_.roots[root];
    if (holder == Holder::kLocal) {
      // Locals end in reverse order, so a link that is given up stays in its chain, as null.
      cell.local = before.local_owner == this ? before.local : NewLocal();
      cell.local_owner = this;
    } else if (before.local_owner == this) {
      spare_locals_.push_back(before.local);
    }
    if (before.handle != Handle()) mutator_.Release(before.handle);
    state_.CountSourceRoots(int{cell.in_source()} - int{before.in_source()});
    Put(root, value);
  }

  RawWord Load(Root to, Place place) override {
    return Put(to, LoadSlot(Get(place.object), place.slot));
  }
  RawWord LoadFrom(RawWord word, uint64_t slot) override {
    const Value object = FromRaw(word);
    if constexpr (MovesConcurrently<Heap>)
      return state_.heap->PeekSlot(word, TypeOf(object).Slot(slot));
    return mutator_.Load(object, TypeOf(object).Slot(slot)).word();
  }
  void Store(Place place, Root value) override {
    StoreSlot(Get(place.object), place.slot, Get(value));
  }
  RawWord Exchange(Root to, Place place, Root value) override {
    const Value object = Get(place.object);
    if (Value* native = NativeSlots(object))
      return Put(to, std::exchange(native[place.slot], Get(value)));
    return Put(to, mutator_.Exchange(object, TypeOf(object).Slot(place.slot), Get(value)));
  }
  RawWord CompareExchange(Place place, Root expected, Root desired) override {
    const Value object = Get(place.object);
    if (Value* native = NativeSlots(object)) {
      const Value found = native[place.slot];
      if (found == Get(expected)) native[place.slot] = Get(desired);
      return found.word();
    }
    const size_t slot = TypeOf(object).Slot(place.slot);
    return mutator_.CompareExchange(object, slot, Get(expected), Get(desired)).word();
  }
  void Copy(Place from, Place to, uint64_t count) override {
    const Value source = Get(from.object);
    const Value target = Get(to.object);
    if (NativeSlots(source) != nullptr || NativeSlots(target) != nullptr) {
      std::vector<Value> values(count);
      for (uint64_t i = 0; i < count; ++i) values[i] = LoadSlot(source, from.slot + i);
      for (uint64_t i = 0; i < count; ++i) StoreSlot(target, to.slot + i, values[i]);
      return;
    }
    for (const CopyRun& run :
         SplitCopy(TypeOf(source), from.slot, TypeOf(target), to.slot, count)) {
      mutator_.Copy(source, run.from, target, run.to, run.count);
    }
  }
  void Fill(Place first, uint64_t count, Root value) override {
    const Value object = Get(first.object);
    if (Value* native = NativeSlots(object))
      return void(std::fill_n(native + first.slot, count, Get(value)));
    const HeapType& type = TypeOf(object);
    for (const CopyRun& run : SplitCopy(type, first.slot, type, first.slot, count)) {
      mutator_.Fill(object, run.to, run.count, Get(value));
    }
  }
  void VisitPayload(Root root, PayloadVisitor visit) override {
    const Value object = Get(root);
    TypeOf(object).VisitPayload(
        LengthOf(object), [&](size_t offset) { return mutator_.Payload(object, offset); }, visit);
  }
  Description Describe(Root root) override {
    const Value object = Get(root);
    return {{TypeOf(object).id, LengthOf(object)}, mutator_.RuntimeBits(object), SerialOf(object)};
  }
  uint32_t IdentityHash(Root object) override { return mutator_.IdentityHash(Get(object)); }
  void SetRuntimeBits(Root object, uint32_t bits) override {
    mutator_.SetRuntimeBits(Get(object), bits);
  }

  RawWord NewReference(Root to, TypeId type, Root referent, Root value,
                       QueueNumber number) override {
    const QueueId queue = state_.Queue(number);
    const Layout& layout = state_.types[type].layout;
    return Put(to, layout.kind == ObjectKind::kEphemeron
                       ? mutator_.NewEphemeron(layout, Get(referent), Get(value), queue)
                       : mutator_.NewReference(layout, Get(referent), queue));
  }
  RawWord Referent(Root to, Root reference) override {
    return Put(to, mutator_.Referent(Get(reference)));
  }
  RawWord EphemeronValue(Root to, Root ephemeron) override {
    return Put(to, mutator_.EphemeronValue(Get(ephemeron)));
  }
  bool IsCleared(Root reference) override { return mutator_.IsCleared(Get(reference)); }
  RawWord TakeCleared(Root to, QueueNumber queue) override {
    return Put(to, mutator_.TakeCleared(state_.Queue(queue)));
  }
  bool RegisterFinalizer(Root object) override { return mutator_.RegisterFinalizer(Get(object)); }
  RawWord TakeFinalizable(Root to) override { return Put(to, mutator_.TakeFinalizable()); }

  void NewPin(PinId pin, Root object) override {
    Grown(state_.pins, pin) = mutator_.NewPin(Get(object));
  }
  RawWord LoadPin(Root to, PinId pin) override { return Put(to, mutator_.Get(state_.pins[pin])); }
  void ReleasePin(PinId pin) override { mutator_.Release(state_.pins[pin]); }
  void NewWeak(WeakId weak, Root value) override {
    Grown(state_.weak_handles, weak) = mutator_.NewWeakHandle(Get(value));
  }
  void NewWeakEntry(WeakId weak, Root value) override {
    const RawWord word = Get(value).word();
    Grown(state_.weak_handles, weak) = {};
    Grown(state_.weak_table, weak) = word;
  }
  RawWord LoadWeak(Root to, WeakId weak) override {
    const WeakHandle handle = state_.weak_handles[weak];
    if (handle != WeakHandle()) return Put(to, mutator_.Get(handle));
    const Value entry = FromRaw(state_.weak_table[weak]);
    mutator_.KeepAlive(entry);
    return Put(to, entry);
  }
  void ReleaseWeak(WeakId weak) override {
    const WeakHandle handle = state_.weak_handles[weak];
    if (handle != WeakHandle()) return mutator_.Release(handle);
    state_.weak_table[weak] = 0;
  }

  void Poll() override { mutator_.Poll(); }
  void Leave() override { mutator_.Leave(); }
  void Enter() override { mutator_.Enter(); }
  void Collect(Collection collection) override { mutator_.Collect(collection); }
  void ForEachLiveObject(absl::FunctionRef<void(RawWord)> visit) override {
    mutator_.ForEachLiveObject([&](Value object) { visit(object.word()); });
  }
  void AddExternalBytes(uint64_t bytes) override { mutator_.AddExternalBytes(bytes); }
  void RunCycleTo(CyclePoint point) override { mutator_.RunCycleTo(point); }
  void StepCycle(uint64_t objects) override { mutator_.StepCycle(objects); }
  void ReleaseCycle() override { mutator_.ReleaseCycle(); }
  void StepRefinement(uint64_t cards) override { mutator_.StepRefinement(cards); }
  void InjectCopyFailure(uint64_t every) override { mutator_.InjectCopyFailure(every); }
  void Inspect(absl::FunctionRef<void(const View&)> look) override {
    mutator_.Inspect([&](const Inspector& inspector) { look(HeapView(state_, inspector)); });
  }

 protected:
  static Value FromRaw(RawWord word) {
    return Value::FromWord(static_cast<typename Value::Word>(word));
  }

  Value Get(Root root) {
    const RootCell& cell = state_.roots[root];
    if (cell.in_source()) return state_.source_values[root];
    if (cell.holder == Holder::kLocal) return FromRaw(cell.local->word);
    return cell.handle == Handle() ? Value() : mutator_.Get(cell.handle);
  }

  RawWord Put(Root root, Value value) {
    RootCell& cell = state_.roots[root];
    if (cell.in_source()) {
      state_.source_values[root] = value;
      if (cell.holder == Holder::kRange)
        cell.range = root % 2 == 0 ? value.word() : AddressInside(value);
    } else if (cell.holder == Holder::kLocal) {
      cell.local->word = value.word();
    } else if (cell.handle != Handle()) {
      mutator_.Set(cell.handle, value);
    } else if (root != kNull && !value.is_null()) {
      cell.handle = mutator_.NewHandle(value);
    }
    return value.word();
  }

  const HeapType& TypeOf(Value object) { return state_.TypeOf(mutator_.LayoutOf(object)); }
  uint64_t LengthOf(Value object) {
    return TypeOf(object).layout.has_tail() ? mutator_.Length(object) : 0;
  }

  uint64_t AddressInside(Value value) {
    if (!value.is_reference()) return 0;
    return reinterpret_cast<uintptr_t>(mutator_.Payload(value, TypeOf(value).layout.FixedBytes())) -
           1;
  }

  RawWord Adopt(Root to, const HeapType& type, Value object) {
    if (type.hooks != Hooks::kNone && !object.is_null()) {
      const auto serial = static_cast<uint32_t>(state_.native_slots.size());
      state_.native_slots.emplace_back(type.hooks == Hooks::kTraced ? type.shape.slots : 0);
      std::memcpy(mutator_.Payload(object, type.SerialOffset()), &serial, sizeof(serial));
    }
    return Put(to, object);
  }
  uint32_t SerialOf(Value object) {
    const HeapType& type = TypeOf(object);
    return type.hooks == Hooks::kNone ? 0
                                      : ReadSerial(mutator_.Payload(object, type.SerialOffset()));
  }
  // Null unless the object has slots outside the heap.
  Value* NativeSlots(Value object) {
    if (state_.native_slots.size() == 1 || TypeOf(object).hooks != Hooks::kTraced) return nullptr;
    return state_.native_slots.at(SerialOf(object)).data();
  }
  Value LoadSlot(Value object, uint64_t slot) {
    const Value* native = NativeSlots(object);
    return native != nullptr ? native[slot] : mutator_.Load(object, TypeOf(object).Slot(slot));
  }
  void StoreSlot(Value object, uint64_t slot, Value value) {
    Value* native = NativeSlots(object);
    if (native == nullptr) return mutator_.Store(object, TypeOf(object).Slot(slot), value);
    native[slot] = value;
  }

  LocalLink* NewLocal() {
    if (spare_locals_.empty()) {
      mutator_.PushLocal(locals_.emplace_back());
      return &locals_.back();
    }
    LocalLink* link = spare_locals_.back();
    spare_locals_.pop_back();
    return link;
  }

  HeapState<Heap>& state_;
  typename Heap::Mutator mutator_;
  std::deque<LocalLink> locals_;
  std::vector<LocalLink*> spare_locals_;
};

// The oracle's tests put in an actor that is wrong.
template <Collector Heap, class ActorType = HeapActor<Heap>>
class HeapSubject final : public Subject {
 public:
  // `declared` says what differs between collectors; this adds what follows from the heap's type.
  static Target Declare(Target declared, std::string slots) {
    declared.slots = std::move(slots);
    declared.immediate_mask = Heap::Slots::kFormat.immediate_mask;
    declared.features = Features::All().With(Feature::kImmediates, declared.immediate_mask != 0);
    declared.create = [](Setup setup) -> Result<std::unique_ptr<Subject>> {
      Result<std::unique_ptr<Heap>> heap = Heap::Create(setup.options);
      if (!heap.ok()) return heap.error();
      return {std::make_unique<HeapSubject>(std::move(heap).value(), std::move(setup))};
    };
    return declared;
  }

  HeapSubject(std::unique_ptr<Heap> heap, Setup setup) {
    state_.heap = std::move(heap);
    state_.format = Heap::Slots::kFormat;
    state_.roots.resize(setup.roots);
    state_.source_values.resize(setup.roots);
    state_.peek_source_root = [this](Root root) { return state_.source_values[root].word(); };
    state_.peek_native_slot = [this](uint32_t serial, size_t slot) {
      return state_.native_slots.at(serial).at(slot).word();
    };
    state_.on_destroy = std::move(setup.on_destroy);
    state_.heap->AddWeakSource([this](const auto& whereabouts) {
      for (RawWord& entry : state_.weak_table) {
        entry = whereabouts(Heap::Value::FromWord(static_cast<typename Heap::Value::Word>(entry)))
                    .word();
      }
    });
    state_.heap->SetPauseObserver([this, on_pause = std::move(setup.on_pause)](
                                      PauseKind kind, Cause cause, const Inspector& inspector) {
      on_pause(kind, cause, HeapView(state_, inspector));
    });
  }

  std::unique_ptr<Actor> Attach() override { return std::make_unique<ActorType>(state_); }
  Result<TypeId> AddType(const Shape& shape, Hooks hooks) override {
    const auto serial_in = [](std::span<const std::byte> bytes) {
      return ReadSerial(bytes.last(sizeof(uint32_t)).data());
    };
    NativeHooks<typename Heap::Slots> natives;
    if (hooks != Hooks::kNone) {
      natives.destroy = [&state = state_, serial_in](auto bytes) {
        state.on_destroy(serial_in(bytes));
      };
    }
    if (hooks == Hooks::kTraced) {
      natives.trace = [&state = state_, serial_in](auto bytes, auto& visitor) {
        for (auto& value : state.native_slots.at(serial_in(bytes))) visitor.Visit(value);
      };
    }
    const Result<Layout> layout =
        state_.heap->RegisterLayout(HeapType::ShapeInHeap(shape, hooks), natives);
    if (!layout.ok()) return layout.error();
    return state_.AddType(shape, layout.value(), hooks);
  }
  uint64_t SizeOf(Blueprint blueprint) const override {
    return state_.types[blueprint.type].layout.SizeOf(blueprint.length);
  }
  void AddListener(Listener listener) override { state_.heap->AddListener(std::move(listener)); }
  void SetOldThreshold(uint64_t bytes) override {
    state_.heap->SetUsageThreshold(Pool::kOld, bytes);
  }
  void RemoveExternalBytes(uint64_t bytes) override { state_.heap->RemoveExternalBytes(bytes); }
  void Glimpse(absl::FunctionRef<void(const View&)> look) const override {
    if constexpr (CanBeGlimpsed<Heap>) {
      state_.heap->Glimpse([&](const Inspector& inspector) { look(HeapView(state_, inspector)); });
    }
  }
  RawWord ForwardeeOf(RawWord word) const override {
    if constexpr (MovesConcurrently<Heap>) return state_.heap->PeekForwardee(word);
    return word;
  }
  const Options& options() const override { return state_.heap->options(); }
  Stats stats() const override { return state_.heap->stats(); }

 private:
  HeapState<Heap> state_;
};

// One collector at each slot format that the kit checks.
template <template <class> class Heap>
std::vector<Target> AtEachSlotFormat(const Target& declared) {
  return {HeapSubject<Heap<Narrow<>>>::Declare(declared, "narrow"),
          HeapSubject<Heap<Wide<>>>::Declare(declared, "wide"),
          HeapSubject<Heap<Narrow<2>>>::Declare(declared, "tagged"),
          HeapSubject<Heap<NanBoxed>>::Declare(declared, "nan-boxed")};
}

}  // namespace tenure::props

#endif  // TENURE_PROPS_SUBJECT_HEAP_SUBJECT_H_
