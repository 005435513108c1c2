// The inline paths of a mutator: allocation, loads and stores. spec/collector.h documents them.

#ifndef TENURE_FAST_HEAP_MUTATOR_H_
#define TENURE_FAST_HEAP_MUTATOR_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenure/fast/heap/mutator_core.h"
#include "tenure/spec/barriers.h"
#include "tenure/spec/collector.h"
#include "tenure/spec/colours.h"

namespace tenure::fast::inline TENURE_BUILD {

template <class Slots, class Kind>
class BasicHeap;

// What a collector needs of its mutators.
struct Barriers {
  bool log = false;      // SATB, for marking beside them.
  bool colours = false;  // For moving objects beside them. Without colours, they mark cards.
};

template <class Slots, Barriers kBarriers>
class BasicMutator : public MutatorCore {
 public:
  using Value = tenure::Value<Slots>;

  template <class Kind>
    requires std::same_as<typename BasicHeap<Slots, Kind>::Mutator, BasicMutator>
  explicit BasicMutator(BasicHeap<Slots, Kind>& heap) : MutatorCore(heap) {}

  [[gnu::always_inline]] Value Allocate(const Layout& layout) {
    CheckLayout(layout, 0, KindsOf(ObjectKind::kPlain));
    return Bump(layout, 0, layout.inline_empty_size);
  }
  [[gnu::always_inline]] Value Allocate(const Layout& layout, size_t length) {
    CheckLayout(layout, length, KindsOf(ObjectKind::kPlain));
    if (length > header::kMaxLength) [[unlikely]] {
      return Wrap(AllocateSlowly(layout.empty_header, length));
    }
    return Bump(layout, length, layout.InlineSizeOf(length));
  }
  Value TryAllocate(const Layout& layout, size_t length = 0) {
    CheckLayout(layout, length, KindsOf(ObjectKind::kPlain));
    if (length > header::kMaxLength) return Wrap(TryAllocateSlowly(layout.empty_header, length));
    return Bump</*kMayCollect=*/false>(layout, length, layout.InlineSizeOf(length));
  }
  Value Clone(Value object) {
    return Wrap(
        CloneWith(object.word(), [this](uint64_t from, uint64_t to, size_t first, size_t count) {
          Copy(Wrap(from), first, Wrap(to), first, count);
        }));
  }

  [[gnu::always_inline]] Value Load(Value object, size_t slot) {
    CheckSlots(object.word(), slot, 1);
    Machine machine(*this);
    return Wrap(barrier::Load(machine, SlotOf(object, slot)));
  }
  [[gnu::always_inline, gnu::flatten]] void Store(Value object, size_t slot, Value value) {
    Machine machine = ForWriting(object, slot, 1, value);
    barrier::Store(machine, object.word(), SlotOf(object, slot), value.word());
  }
  Value Exchange(Value object, size_t slot, Value value) {
    Machine machine = ForWriting(object, slot, 1, value);
    return Wrap(barrier::Exchange(machine, object.word(), SlotOf(object, slot), value.word()));
  }
  Value CompareExchange(Value object, size_t slot, Value expected, Value desired) {
    Machine machine = ForWriting(object, slot, 1, desired);
    return Wrap(barrier::CompareExchange(machine, object.word(), SlotOf(object, slot),
                                         expected.word(), desired.word()));
  }
  void Copy(Value from, size_t from_slot, Value to, size_t to_slot, size_t count) {
    CheckSlots(from.word(), from_slot, count);
    Machine machine = ForWriting(to, to_slot, count, {});
    const Offset source = SlotOf(from, from_slot);
    const Offset target = SlotOf(to, to_slot);
    if (from == to && from_slot < to_slot) {
      barrier::Copy(machine, source, target, count, [count](size_t i) { return count - 1 - i; });
    } else {
      barrier::Copy(machine, source, target, count, [](size_t i) { return i; });
    }
  }
  void Fill(Value object, size_t slot, size_t count, Value value) {
    Machine machine = ForWriting(object, slot, count, value);
    barrier::Fill(machine, SlotOf(object, slot), count, value.word());
  }

