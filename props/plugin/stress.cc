// The table's slots hold nodes. A node has a leaf of its own from birth, a reference object that
// refers to that leaf, and perhaps a guest: any other leaf, which threads pass from node to node
// through their roots. Each object's bytes are a label with its number, and a pattern that follows
// from that. An object's family is a remainder of its number, and a slot holds only one family, so
// that a reference to memory that has been used again shows too.

#include "props/plugin/stress.h"

#include <array>
#include <chrono>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "props/oracle/pattern.h"
#include "props/plugin/library.h"

namespace tenure::props {
namespace {

using Clock = std::chrono::steady_clock;

// The roots in use are spread over all that there are.
constexpr tenure_root kTable = TENURE_PLUGIN_ROOTS - 1;
constexpr tenure_root kRootsOfAThread = kTable / kMostPluginThreads;
constexpr uint32_t kTableSlots = 2048;
constexpr uint64_t kFamilies = 16;
constexpr uint32_t kLongestBytes = 256;

// A node's slots. Those before the guest's never change.
enum NodeSlot : uint32_t { kOwnSlot, kReferenceSlot, kGuestSlot, kNodeSlots };

// Bits of a number. A leaf's number is its node's with the first.
constexpr uint64_t kLeaf = uint64_t{1} << 63;
constexpr uint64_t kFinalizable = uint64_t{1} << 62;

// An object's first bytes.
struct Label {
  uint64_t number = 0;
  uint32_t table_slot = 0;
  uint32_t hash = 0;  // Unless it has not been asked for.
};

struct Shared {
  const tenure_plugin& plugin;
  void* heap;
  Clock::time_point last_request;  // From then on, only a full heap starts a collection.
  Clock::time_point deadline;
  Pulse& pulse;
  std::atomic<uint64_t>& operations;
  std::atomic<bool> failed = false;
  Verdict verdict = {};  // Written by the first thread to fail.
};

class Worker {
 public:
  Worker(Shared& shared, uint64_t index, uint64_t seed)
      : shared_(shared),
        plugin_(shared.plugin),
        heap_(shared.heap),
        finalizes_(index == 0 && plugin_.register_finalizer != nullptr),
        random_(seed + index),
        node_(1 + kRootsOfAThread * index),
        leaf_(node_ + 1),
        carried_(node_ + 2),
        spare_(node_ + 3),
        last_number_((index + 1) << 48) {}

  void Run() {
    constexpr uint64_t kOperationsInBatch = 256;
    do {
      for (uint64_t i = 0; i < kOperationsInBatch && !shared_.failed; ++i)
        Step(random_() % kTableSlots);
      while (finalizes_ && !shared_.failed && plugin_.take_finalizable(heap_, node_)) Finalize();
      shared_.operations += kOperationsInBatch;
      if (OneIn(256) && Clock::now() < shared_.last_request)
        plugin_.collect(heap_, OneIn(8) ? TENURE_PLUGIN_FULL : TENURE_PLUGIN_YOUNG);
    } while (!shared_.failed && Clock::now() < shared_.deadline);
  }

 private:
  static uint32_t BytesOf(uint64_t number) {
    return sizeof(Label) + (number / kFamilies * 37) % (kLongestBytes - sizeof(Label));
  }
  static tenure_plugin_kind KindOf(uint64_t number) {
    return static_cast<tenure_plugin_kind>(number / kFamilies % (TENURE_PLUGIN_EPHEMERON + 1));
  }
  bool HasReference(uint64_t number) const {
    return plugin_.clears[KindOf(number)] != TENURE_PLUGIN_ABSENT;
  }
  bool OneIn(uint64_t n) { return random_() % n == 0; }

