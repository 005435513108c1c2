// The shared graph, and how any thread can tell that a piece of it is intact.
//
//   table     a large array of nodes, through which threads share them
//   shelf     a few arrays of nodes, some humongous, that are copied, filled and replaced
//   watchers  reference objects and ephemerons whose nodes may have died
//
// A node's fields never change once it is published. Its seal ties them together, and to the bytes
// of its leaf. Its id also gives it a colour, and slot i of any node or array holds only nodes of
// colour i % kColours, so a stale reference is noticed even if it points at another sound node.
//
// A node has edges only while it is in the table or a thread holds it. That keeps the live data
// bounded, although the edges form cycles of any length.

#ifndef TENURE_PROPS_STRESS_GRAPH_H_
#define TENURE_PROPS_STRESS_GRAPH_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>

#include "tenure/spec/collector.h"

namespace tenure::props::stress {

inline constexpr size_t kColours = 4;
inline constexpr size_t kLeafSlot = kColours;  // A node's edges come before it.
inline constexpr size_t kShelfSlots = 4;

class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void Require(bool holds, const char* otherwise) {
  if (!holds) throw Violation(otherwise);
}

constexpr uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 31)) * 0x9e3779b97f4a7c15;
  return x ^ (x >> 29);
}

struct NodeFields {
  size_t colour() const { return id % kColours; }
  uint64_t ExpectedSeal() const { return Scramble(id ^ Scramble(leaf_seed + hash)); }

  uint64_t id = 0;
  uint64_t leaf_seed = 0;
  uint64_t hash = 0;  // If it was taken before the node was published.
  uint64_t seal = 0;
};

// A leaf's bytes depend on its seed and on its length.
inline std::byte LeafByte(uint64_t seed, size_t length, size_t index) {
  return static_cast<std::byte>(Scramble(seed + length) >> (index % 57));
}

inline void CheckLeafBytes(std::span<const std::byte> bytes, uint64_t seed) {
  // A long leaf is sampled, at a stride that is prime to the size of a word.
  const size_t stride = bytes.size() / 32 * 2 + 1;
  for (size_t i = 0; i < bytes.size(); i += stride) {
    Require(bytes[i] == LeafByte(seed, bytes.size(), i), "a leaf's bytes have changed");
  }
  Require(!bytes.empty(), "a leaf has lost its length");
}

// What all threads share.
template <Collector Heap>
struct Graph {
  using M = typename Heap::Mutator;
  using V = typename Heap::Value;

  Graph(Heap& owner, uint64_t threads)
      : heap(owner),
        node(Register({.slots = kColours + 1, .bytes = sizeof(NodeFields)})),
        leaf(Register({.tail = kByteTail})),
        array(Register({.tail = kSlotTail})),
        watcher_layouts{WatcherLayout(ObjectKind::kSoft), WatcherLayout(ObjectKind::kWeak),
                        WatcherLayout(ObjectKind::kPhantom), WatcherLayout(ObjectKind::kEphemeron)},
        queue(owner.NewQueue()),
        table_slots(
            AlignUp<size_t>(std::min(owner.options().max_heap_bytes / 2048, kMB), kColours)),
        watcher_slots(table_slots / 4),
        held_per_thread(table_slots / 2 / threads + 1),
        humongous_bytes(owner.options().region_bytes / 2) {}

  Layout Register(const Shape& shape) { return heap.RegisterLayout(shape).value(); }
  // A watcher's bytes hold the id of its node.
  Layout WatcherLayout(ObjectKind kind) {
    return Register({.bytes = sizeof(uint64_t), .kind = kind});
  }

  std::span<std::byte> LeafBytes(M& m, V object) const {
    Require(object.is_reference() && m.LayoutOf(object) == leaf.id(), "a node has lost its leaf");
    return {m.Payload(object, leaf.TailBytes()), m.Length(object)};
  }

  void Seal(M& m, V object, NodeFields fields) const {
    fields.seal = fields.ExpectedSeal();
    std::memcpy(m.Payload(object, node.FixedBytes()), &fields, sizeof(fields));
  }

  NodeFields CheckNode(M& m, V object) const {
    Require(object.is_reference() && m.LayoutOf(object) == node.id(),
            "what should be a node is not one");
    NodeFields fields;
    std::memcpy(&fields, m.Payload(object, node.FixedBytes()), sizeof(fields));
    Require(fields.seal == fields.ExpectedSeal(), "a node's fields have changed");
    Require(fields.hash == 0 || fields.hash == m.IdentityHash(object), "a node's hash has changed");
    CheckLeafBytes(LeafBytes(m, m.Load(object, kLeafSlot)), fields.leaf_seed);
    return fields;
  }

  // Gives `value`, which came out of `slot` of a node or an array, or null if it is an immediate.
  V Checked(M& m, size_t slot, V value) const {
    if (!value.is_reference()) return V();
    Require(CheckNode(m, value).colour() == slot % kColours, "a slot refers to the wrong node");
    return value;
  }
  V Load(M& m, V holder, size_t slot) const { return Checked(m, slot, m.Load(holder, slot)); }

  // Null if the shelf has nothing there.
  V ShelfArray(M& m, size_t slot) const {
    const V found = m.Load(m.Get(shelf), slot);
    Require(found.is_null() || m.LayoutOf(found) == array.id(), "the shelf has lost an array");
    return found;
  }

  const Layout& LayoutOfWatcher(M& m, V watcher) const {
    const LayoutId id = m.LayoutOf(watcher);
    const auto found = std::ranges::find(watcher_layouts, id, &Layout::id);
    Require(found != watcher_layouts.end(), "what should be a reference object is not one");
    return *found;
  }

  // Gives the node that `watcher` still refers to, or null; a phantom reference never tells.
  V CheckWatcher(M& m, V watcher) const {
    const Layout& layout = LayoutOfWatcher(m, watcher);
    const V referent = layout.kind == ObjectKind::kPhantom ? V() : m.Referent(watcher);
    if (referent.is_null()) return referent;
    uint64_t id = 0;
    std::memcpy(&id, m.Payload(watcher, layout.FixedBytes()), sizeof(id));
    const NodeFields fields = CheckNode(m, referent);
    Require(fields.id == id, "a reference object refers to the wrong node");
    if (layout.kind == ObjectKind::kEphemeron) {
      const V value = m.EphemeronValue(watcher);
      CheckNode(m, value);
      Require(m.Load(value, fields.colour()) == referent, "an ephemeron has the wrong value");
    }
    return referent;
  }

  Heap& heap;
  const Layout node;
  const Layout leaf;
  const Layout array;
  const std::array<Layout, 4> watcher_layouts;
  const QueueId queue;
  const size_t table_slots;
  const size_t watcher_slots;
  const size_t held_per_thread;
  const size_t humongous_bytes;  // More than this is humongous.
  Handle table;
  Handle shelf;
  Handle watchers;
};

}  // namespace tenure::props::stress

#endif  // TENURE_PROPS_STRESS_GRAPH_H_
