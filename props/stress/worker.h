// What one thread does to the graph. An allocation may be refused at any time, and its operation
// then ends early.

#ifndef TENURE_PROPS_STRESS_WORKER_H_
#define TENURE_PROPS_STRESS_WORKER_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "props/scheduler/scheduler.h"
#include "props/stress/graph.h"

namespace tenure::props::stress {

template <Collector Heap>
class Worker {
 public:
  Worker(const Graph<Heap>& graph, uint64_t seed)
      : graph_(graph),
        random_(seed),
        held_(graph.held_per_thread),
        source_(graph.heap.AddRootSource(
            [this](RootVisitor<typename Heap::Slots>& visitor) { visitor.Visit(holder_); })) {}
  ~Worker() { graph_.heap.RemoveRootSource(source_); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Attaches, does from 1 to `most` operations, and detaches. Gives their number.
  uint64_t RunAttached(uint64_t most) {
    M m(graph_.heap);
    if (holder_.is_null()) holder_ = m.Allocate(graph_.array, 2 * held_.size());
    const uint64_t count = std::min<uint64_t>(most, 1 + Below(600));
    for (uint64_t i = 0; i < count; ++i) {
      (this->*PickOperation())(m);
      m.Poll();
      NoteProgress();
    }
    Unpin(m);
    return count;
  }

 private:
  using M = typename Heap::Mutator;
  using V = typename Heap::Value;
  using Operation = void (Worker::*)(M&);

  // A node's runtime bits.
  enum Finalization : uint32_t { kNever, kRegistered, kFinalized };

  // What this thread knows of a node that it holds in slot 2i of holder_, watched from slot 2i + 1.
  struct Held {
    uint64_t id = 0;
    uint32_t hash = 0;
    bool awaits_finalizer = false;
    std::optional<WeakHandle> weak;  // Present if anything is held.
  };

  struct PinnedLeaf {
    Pin pin;
    V leaf;
    std::span<const std::byte> bytes;
    uint64_t seed;
  };

  Operation PickOperation() {
    struct Choice {
      Operation operation;
      size_t weight;  // In a thousand.
    };
    static constexpr auto kChoices = std::to_array<Choice>({
        {&Worker::Insert, 220},
        {&Worker::Rewire, 160},
        {&Worker::Walk, 120},
        {&Worker::Move, 100},
        {&Worker::Hold, 60},
        {&Worker::CheckHeld, 80},
        {&Worker::Revive, 50},
        {&Worker::DrainQueues, 40},
        {&Worker::CloneNode, 30},
        {&Worker::UseShelf, 60},
        {&Worker::ReplaceArray, 6},
        {&Worker::Litter, 50},
        {&Worker::PinLeaf, 8},
        {&Worker::StepOutside, 15},
        {&Worker::Collect, 1},
    });
    size_t roll = Below(1000);
    for (const Choice& choice : kChoices) {
      if (roll < choice.weight) return choice.operation;
      roll -= choice.weight;
    }
    Fatal("the weights do not add up");
  }

  size_t Below(size_t bound) { return random_() % bound; }
  bool OneIn(size_t n) { return Below(n) == 0; }
  size_t HumongousSlots() const { return graph_.humongous_bytes / Heap::Slots::kFormat.bytes; }
  V Table(M& m) const { return m.Get(graph_.table); }

  // Half of all picks fall on a few slots, so that threads collide there and the rest grows old.
  size_t PickSlot() {
    return Below(OneIn(2) ? graph_.table_slots : std::min<size_t>(graph_.table_slots, 16));
  }
  static size_t WithColour(size_t slot, size_t colour) { return slot - slot % kColours + colour; }
  V PickNode(M& m, size_t colour) {
    return graph_.Load(m, Table(m), WithColour(PickSlot(), colour));
  }
  V PickNode(M& m) { return PickNode(m, Below(kColours)); }

  // Where the slots have immediates, now and then one that looks like the address of `node`.
  V MaybeDisguised(V node) {
    constexpr bool kHasTag = (Heap::Slots::kFormat.immediate_mask & 1) != 0;
    return kHasTag && OneIn(16) ? V::FromWord(node.word() | 1) : node;
  }

  V NewLeaf(M& m, uint64_t seed) {
    const size_t length = 1 + Below(OneIn(400) ? 3 * graph_.humongous_bytes : 96);
    const V leaf = m.Allocate(graph_.leaf, length);
    if (leaf.is_null()) return leaf;
    const std::span<std::byte> bytes = graph_.LeafBytes(m, leaf);
    for (size_t i = 0; i < length; ++i) {
      Require(bytes[i] == std::byte{0}, "a new object is not zeroed");
      bytes[i] = LeafByte(seed, length, i);
    }
    return leaf;
  }

  V NewNode(M& m, bool may_have_finalizer = true) {
    NodeFields fields = {.id = random_(), .leaf_seed = random_()};
    const Local leaf(m, NewLeaf(m, fields.leaf_seed));
    const V node = leaf.get().is_null() ? V() : m.Allocate(graph_.node);
    if (node.is_null()) return node;
    m.Store(node, kLeafSlot, leaf);
    if (OneIn(4)) fields.hash = m.IdentityHash(node);
    graph_.Seal(m, node, fields);
    if (may_have_finalizer && OneIn(16)) {
      m.SetRuntimeBits(node, kRegistered);
      Require(m.RegisterFinalizer(node), "a new node already has a finalizer");
    }
    return node;
  }

  // Gives what `value` replaced, by one of the three ways to write a slot.
  V Swap(M& m, V holder, size_t slot, V value) {
    if (OneIn(3)) return graph_.Checked(m, slot, m.Exchange(holder, slot, value));
    V seen = m.Load(holder, slot);
    if (OneIn(2)) {
      m.Store(holder, slot, value);
    } else {
      for (V found; (found = m.CompareExchange(holder, slot, seen, value)) != seen;) seen = found;
    }
    return graph_.Checked(m, slot, seen);
  }

  static void CutEdges(M& m, V node) {
    if (!node.is_null()) m.Fill(node, 0, kColours, V());
  }

  void Publish(M& m, V node) {
    const size_t slot = WithColour(PickSlot(), graph_.CheckNode(m, node).colour());
    CutEdges(m, Swap(m, Table(m), slot, node));
  }

  void Insert(M& m) {
    const V node = NewNode(m);
    if (node.is_null()) return;
    for (size_t edge = 0; edge < kColours; ++edge) {
      if (OneIn(2)) m.Store(node, edge, PickNode(m, edge));
    }
    Publish(m, node);
  }

  // Half the time to a new node, which nothing else then keeps alive.
  void Rewire(M& m) {
    const V target = OneIn(2) ? NewNode(m) : PickNode(m);
    const V node = PickNode(m);
    if (node.is_null() || target.is_null()) return;
    Swap(m, node, graph_.CheckNode(m, target).colour(), MaybeDisguised(target));
  }

  void Walk(M& m) {
    V node = PickNode(m);
    for (int step = 0; step < 8 && !node.is_null(); ++step) {
      std::array<V, kColours> next;
      for (size_t edge = 0; edge < kColours; ++edge) next[edge] = graph_.Load(m, node, edge);
      node = next[Below(kColours)];
    }
  }

  // Takes what may be the only reference to a node from one place to another, which the marker may
  // have passed already.
  void Move(M& m) {
    const V from = PickNode(m);
    const V to = PickNode(m);
    if (from.is_null() || to.is_null()) return;
    const size_t edge = Below(kColours);
    const V node = Swap(m, from, edge, V());
    if (node.is_null()) return;
    if (OneIn(2)) return Publish(m, node);
    Swap(m, to, edge, node);
  }

  void CloneNode(M& m) {
    const V original = PickNode(m);
    const V clone = original.is_null() ? V() : m.Clone(original);
    if (clone.is_null()) return;
    NodeFields fields;
    std::memcpy(&fields, m.Payload(clone, graph_.node.FixedBytes()), sizeof(fields));
    Require(fields.seal == fields.ExpectedSeal(), "a clone differs from its original");
    Require(m.RuntimeBits(clone) == kNever, "a clone has its original's runtime bits");
    graph_.Seal(m, clone, {.id = random_(), .leaf_seed = fields.leaf_seed});
    Publish(m, clone);
  }

  V NewWatcher(M& m, const Local<M>& node) {
    const NodeFields fields = graph_.CheckNode(m, node);
    const Layout& layout = graph_.watcher_layouts[Below(graph_.watcher_layouts.size())];
    const QueueId queue = OneIn(2) ? graph_.queue : QueueId::kNone;
    V watcher;
    if (layout.kind != ObjectKind::kEphemeron) {
      watcher = m.NewReference(layout, node, queue);
    } else if (const V value = NewNode(m, /*may_have_finalizer=*/false); !value.is_null()) {
      // A finalizer could publish the value, and then this edge would be cut.
      m.Store(value, fields.colour(), node);
      watcher = m.NewEphemeron(layout, node, value, queue);
    }
    if (watcher.is_null()) return watcher;
    std::memcpy(m.Payload(watcher, layout.FixedBytes()), &fields.id, sizeof(fields.id));
    return watcher;
  }

  // Gives the node, or null if none is held.
  V CheckHeldAt(M& m, size_t index) {
    const Held& held = held_[index];
    if (!held.weak) return V();
    const V node = m.Load(holder_, 2 * index);
    Require(graph_.CheckNode(m, node).id == held.id, "a thread's own node has been replaced");
    Require(m.IdentityHash(node) == held.hash, "a held node's hash has changed");
    Require(m.Get(*held.weak) == node, "a weak handle has lost a node that is strongly reachable");
    Require(!held.awaits_finalizer || m.RuntimeBits(node) == kRegistered,
            "a node that is strongly reachable has been finalized");
    const V watcher = m.Load(holder_, 2 * index + 1);
    const V referent = graph_.CheckWatcher(m, watcher);
    Require(!m.IsCleared(watcher), "a reference to a strongly reachable node has been cleared");
    Require(referent.is_null() || referent == node, "a node exists twice");
    return node;
  }
  void CheckHeld(M& m) { CheckHeldAt(m, Below(held_.size())); }

  // Lets one node go, leaving its watcher for all to try, and holds another in its place.
  void Hold(M& m) {
    const bool fresh = OneIn(2);
    const Local node(m, fresh ? NewNode(m) : PickNode(m));
    const V watcher = node.get().is_null() ? V() : NewWatcher(m, node);
    if (watcher.is_null() || holder_.is_null()) return;
    const size_t index = Below(held_.size());
    Held& held = held_[index];
    if (!CheckHeldAt(m, index).is_null()) {
      m.Release(*held.weak);
      m.Copy(holder_, 2 * index + 1, m.Get(graph_.watchers), Below(graph_.watcher_slots), 1);
    }
    m.Store(holder_, 2 * index, node);
    m.Store(holder_, 2 * index + 1, watcher);
    // A node from the table may have come back through a finalizer with its own already due.
    held = {.id = graph_.CheckNode(m, node).id,
            .hash = m.IdentityHash(node),
            .awaits_finalizer = fresh && m.RuntimeBits(node) == kRegistered,
            .weak = m.NewWeakHandle(node)};
  }

  // Makes a node strongly reachable again that the marker may not have found.
  void Revive(M& m) {
    const V watcher = m.Load(m.Get(graph_.watchers), Below(graph_.watcher_slots));
    const V node = watcher.is_null() ? V() : graph_.CheckWatcher(m, watcher);
    if (!node.is_null() && OneIn(2)) Publish(m, node);
  }

  void DrainQueues(M& m) {
    for (V watcher; !(watcher = m.TakeCleared(graph_.queue)).is_null();) {
      Require(graph_.CheckWatcher(m, watcher).is_null() && m.IsCleared(watcher),
              "a reference object was queued without being cleared");
    }
    for (V node; !(node = m.TakeFinalizable()).is_null();) {
      graph_.CheckNode(m, node);
      Require(m.RuntimeBits(node) == kRegistered,
              "a finalizer is due twice, or was never asked for");
      m.SetRuntimeBits(node, kFinalized);
      if (OneIn(4)) Publish(m, node);
    }
  }

  void ReplaceArray(M& m) {
    const size_t length = AlignUp(1 + Below(OneIn(2) ? 3 * HumongousSlots() : 64), kColours);
    const V model = graph_.ShelfArray(m, Below(kShelfSlots));
    const V array = model.is_null() || OneIn(2) ? m.Allocate(graph_.array, length) : m.Clone(model);
    m.Store(m.Get(graph_.shelf), Below(kShelfSlots), array);
  }

  // Ranges start on colour 0, so that a copy keeps each node in a slot of its colour.
  void UseShelf(M& m) {
    const V to = graph_.ShelfArray(m, Below(kShelfSlots));
    const V from = OneIn(2) ? Table(m) : graph_.ShelfArray(m, Below(kShelfSlots));
    if (to.is_null() || from.is_null()) return;
    const size_t source = WithColour(Below(m.Length(from)), 0);
    const size_t target = WithColour(Below(m.Length(to)), 0);
    const size_t count = std::min({Below(24), m.Length(from) - source, m.Length(to) - target});
    for (size_t i = 0; i < count; ++i) graph_.Load(m, to, target + i);
    if (OneIn(4)) return m.Fill(to, target, count, MaybeDisguised(V()));
    m.Copy(from, source, to, target, count);
  }

  void Litter(M& m) {
    for (size_t i = Below(16); i > 0; --i) {
      m.Allocate(graph_.leaf, Below(std::min<size_t>(graph_.humongous_bytes, 2 * kKB)));
    }
  }

  void Unpin(M& m) {
    if (!pinned_) return;
    Require(m.Get(pinned_->pin) == pinned_->leaf, "a pinned object has moved");
    CheckLeafBytes(pinned_->bytes, pinned_->seed);
    m.Release(pinned_->pin);
    pinned_.reset();
  }

  void PinLeaf(M& m) {
    if (pinned_) return Unpin(m);
    const V node = PickNode(m);
    if (node.is_null()) return;
    const V leaf = m.Load(node, kLeafSlot);
    pinned_ = {m.NewPin(leaf), leaf, graph_.LeafBytes(m, leaf),
               graph_.CheckNode(m, node).leaf_seed};
  }

  // Pauses go on without this thread, and must update its Local and leave its pinned leaf alone.
  void StepOutside(M& m) {
    const Local node(m, NewNode(m));
    if (node.get().is_null()) return;
    const uint64_t id = graph_.CheckNode(m, node).id;
    {
      const Blocking blocking(m);
      std::this_thread::yield();
      if (pinned_) CheckLeafBytes(pinned_->bytes, pinned_->seed);
    }
    Require(graph_.CheckNode(m, node).id == id, "a Local changed while its thread was blocked");
  }

  // Takes all the memory that there is, for a moment.
  void Hoard(M& m) {
    Local hoard(m);
    for (V link; !(link = m.Allocate(graph_.array, Below(HumongousSlots()) + 1)).is_null();) {
      m.Store(link, 0, hoard);
      hoard = link;
    }
  }

  // Seldom, so that most cycles run to their end.
  void Collect(M& m) {
    if (!OneIn(4)) return;
    if (graph_.heap.options().max_heap_bytes <= 256 * kKB && OneIn(2)) return Hoard(m);
    m.Collect(OneIn(8) ? Collection::kFull : Collection::kYoung);
  }

  const Graph<Heap>& graph_;
  std::mt19937_64 random_;
  V holder_;
  std::vector<Held> held_;
  std::optional<PinnedLeaf> pinned_;
  const RootSourceId source_;
};

}  // namespace tenure::props::stress

#endif  // TENURE_PROPS_STRESS_WORKER_H_