  void Step(uint32_t slot) {
    shared_.pulse.Beat();
    if (carried_number_ != 0 && OneIn(4)) slot += carried_number_ % kFamilies - slot % kFamilies;
    if (OneIn(3) || !plugin_.load(heap_, node_, kTable, slot)) return Replace(slot);
    const uint64_t family = slot % kFamilies;
    const uint64_t number = Check(node_, family, "a node in the table");
    if (shared_.failed || !CheckOwnLeaf(number)) return;
    if (HasReference(number)) CheckReference(number);
    if (plugin_.copy != nullptr && (number & kFinalizable) == 0 && OneIn(8))
      return Renew(slot, number);
    if (carried_number_ == 0) return TakeGuest(family);
    if (carried_number_ % kFamilies != family) return;
    if (Check(carried_, family, "a leaf in a root") != std::exchange(carried_number_, 0))
      Fail(Property::kSafety, "a root no longer holds the leaf that it was given");
    plugin_.store(heap_, node_, kGuestSlot, carried_);
    plugin_.assign(heap_, carried_, 0);
  }

  // What is taken out of a slot may then be held by a root alone.
  void TakeGuest(uint64_t family) {
    if (plugin_.load(heap_, carried_, node_, kGuestSlot)) {
      plugin_.store(heap_, node_, kGuestSlot, 0);
    } else {
      const uint64_t number = NextNumber(family) | kLeaf;
      if (!Allocate(carried_, number, 0)) return;
      Inscribe(carried_, {number});
    }
    carried_number_ = Check(carried_, family, "a node's guest");
  }

  // The leaf is inscribed last, so that a reference to where it used to be finds nothing.
  void Replace(uint32_t slot) {
    const bool finalizable = finalizes_ && OneIn(64);
    const uint64_t number = NextNumber(slot % kFamilies) | (finalizable ? kFinalizable : 0);
    if (!Allocate(leaf_, number | kLeaf, 0) || !Allocate(node_, number, kNodeSlots)) return;
    if (HasReference(number)) {
      const tenure_root value = KindOf(number) == TENURE_PLUGIN_EPHEMERON ? leaf_ : 0;
      if (!Granted(plugin_.new_reference(heap_, spare_, KindOf(number), leaf_, value))) return;
      plugin_.store(heap_, node_, kReferenceSlot, spare_);
    }
    Inscribe(leaf_, {number | kLeaf});
    Inscribe(node_, {number, slot});
    plugin_.store(heap_, node_, kOwnSlot, leaf_);
    if (finalizable) plugin_.register_finalizer(heap_, node_);
    plugin_.store(heap_, kTable, slot, node_);
  }

  // Puts a copy of the node in its place.
  void Renew(uint32_t slot, uint64_t number) {
    if (!Allocate(spare_, number, kNodeSlots)) return;
    Inscribe(spare_, {number, slot});
    plugin_.copy(heap_, node_, 0, spare_, 0, kGuestSlot);
    plugin_.store(heap_, kTable, slot, spare_);
  }

  void Finalize() {
    shared_.pulse.Beat();
    const Label label = LabelOf(node_);
    const uint32_t slot = label.table_slot % kTableSlots;
    Check(node_, slot % kFamilies, "a node whose finalizer is due");
    if (shared_.failed || !CheckOwnLeaf(label.number)) return;
    if (plugin_.load(heap_, spare_, kTable, slot) && LabelOf(spare_).number == label.number)
      Fail(Property::kReferences, "a node's finalizer became due while it was in the table");
  }

  bool CheckOwnLeaf(uint64_t number) {
    if (plugin_.load(heap_, leaf_, node_, kOwnSlot) && IsLeafOf(leaf_, number)) return true;
    Fail(Property::kSafety, "a node has lost the leaf that it was born with");
    return false;
  }

  void CheckReference(uint64_t number) {
    if (!plugin_.load(heap_, spare_, node_, kReferenceSlot))
      return Fail(Property::kSafety, "a node has lost its reference object");
    if (plugin_.is_cleared(heap_, spare_))
      return Fail(Property::kReferences, "a reference to a strongly reachable leaf was cleared");
    if (KindOf(number) == TENURE_PLUGIN_PHANTOM) return;
    const bool value = KindOf(number) == TENURE_PLUGIN_EPHEMERON && OneIn(2);
    if (!plugin_.get(heap_, spare_, spare_, value) || !IsLeafOf(spare_, number))
      Fail(Property::kReferences, "a reference no longer gives the leaf that it was made with");
  }

