#include "c/objects.h"

#include <array>

#include "tenure/fast/choose.h"

namespace tenure::c::inline TENURE_BUILD {
namespace {

template <class Slots, fast::Barriers kBarriers>
class TypedMutator final : public AnyMutator {
 public:
  explicit TypedMutator(AnyHeap& heap) : m_(heap) {
    m_.state().binding = static_cast<AnyMutator*>(this);
  }

  tenure_mutator* ForC() override { return reinterpret_cast<tenure_mutator*>(&m_.state()); }
  fast::MutatorCore& core() override { return m_; }

  Word Allocate(const Layout& layout, size_t length) override {
    return m_.Allocate(layout, length).word();
  }
  Word TryAllocate(const Layout& layout, size_t length) override {
    return m_.TryAllocate(layout, length).word();
  }
  Word Clone(Word object) override { return m_.Clone(In(object)).word(); }
  Word Load(Word object, size_t slot) override { return m_.Load(In(object), slot).word(); }
  void Store(Word object, size_t slot, Word value) override {
    m_.Store(In(object), slot, In(value));
  }
  Word Exchange(Word object, size_t slot, Word value) override {
    return m_.Exchange(In(object), slot, In(value)).word();
  }
  Word CompareExchange(Word object, size_t slot, Word expected, Word desired) override {
    return m_.CompareExchange(In(object), slot, In(expected), In(desired)).word();
  }
  void Copy(Word from, size_t from_slot, Word to, size_t to_slot, size_t count) override {
    m_.Copy(In(from), from_slot, In(to), to_slot, count);
  }
  void Fill(Word object, size_t slot, size_t count, Word value) override {
    m_.Fill(In(object), slot, count, In(value));
  }
  std::byte* Payload(Word object, size_t offset) override { return m_.Payload(In(object), offset); }
  size_t Length(Word object) override { return m_.Length(In(object)); }
  LayoutId LayoutOf(Word object) override { return m_.LayoutOf(In(object)); }
  Word Get(Handle handle) override { return m_.Get(handle).word(); }
  Word Get(WeakHandle handle) override { return m_.Get(handle).word(); }
  Word Get(Pin pin) override { return m_.Get(pin).word(); }
  void Set(Handle handle, Word value) override { m_.Set(handle, In(value)); }
  Pin NewPin(Word object) override { return m_.NewPin(In(object)); }
  void KeepAlive(Word value) override { m_.KeepAlive(In(value)); }
  Word NewReference(const Layout& layout, Word referent, QueueId queue) override {
    return m_.NewReference(layout, In(referent), queue).word();
  }
  Word NewEphemeron(const Layout& layout, Word key, Word value, QueueId queue) override {
    return m_.NewEphemeron(layout, In(key), In(value), queue).word();
  }
  Word Referent(Word reference) override { return m_.Referent(In(reference)).word(); }
  Word EphemeronValue(Word ephemeron) override { return m_.EphemeronValue(In(ephemeron)).word(); }
  bool IsCleared(Word reference) override { return m_.IsCleared(In(reference)); }
  uint32_t IdentityHash(Word object) override { return m_.IdentityHash(In(object)); }
  uint32_t RuntimeBits(Word object) override { return m_.RuntimeBits(In(object)); }
  void SetRuntimeBits(Word object, uint32_t bits) override { m_.SetRuntimeBits(In(object), bits); }
  Handle NewHandle(Word value) override { return m_.NewHandle(In(value)); }
  WeakHandle NewWeakHandle(Word value) override { return m_.NewWeakHandle(In(value)); }
  bool RegisterFinalizer(Word object) override { return m_.RegisterFinalizer(In(object)); }
  Word TakeCleared(QueueId queue) override { return m_.TakeCleared(queue).word(); }
  Word TakeFinalizable() override { return m_.TakeFinalizable().word(); }
  void SampleAllocations(uint64_t mean_bytes, std::function<void(Word, uint64_t)> sample) override {
    m_.SetSampler(mean_bytes, std::move(sample));
  }
  void ForEachLiveObject(const std::function<void(Word)>& visit) override {
    m_.WalkLiveObjects(visit);
  }
  void LogOverwritten(Word word) override { m_.LogOverwritten(word); }
  Word Heal(uint64_t slot, Word word) override { return m_.Heal(slot, word); }