  std::byte* Payload(Value object, size_t offset) {
    CheckPayload(object.word(), offset);
    return state().base + OffsetOf(object) + offset;
  }
  size_t Length(Value object) {
    CheckTail(object.word());
    return header::Length::Get(HeaderOf(object));
  }
  LayoutId LayoutOf(Value object) { return header::LayoutId::Get(HeaderOf(object)); }
  uint32_t IdentityHash(Value object) { return HashOf(object.word()); }
  uint32_t RuntimeBits(Value object) { return header::RuntimeBits::Get(HeaderOf(object)); }
  void SetRuntimeBits(Value object, uint32_t bits) { WriteRuntimeBits(object.word(), bits); }

  void SampleAllocations(uint64_t interval, AllocationSampler<Value> sampler) {
    SetSampler(interval, [sampler = std::move(sampler)](uint64_t word, uint64_t size) {
      sampler(Wrap(word), size);
    });
  }

  void ForEachLiveObject(const std::function<void(Value)>& visit) {
    WalkLiveObjects([&](uint64_t word) { visit(Wrap(word)); });
  }

  // A handle needs no barrier: all are marked from at Concurrent Start.
  Handle NewHandle(Value value) { return {NewCell(CellKind::kHandle, value.word())}; }
  Value Get(Handle handle) { return ReadCell(handle.cell); }
  void Set(Handle handle, Value value) {
    CheckValue(value.word());
    // Release: pairs with the acquire in ReadCell.
    AtomicRef(*handle.cell).Store(value.word(), kRelease);
  }

  WeakHandle NewWeakHandle(Value value) { return {NewCell(CellKind::kWeakHandle, value.word())}; }
  Value Get(WeakHandle handle) {
    const Value value = ReadCell(handle.cell);
    KeepAlive(value);
    return value;
  }
  void KeepAlive(Value value) {
    CheckValue(value.word());
    Machine machine(*this);
    barrier::KeepAlive(machine, value.word());
  }

  Pin NewPin(Value object) {
    CheckObject(object.word());
    return {NewCell(CellKind::kPin, object.word())};
  }
  Value Get(Pin pin) { return ReadCell(pin.cell); }

  Value NewReference(const Layout& layout, Value referent, QueueId queue = QueueId::kNone) {
    CheckLayout(layout, 0, KindsOf(ObjectKind::kSoft, ObjectKind::kWeak, ObjectKind::kPhantom));
    return NewReferenceObject(layout, referent, queue);
  }
  Value NewEphemeron(const Layout& layout, Value key, Value value, QueueId queue = QueueId::kNone) {
    CheckLayout(layout, 0, KindsOf(ObjectKind::kEphemeron));
    const Local<BasicMutator> held(*this, key.is_null() ? Value() : value);
    const Value ephemeron = NewReferenceObject(layout, key, queue);
    if (!ephemeron.is_null()) Initialise(ephemeron, kEphemeronValueSlot, held);
    return ephemeron;
  }
  Value Referent(Value reference) {
    CheckObject(reference.word(),
                KindsOf(ObjectKind::kSoft, ObjectKind::kWeak, ObjectKind::kEphemeron));
    Machine machine(*this);
    return Wrap(UnlessCleared(barrier::LoadWeak(machine, SlotOf(reference, kReferentSlot))));
  }
  Value EphemeronValue(Value ephemeron) {
    CheckObject(ephemeron.word(), KindsOf(ObjectKind::kEphemeron));
    Machine machine(*this);
    return Wrap(barrier::LoadWeak(machine, SlotOf(ephemeron, kEphemeronValueSlot)));
  }
  bool IsCleared(Value reference) {
    CheckObject(reference.word(), ~KindsOf(ObjectKind::kPlain));
    return UnlessCleared(Memory(*this).Load(SlotOf(reference, kReferentSlot), kRelaxed)) == 0;
  }
  Value TakeCleared(QueueId queue) { return Wrap(TakeFrom(queue)); }