  bool IsLeafOf(tenure_root leaf, uint64_t number) {
    return LabelOf(leaf).number == (number | kLeaf) &&
           Check(leaf, number % kFamilies, "a node's leaf") == (number | kLeaf);
  }

  uint64_t NextNumber(uint64_t family) { return (last_number_ += kFamilies) + family; }

  bool Allocate(tenure_root to, uint64_t number, uint32_t slots) {
    return Granted(plugin_.allocate(heap_, to, slots, BytesOf(number)));
  }
  bool Granted(bool granted) {
    if (!granted) Fail(Property::kHonestRefusal, "an allocation was refused with about 1 MB live");
    return granted;
  }

  std::span<std::byte> PatternOf(uint64_t number) {
    return std::span(bytes_).first(BytesOf(number)).subspan(sizeof(Label));
  }
  void Inscribe(tenure_root object, Label label) {
    if (plugin_.hash != nullptr && OneIn(4)) label.hash = plugin_.hash(heap_, object);
    std::memcpy(bytes_.data(), &label, sizeof(label));
    WritePattern(label.number, PatternOf(label.number), 0);
    plugin_.write(heap_, object, bytes_.data(), BytesOf(label.number));
  }
  Label LabelOf(tenure_root object) {
    Label label;
    plugin_.read(heap_, object, &label, sizeof(label));
    return label;
  }

  // Gives the object's number.
  uint64_t Check(tenure_root object, uint64_t family, const char* what) {
    const Label label = LabelOf(object);
    bool intact = label.number != 0 && label.number % kFamilies == family;
    if (intact) {
      plugin_.read(heap_, object, bytes_.data(), BytesOf(label.number));
      intact = !FindDamage(label.number, PatternOf(label.number), 0);
    }
    if (!intact) {
      Fail(Property::kSafety, absl::StrFormat("%s is damaged, or is another object", what));
    } else if (label.hash != 0 && plugin_.hash != nullptr &&
               plugin_.hash(heap_, object) != label.hash) {
      Fail(Property::kSafety, absl::StrFormat("the hash of %s has changed", what));
    }
    return label.number;
  }

  void Fail(Property property, std::string message) {
    if (!shared_.failed.exchange(true))
      shared_.verdict = {Outcome::kViolated, property, 0, std::move(message)};
  }

  Shared& shared_;
  const tenure_plugin& plugin_;
  void* const heap_;
  const bool finalizes_;
  std::mt19937_64 random_;
  const tenure_root node_;
  const tenure_root leaf_;
  const tenure_root carried_;
  const tenure_root spare_;
  uint64_t last_number_;
  uint64_t carried_number_ = 0;
  std::array<std::byte, kLongestBytes> bytes_ = {};
};

}  // namespace

Verdict StressPlugin(const tenure_plugin& plugin, const PluginStress& plan, Pulse& pulse,
                     std::atomic<uint64_t>& operations) {
  pulse.heap_bytes = plugin.heap_bytes;
  pulse.may_sleep = true;
  const Result<void*> heap = OpenHeap(plugin, plan.options);
  if (!heap.ok()) return {.outcome = Outcome::kBadInput, .message = heap.error().message};
  if (!plugin.allocate(heap.value(), kTable, kTableSlots, sizeof(uint64_t))) {
    return {Outcome::kViolated, Property::kHonestRefusal, 0, "an empty heap refused an allocation"};
  }
  const Clock::time_point start = Clock::now();
  Shared shared = {plugin, heap.value(), start + plan.time / 2, start + plan.time,
                   pulse,  operations};
  std::vector<std::jthread> threads;
  for (uint64_t index = 1; index < plan.threads; ++index) {
    threads.emplace_back([&, index] {
      plugin.attach(shared.heap);
      Worker(shared, index, plan.seed).Run();
      plugin.detach(shared.heap);
    });
  }
  Worker(shared, 0, plan.seed).Run();
  // Or a collection that another thread has begun would wait for this one.
  if (!threads.empty()) plugin.detach(shared.heap);
  threads.clear();
  return shared.verdict;
}

}  // namespace tenure::props