 private:
  struct Mutator : fast::BasicMutator<Slots, kBarriers> {
    explicit Mutator(AnyHeap& heap) : fast::BasicMutator<Slots, kBarriers>(&heap) {}
    using fast::MutatorCore::Heal;
    using fast::MutatorCore::LogOverwritten;
    using fast::MutatorCore::SetSampler;
    using fast::MutatorCore::state;
    using fast::MutatorCore::WalkLiveObjects;
  };

  static Value<Slots> In(Word word) {
    return Value<Slots>::FromWord(static_cast<typename Slots::Word>(word));
  }

  Mutator m_;
};

using Attacher = std::unique_ptr<AnyMutator> (*)(AnyHeap&);

template <class Slots, fast::Barriers kBarriers>
std::unique_ptr<AnyMutator> NewMutator(AnyHeap& heap) {
  return std::make_unique<TypedMutator<Slots, kBarriers>>(heap);
}

struct Format {
  uint32_t code;
  SlotFormat slots;
  // G1's barriers serve Parallel and Serial too, which never mark beside the mutators.
  Attacher with_cards;
  Attacher with_colours = nullptr;
};

template <class Slots>
constexpr Format FormatOf(uint32_t code) {
  Format format = {code, Slots::kFormat, NewMutator<Slots, fast::G1::kBarriers>};
  if constexpr (Slots::kFormat.wide()) format.with_colours = NewMutator<Slots, fast::Z::kBarriers>;
  return format;
}

constexpr std::array kFormats = {
    FormatOf<Narrow<0>>(TENURE_NARROW),     FormatOf<Narrow<1>>(TENURE_NARROW + 1),
    FormatOf<Narrow<2>>(TENURE_NARROW + 2), FormatOf<Narrow<3>>(TENURE_NARROW + 3),
    FormatOf<Wide<0>>(TENURE_WIDE),         FormatOf<Wide<1>>(TENURE_WIDE + 1),
    FormatOf<Wide<2>>(TENURE_WIDE + 2),     FormatOf<Wide<3>>(TENURE_WIDE + 3),
    FormatOf<NanBoxed>(TENURE_NAN_BOXED)};

fast::PlanFactory FactoryOf(CollectorChoice collector) {
  if (collector == CollectorChoice::kZ) return fast::Z::CreatePlan;
  return collector <= CollectorChoice::kG1 ? fast::G1::CreatePlan : fast::Parallel::CreatePlan;
}

}  // namespace

Result<std::unique_ptr<AnyHeap>> AnyHeap::Create(Options options, uint32_t format) {
  const bool coloured = (format & TENURE_COLOURED) != 0;
  const bool inlined = (format & TENURE_INLINED) != 0;
  const auto* known =
      std::ranges::find(kFormats, format & ~(TENURE_COLOURED | TENURE_INLINED), &Format::code);
  if (known == kFormats.end()) return Error{std::to_string(format) + " is not a slot format"};
  if (coloured && options.collector == CollectorChoice::kUnspecified)
    options.collector = CollectorChoice::kZ;
  const bool z = options.collector == CollectorChoice::kZ;
  if (z && known->with_colours == nullptr)
    return Error{"Z needs a wide slot format, such as TENURE_WIDE"};
  if (coloured && !z) return Error{"a format with TENURE_COLOURED is only for Z"};
  if (z && inlined && !coloured)
    return Error{"the program's inline barriers are not Z's: add TENURE_COLOURED to TENURE_FORMAT"};
  if (fast::kChecked && inlined)
    return Error{"the checked library must see every operation: compile with TENURE_CHECKED"};

  auto heap = std::make_unique<AnyHeap>();
  heap->attach_ = z ? known->with_colours : known->with_cards;
  if (std::optional<Error> error = heap->Open(FactoryOf(options.collector), options, known->slots))
    return *std::move(error);
  return heap;
}

const tenure_layout* AnyHeap::Keep(const Layout& layout) {
  const auto of_tail = [&](size_t position) {
    return static_cast<uint32_t>(layout.has_tail() ? position : 0);
  };
  const tenure_layout shown = {.header = layout.empty_header,
                               .empty_size = layout.inline_empty_size,
                               .base_size = layout.inline_base_size,
                               .stride = layout.stride,
                               .id = layout.id(),
                               .first_slot = layout.first_slot,
                               .tail_slot = of_tail(layout.TailSlot(0)),
                               .bytes_offset = layout.bytes_offset,
                               .tail_bytes_offset = of_tail(layout.TailBytes())};
  const std::scoped_lock lock(mutex_);
  layouts_.push_back({shown, layout});
  return &layouts_.back();
}

}  // namespace tenure::c::inline TENURE_BUILD
