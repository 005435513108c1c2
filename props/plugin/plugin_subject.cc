#include "props/plugin/plugin_subject.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "props/plugin/library.h"

namespace tenure::props {
namespace {

// The plug-in's roots: the oracle's, then as many for its pins, and these at the end.
constexpr tenure_root kNew = TENURE_PLUGIN_ROOTS - 1;
constexpr tenure_root kSpare = TENURE_PLUGIN_ROOTS - 2;
constexpr tenure_root kDiscarded = TENURE_PLUGIN_ROOTS - 3;

// An object's word is its number times eight. Its stamp is the word under this mask, so that
// neither zeros nor small numbers read as one.
constexpr uint64_t kStampMask = 0xa5c3'9e17'5b2d'f001;
constexpr uint32_t kStampBytes = sizeof(uint64_t);
constexpr std::byte kGarbage{0xdb};

struct Facts {
  Blueprint blueprint;
  const void* address = nullptr;  // While it may not change.
  uint32_t pins = 0;
  uint32_t runtime_bits = 0;
  bool has_finalizer = false;
};

struct PluginHeap {
  uint64_t SlotsOf(Blueprint blueprint) const {
    const Shape& shape = shapes[blueprint.type];
    return shape.slots + blueprint.length * shape.tail.slots +
           (shape.kind == ObjectKind::kPlain ? 0 : 1);
  }
  uint64_t BytesOf(Blueprint blueprint) const {
    return kStampBytes + shapes[blueprint.type].bytes +
           blueprint.length * shapes[blueprint.type].tail.bytes;
  }
  uint64_t SizeOf(Blueprint blueprint) const {
    return BytesOf(blueprint) + (1 + SlotsOf(blueprint)) * sizeof(void*);
  }

  const tenure_plugin& plugin;
  void* const heap;
  const Setup setup;
  std::vector<Shape> shapes = {};
};

class PluginActor final : public Actor {
 public:
  explicit PluginActor(const PluginHeap& state)
      : state_(state), plugin_(state.plugin), heap_(state.heap), words_(TENURE_PLUGIN_ROOTS) {}

  // Leaves the heap fit for another run.
  ~PluginActor() override {
    if (held_) plugin_.release_cycle(heap_);
    for (PinId pin = 0; pin < state_.setup.roots; ++pin) {
      if (words_[PinRoot(pin)] != 0) ReleasePin(pin);
    }
    for (tenure_root root = 1; root < words_.size(); ++root) {
      if (words_[root] != 0) plugin_.assign(heap_, root, kNull);
    }
    // Or their garbage would be kept from one run to the next.
    while (plugin_.take_finalizable != nullptr && plugin_.take_finalizable(heap_, kSpare))
      Forget(kSpare);
    first_number += facts_.size();
  }

  RawWord Allocate(Root to, Blueprint blueprint) override {
    return Deliver(to, Create(blueprint, /*garbage=*/to == kNull));
  }
  RawWord Clone(Root to, Root object) override {
    const Blueprint blueprint = FactsOf(object).blueprint;
    if (Create(blueprint, /*garbage=*/false) == 0) return Deliver(to, 0);
    Copy({object, 0}, {kNew, 0}, state_.SlotsOf(blueprint));
    std::vector<std::byte> bytes = BytesIn(object);
    Stamp(bytes, words_[kNew]);
    plugin_.write(heap_, kNew, bytes.data(), bytes.size());
    return Deliver(to, words_[kNew]);
  }

  RawWord Assign(Root to, Root value) override {
    if (to != kNull) plugin_.assign(heap_, to, value);
    return to == kNull ? Identify(value, words_[value] != 0) : Identify(to, words_[value] != 0);
  }
  RawWord Load(Root to, Place place) override {
    return Receive(
        to, [&](tenure_root root) { return plugin_.load(heap_, root, place.object, place.slot); });
  }
  void Store(Place place, Root value) override {
    plugin_.store(heap_, place.object, place.slot, value);
  }
  RawWord Exchange(Root to, Place place, Root value) override {
    const RawWord found = Load(kNew, place);
    Store(place, value);
    return Deliver(to, found);
  }
  RawWord CompareExchange(Place place, Root expected, Root desired) override {
    const RawWord found = Load(kNull, place);
    if (found == words_[expected]) Store(place, desired);
    return found;
  }
  void Copy(Place from, Place to, uint64_t count) override {
    if (plugin_.copy != nullptr)
      return plugin_.copy(heap_, from.object, from.slot, to.object, to.slot, count);
    for (uint64_t step = 0; step < count; ++step) {
      const uint64_t i = to.slot > from.slot ? count - 1 - step : step;
      plugin_.load(heap_, kSpare, from.object, from.slot + i);
      plugin_.store(heap_, to.object, to.slot + i, kSpare);
    }
    Forget(kSpare);
  }
  void Fill(Place first, uint64_t count, Root value) override {
    for (uint64_t i = 0; i < count; ++i) Store({first.object, first.slot + i}, value);
  }
  void VisitPayload(Root object, PayloadVisitor visit) override {
    const std::vector<std::byte> before = BytesIn(object);
    std::vector<std::byte> bytes = before;
    visit(std::span(bytes).subspan(kStampBytes), 0);
    if (bytes != before) plugin_.write(heap_, object, bytes.data(), bytes.size());
  }
  Description Describe(Root object) override {
    const RawWord expected = words_[object];
    if (Identify(object, /*present=*/true) != expected)
      state_.setup.on_fault("a root no longer holds the object that it was given");
    words_[object] = expected;
    return {FactsOf(object).blueprint, FactsOf(object).runtime_bits};
  }
  uint32_t IdentityHash(Root object) override {
    return std::max<uint32_t>(1, plugin_.hash != nullptr ? plugin_.hash(heap_, object) : 0);
  }
  void SetRuntimeBits(Root object, uint32_t bits) override { FactsOf(object).runtime_bits = bits; }