  bool RegisterFinalizer(Value object) { return AddFinalizer(object.word()); }
  Value TakeFinalizable() { return Wrap(TakeDue()); }

 protected:
  // For a heap whose slots and collector are chosen at run time, and are these.
  explicit BasicMutator(HeapCore* heap) : MutatorCore(*heap) {}

 private:
  using Word = typename Slots::Word;

  // The slots as they are, on which spec/colours.h runs.
  class Memory {
   public:
    using Word = typename Slots::Word;
    using Slot = Offset;

    explicit Memory(BasicMutator& mutator) : mutator_(mutator), base_(mutator.state().base) {}

    Word Load(Slot slot, std::memory_order order) const { return At(slot).Load(order); }
    void Store(Slot slot, Word word, std::memory_order order) const { At(slot).Store(word, order); }
    Word Exchange(Slot slot, Word word, std::memory_order order) const {
      return At(slot).Exchange(word, order);
    }
    Word CompareExchange(Slot slot, Word expected, Word desired, std::memory_order order) const {
      At(slot).CompareExchange(expected, desired, order);
      return expected;
    }

    [[gnu::flatten]] static Word Choose(bool rarely, auto then, auto otherwise) {
      if (rarely) [[unlikely]] {
        return then();
      }
      return otherwise();
    }
    bool IsStale(Word word) const {
      return colour::IsStale(word, mutator_.state().barrier.bad_colour, kImmediates);
    }
    Word Colour(Word value) const {
      return colour::Colour(value, mutator_.state().barrier.good_colour, kImmediates);
    }
    static Word Uncolour(Word word) { return colour::Uncolour(word, kImmediates); }
    Word HealSlowly(Slot slot, Word word) const { return mutator_.Heal(slot, word); }

   private:
    static constexpr uint64_t kImmediates = Slots::kFormat.immediate_mask;

    AtomicRef<Word> At(Slot slot) const {
      return AtomicRef(*reinterpret_cast<Word*>(base_ + slot));
    }

    BasicMutator& mutator_;
    std::byte* const base_;
  };

  // Runs spec/barriers.h on real memory.
  class Machine {
   public:
    using Word = typename Slots::Word;
    using Slot = Offset;
    using Index = size_t;
    using Card = fast::Card*;

    struct Rarely {
      bool holds;
    };

    explicit Machine(BasicMutator& mutator) : mutator_(mutator), memory_(mutator) {}

    static void If(bool condition, auto body) {
      if (condition) body();
    }
    // Flattened, since a body left out of line would force the machine into memory.
    [[gnu::flatten]] static void If(Rarely condition, auto body) {
      if (condition.holds) [[unlikely]] {
        body();
      }
    }
    [[gnu::flatten]] static void Repeat(Index count, auto body) {
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) body(i);
    }

    Rarely IsMarking() const { return {kBarriers.log && mutator_.state().barrier.marking}; }
    static bool IsReference(Word word) { return Value::FromWord(word).is_reference(); }
    Word RegionWords() const { return static_cast<Word>(mutator_.state().region_words); }

    Word Load(Slot slot, std::memory_order order) {
      if constexpr (kBarriers.colours) return colour::Load(memory_, slot, order);
      return memory_.Load(slot, order);
    }
    void Store(Slot slot, Word word, std::memory_order order) {
      if constexpr (kBarriers.colours) return colour::Store(memory_, slot, word, order);
      mutator_.NoteStore(slot, word);
      memory_.Store(slot, word, order);
    }
    Word Exchange(Slot slot, Word word, std::memory_order order) {
      if constexpr (kBarriers.colours) return colour::Exchange(memory_, slot, word, order);
      mutator_.NoteStore(slot, word);
      return memory_.Exchange(slot, word, order);
    }
    Word CompareExchange(Slot slot, Word expected, Word desired, std::memory_order order) {
      if constexpr (kBarriers.colours)
        return colour::CompareExchange(memory_, slot, expected, desired, order);
      mutator_.NoteStore(slot, desired);
      return memory_.CompareExchange(slot, expected, desired, order);
    }
    static Slot SlotAt(Slot slot, Index index) { return slot + index * sizeof(Word); }

