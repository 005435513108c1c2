// The table's slots hold nodes. A node has a leaf of its own from birth, and may have a guest: any
// other leaf, which threads pass from node to node through their roots. Each object's bytes are its
// number and a pattern that follows from it. An object's family is a remainder of its number, and a
// slot holds only one family, so that a reference to memory that has been used again shows too.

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

constexpr tenure_root kTable = 1;
constexpr uint32_t kTableSlots = 2048;
constexpr uint64_t kFamilies = 16;
constexpr uint32_t kOwnSlot = 0;
constexpr uint32_t kGuestSlot = 1;
constexpr uint32_t kLongestBytes = 256;
// A leaf's number is its node's with this bit.
constexpr uint64_t kLeaf = uint64_t{1} << 63;

struct Shared {
  const tenure_plugin& plugin;
  void* heap;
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
        random_(seed + index),
        node_(kTable + 1 + 3 * index),
        leaf_(node_ + 1),
        carried_(node_ + 2),
        last_number_((index + 1) << 48) {}

  void Run() {
    constexpr uint64_t kOperationsInBatch = 256;
    do {
      for (uint64_t i = 0; i < kOperationsInBatch && !shared_.failed; ++i)
        Step(random_() % kTableSlots);
      shared_.operations += kOperationsInBatch;
      shared_.pulse.Beat();
      if (random_() % 256 == 0)
        plugin_.collect(heap_, random_() % 8 == 0 ? TENURE_PLUGIN_FULL : TENURE_PLUGIN_YOUNG);
    } while (!shared_.failed && Clock::now() < shared_.deadline);
  }

 private:
  static uint32_t BytesOf(uint64_t number) {
    return sizeof(number) + (number / kFamilies * 37) % (kLongestBytes - sizeof(number));
  }

  void Step(uint32_t slot) {
    if (carried_number_ != 0 && random_() % 4 == 0)
      slot += carried_number_ % kFamilies - slot % kFamilies;
    if (random_() % 3 == 0 || !plugin_.load(heap_, node_, kTable, slot)) return Replace(slot);
    const uint64_t number = Check(node_, slot % kFamilies, "a node in the table");
    if (shared_.failed) return;
    if (!plugin_.load(heap_, leaf_, node_, kOwnSlot) ||
        Check(leaf_, number % kFamilies, "a node's leaf") != (number | kLeaf)) {
      return Fail(Property::kSafety, "a node has lost the leaf that it was born with");
    }
    if (carried_number_ == 0) return TakeGuest(number % kFamilies);
    if (carried_number_ % kFamilies != number % kFamilies) return;
    if (Check(carried_, number % kFamilies, "a leaf in a root") !=
        std::exchange(carried_number_, 0)) {
      Fail(Property::kSafety, "a root no longer holds the leaf that it was given");
    }
    plugin_.store(heap_, node_, kGuestSlot, carried_);
    plugin_.assign(heap_, carried_, 0);
  }

  // What is taken out of a slot may then be held by a root alone.
  void TakeGuest(uint64_t family) {
    if (plugin_.load(heap_, carried_, node_, kGuestSlot)) {
      plugin_.store(heap_, node_, kGuestSlot, 0);
    } else if (!Create(carried_, NextNumber(family) | kLeaf, 0)) {
      return;
    }
    carried_number_ = Check(carried_, family, "a node's guest");
  }

  void Replace(uint32_t slot) {
    const uint64_t number = NextNumber(slot % kFamilies);
    if (!Create(leaf_, number | kLeaf, 0) || !Create(node_, number, 2)) return;
    plugin_.store(heap_, node_, kOwnSlot, leaf_);
    plugin_.store(heap_, kTable, slot, node_);
  }

  uint64_t NextNumber(uint64_t family) { return (last_number_ += kFamilies) + family; }

  bool Create(tenure_root to, uint64_t number, uint32_t slots) {
    if (!plugin_.allocate(heap_, to, slots, BytesOf(number))) {
      Fail(Property::kHonestRefusal, "an allocation was refused with about 1 MB live");
      return false;
    }
    std::memcpy(bytes_.data(), &number, sizeof(number));
    WritePattern(number, std::span(bytes_).first(BytesOf(number)).subspan(sizeof(number)), 0);
    plugin_.write(heap_, to, bytes_.data(), BytesOf(number));
    return true;
  }

  // Gives the object's number.
  uint64_t Check(tenure_root object, uint64_t family, const char* what) {
    uint64_t number = 0;
    plugin_.read(heap_, object, &number, sizeof(number));
    bool intact = number != 0 && number % kFamilies == family;
    if (intact) {
      plugin_.read(heap_, object, bytes_.data(), BytesOf(number));
      intact =
          !FindDamage(number, std::span(bytes_).first(BytesOf(number)).subspan(sizeof(number)), 0);
    }
    if (!intact)
      Fail(Property::kSafety, absl::StrFormat("%s is damaged, or is another object", what));
    return number;
  }

  void Fail(Property property, std::string message) {
    if (!shared_.failed.exchange(true))
      shared_.verdict = {Outcome::kViolated, property, 0, std::move(message)};
  }

  Shared& shared_;
  const tenure_plugin& plugin_;
  void* const heap_;
  std::mt19937_64 random_;
  const tenure_root node_;
  const tenure_root leaf_;
  const tenure_root carried_;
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
  Shared shared = {plugin, heap.value(), Clock::now() + plan.time, pulse, operations};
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