  RawWord NewReference(Root to, TypeId type, Root referent, Root value,
                       QueueNumber /*queue*/) override {
    const RawWord word = Create({type}, /*garbage=*/false);
    if (word == 0 || words_[referent] == 0) return Deliver(to, word);
    const auto kind =
        static_cast<tenure_plugin_kind>(static_cast<int>(state_.shapes[type].kind) - 1);
    const bool made = plugin_.new_reference(heap_, kSpare, kind, referent, value);
    if (made) Store({kNew, state_.shapes[type].slots}, kSpare);
    Forget(kSpare);
    return Deliver(to, made ? word : 0);
  }
  RawWord Referent(Root to, Root reference) override { return Get(to, reference, /*value=*/false); }
  RawWord EphemeronValue(Root to, Root ephemeron) override {
    return Get(to, ephemeron, /*value=*/true);
  }
  bool IsCleared(Root reference) override {
    const bool cleared = !Unwrap(reference) || plugin_.is_cleared(heap_, kSpare);
    Forget(kSpare);
    return cleared;
  }
  bool RegisterFinalizer(Root object) override {
    if (std::exchange(FactsOf(object).has_finalizer, true)) return false;
    plugin_.register_finalizer(heap_, object);
    return true;
  }
  // Passes over those of earlier runs.
  RawWord TakeFinalizable(Root to) override {
    while (plugin_.take_finalizable(heap_, kNew)) {
      const RawWord word = Identify(kNew, /*present=*/true);
      if (word >= first_number * kGranuleBytes) return Deliver(to, word);
    }
    return Deliver(to, 0);
  }

  void NewPin(PinId pin, Root object) override {
    Assign(PinRoot(pin), object);
    plugin_.pin(heap_, PinRoot(pin));
    ++FactsOf(object).pins;
    Identify(PinRoot(pin), /*present=*/true);
  }
  RawWord LoadPin(Root to, PinId pin) override { return Assign(to, PinRoot(pin)); }
  void ReleasePin(PinId pin) override {
    plugin_.unpin(heap_, PinRoot(pin));
    if (Facts& facts = FactsOf(PinRoot(pin)); --facts.pins == 0 && plugin_.moving)
      facts.address = nullptr;
    Forget(PinRoot(pin));
  }

  void Collect(Collection collection) override {
    plugin_.collect(heap_, static_cast<tenure_plugin_collection>(collection));
  }
  void RunCycleTo(CyclePoint point) override {
    plugin_.run_cycle_to(heap_, static_cast<tenure_plugin_point>(point));
    held_ = point != CyclePoint::kIdle;
  }
  void ReleaseCycle() override {
    plugin_.release_cycle(heap_);
    held_ = false;
  }

  // These only steer Tenure's heaps.
  void SampleAllocations(uint64_t /*every*/,
                         std::function<void(RawWord, uint64_t)> /*sample*/) override {}
  void Hold(Root /*root*/, Holder /*holder*/) override {}
  void Poll() override {}
  void StepCycle(uint64_t /*objects*/) override {}
  void StepRefinement(uint64_t /*cards*/) override {}
  void InjectCopyFailure(uint64_t /*every*/) override {}

 private:
  tenure_root PinRoot(PinId pin) const { return state_.setup.roots + pin; }
  Facts* Find(RawWord word) {
    const uint64_t index = word / kGranuleBytes - first_number;
    return word % kGranuleBytes == 0 && index < facts_.size() ? &facts_[index] : nullptr;
  }
  // After a fault, the rest of the line may still use what it found.
  Facts& FactsOf(tenure_root root) {
    Facts* facts = Find(words_[root]);
    return facts != nullptr ? *facts : facts_.front();
  }

  static void Stamp(std::span<std::byte> bytes, RawWord word) {
    const uint64_t stamp = word ^ kStampMask;
    std::memcpy(bytes.data(), &stamp, sizeof(stamp));
  }
  std::vector<std::byte> BytesIn(tenure_root object) {
    std::vector<std::byte> bytes(state_.BytesOf(FactsOf(object).blueprint));
    plugin_.read(heap_, object, bytes.data(), bytes.size());
    return bytes;
  }