    void Enqueue(Word word) const { mutator_.LogOverwritten(word); }

    Card CardOf(Slot slot) const { return mutator_.state().barrier.cards + CardIndexOf(slot); }
    void ForEachCard(Slot slot, Index count, auto body) const {
      if (kBarriers.colours || count == 0) return;
      for (Card card = CardOf(slot), last = CardOf(SlotAt(slot, count - 1)); card <= last; ++card) {
        body(card);
      }
    }
    static Rarely IsClean(Card card, std::memory_order order) {
      return {!kBarriers.colours && AtomicRef(*card).Load(order) == fast::Card::kClean};
    }
    static void MarkCard(Card card, std::memory_order order) {
      AtomicRef(*card).Store(fast::Card::kDirty, order);
    }

   private:
    BasicMutator& mutator_;
    Memory memory_;
  };

  static constexpr uint64_t kShift = Slots::kFormat.shift;

  static Value Wrap(uint64_t word) { return Value::FromWord(static_cast<Word>(word)); }
  static Offset OffsetOf(Value object) { return Decompress<uint64_t>(object.word(), kShift); }
  static Offset SlotOf(Value object, size_t slot) {
    return OffsetOf(object) + header::kBytes + slot * sizeof(Word);
  }
  AtomicRef<uint64_t> HeaderAt(Offset object) {
    return AtomicRef(*reinterpret_cast<uint64_t*>(state().base + object));
  }
  uint64_t HeaderOf(Value object) {
    CheckObject(object.word());
    return HeaderAt(OffsetOf(object)).Load(kRelaxed);
  }

  template <bool kMayCollect = true>
  [[gnu::always_inline]] Value Bump(const Layout& layout, uint64_t length, uint64_t size) {
    Tlab& tlab = state().tlab;
    const Offset object = tlab.top;
    if (object + size > tlab.limit) [[unlikely]] {
      return Wrap(kMayCollect ? AllocateSlowly(layout.empty_header, length)
                              : TryAllocateSlowly(layout.empty_header, length));
    }
    tlab.top = object + size;
    HeaderAt(object).Store(layout.empty_header | header::Make<uint64_t>(0, length), kRelaxed);
    const Value result = Wrap(Compress(object, kShift));
    if (result.is_null()) __builtin_unreachable();  // Spares the caller's test on this path.
    return result;
  }

  uint64_t UnlessCleared(Word referent) {
    return kBarriers.colours && state().barrier.clearing && IsUnreached(referent) ? 0 : referent;
  }

  Machine ForWriting(Value object, size_t slot, size_t count, Value value) {
    CheckSlots(object.word(), slot, count);
    CheckValue(value.word());
    return Machine(*this);
  }

  // With both barriers: a pause may already have tenured the new object.
  void Initialise(Value object, size_t slot, Value value) {
    Machine machine(*this);
    barrier::Store(machine, object.word(), SlotOf(object, slot), value.word());
  }

  Value NewReferenceObject(const Layout& layout, Value referent, QueueId queue) {
    const Local<BasicMutator> held(*this, referent);
    const Value reference = Bump(layout, 0, layout.empty_size);
    if (reference.is_null()) return reference;
    Memory(*this).Store(SlotOf(reference, kQueueSlot), static_cast<Word>(queue), kRelaxed);
    Initialise(reference, kReferentSlot, held);
    return reference;
  }

  Value ReadCell(uint64_t* cell) {
    CheckAttached();
    // Acquire: pairs with the release in Set.
    return Wrap(AtomicRef(*cell).Load(kAcquire));
  }
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_HEAP_MUTATOR_H_