  // In the root kNew.
  RawWord Create(Blueprint blueprint, bool garbage) {
    if (blueprint.length > UINT32_MAX || state_.SizeOf(blueprint) > plugin_.heap_bytes ||
        !plugin_.allocate(heap_, kNew, state_.SlotsOf(blueprint), state_.BytesOf(blueprint))) {
      return 0;
    }
    std::vector<std::byte> bytes(garbage ? state_.BytesOf(blueprint) : kStampBytes, kGarbage);
    if (!garbage) {
      Stamp(bytes, (first_number + facts_.size()) * kGranuleBytes);
      facts_.push_back({blueprint});
    }
    plugin_.write(heap_, kNew, bytes.data(), bytes.size());
    return Identify(kNew, /*present=*/true);
  }

  // Moves the root kNew, which holds `word` unless that is null.
  RawWord Deliver(Root to, RawWord word) {
    if (to != kNull) {
      plugin_.assign(heap_, to, word == 0 ? kNull : kNew);
      words_[to] = word;
    }
    Forget(kNew);
    return word;
  }
  void Forget(tenure_root root) {
    plugin_.assign(heap_, root, kNull);
    words_[root] = 0;
  }

  // `produce` fills a root, and says whether with an object.
  RawWord Receive(Root to, absl::FunctionRef<bool(tenure_root)> produce) {
    const tenure_root root = to == kNull ? kDiscarded : to;
    const RawWord word = Identify(root, produce(root));
    if (to == kNull && word != 0) Forget(root);
    return word;
  }

  RawWord Identify(tenure_root root, bool present) {
    if (!present) return words_[root] = 0;
    uint64_t stamp = 0;
    plugin_.read(heap_, root, &stamp, sizeof(stamp));
    words_[root] = stamp ^ kStampMask;
    Facts* facts = plugin_.address != nullptr ? Find(words_[root]) : nullptr;
    if (facts != nullptr && (!plugin_.moving || facts->pins > 0)) {
      const void* const before = std::exchange(facts->address, plugin_.address(heap_, root));
      if (before != nullptr && before != facts->address) {
        state_.setup.on_fault(plugin_.moving
                                  ? "an object moved while it was pinned"
                                  : "an object moved, and the plug-in does not declare `moving`");
      }
    }
    return words_[root];
  }

  // Puts the plug-in's reference in the root kSpare. There is none if the referent was null.
  bool Unwrap(Root reference) {
    return plugin_.load(heap_, kSpare, reference, state_.SlotsOf(FactsOf(reference).blueprint) - 1);
  }
  RawWord Get(Root to, Root reference, bool value) {
    const bool found = Unwrap(reference) && plugin_.get(heap_, kNew, kSpare, value);
    Forget(kSpare);
    return Deliver(to, Identify(kNew, found));
  }

  // Numbers go on from run to run, since a heap may outlast one.
  static inline uint64_t first_number = 1;

  const PluginHeap& state_;
  const tenure_plugin& plugin_;
  void* const heap_;
  std::vector<RawWord> words_;  // By root.
  std::vector<Facts> facts_;
  bool held_ = false;
};

class PluginSubject final : public Subject {
 public:
  PluginSubject(const tenure_plugin& plugin, void* heap, Setup setup)
      : state_{plugin, heap, std::move(setup)} {
    options_.max_heap_bytes = plugin.heap_bytes;
  }
  ~PluginSubject() override {
    if (state_.plugin.destroy != nullptr) state_.plugin.destroy(state_.heap);
  }

  std::unique_ptr<Actor> Attach() override { return std::make_unique<PluginActor>(state_); }
  Result<TypeId> AddType(const Shape& shape, Hooks /*hooks*/) override {
    state_.shapes.push_back(shape);
    return static_cast<TypeId>(state_.shapes.size() - 1);
  }
  uint64_t SizeOf(Blueprint blueprint) const override { return state_.SizeOf(blueprint); }
  std::optional<Error> Verify() override {
    const char* complaint = state_.plugin.verify(state_.heap);
    return complaint == nullptr ? std::nullopt : std::optional(Error{complaint});
  }
  const Options& options() const override { return options_; }

  void AddListener(Listener /*listener*/) override {}
  void SetOldThreshold(uint64_t /*bytes*/) override {}
  RawWord ForwardeeOf(RawWord word) const override { return word; }
  Stats stats() const override { return {}; }

 private:
  PluginHeap state_;
  Options options_;
};

}  // namespace

Result<std::unique_ptr<Subject>> NewPluginSubject(const tenure_plugin& plugin, Setup setup) {
  if (2 * setup.roots > kDiscarded) {
    return Error{"the file has too many names for a plug-in; the limit is 253"};
  }
  const Result<void*> heap = OpenHeap(plugin, setup.plugin_options);
  if (!heap.ok()) return heap.error();
  return {std::make_unique<PluginSubject>(plugin, heap.value(), std::move(setup))};
}

}  // namespace tenure::props
