// The object graph under RefHeap, and the oracle's model of any heap.
//
// It has no limit and decides nothing. Its owner adds objects, writes their slots, asks how
// strongly each is reachable, and says what is cleared, finalized and freed. An object costs 20
// bytes and its slots; it has a payload only if its owner asks for one.

#ifndef TENURE_REF_GRAPH_H_
#define TENURE_REF_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "tenure/spec/arithmetic.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/reachability.h"
#include "tenure/spec/slots.h"

namespace tenure::ref {

// Null, an immediate of any slot format as it stands, or an object. An object's word is its index
// times eight, which is a reference in every slot format.
using Word = uint64_t;

constexpr bool IsObject(Word word) {
  return IsReferenceWord(word, NanBoxed::kFormat.immediate_mask);
}
// Small and dense, for the owner's tables. An index is reused some time after its object is freed.
constexpr size_t IndexOf(Word object) { return object >> kGranuleShift; }

// So that every word fits a narrow slot.
inline constexpr size_t kMaxObjects = IndexOf(UINT32_MAX);

// An object's finalizer passes through these in order.
enum class Finalizer : uint8_t {
  kNone,
  kRegistered,  // The object is a root of strength kFinal.
  kDue,         // The object is a strong root.
  kTaken,
};

// Null and immediates among them are ignored.
struct Roots {
  std::span<const Word> strong;   // Enqueued references belong here.
  std::span<const Word> phantom;  // Weak handles.
};

// Not thread-safe. Each `object` must be one that the graph Contains.
class Graph {
 public:
  Graph() = default;
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  // A new object with null slots and `extra_bytes` zeroed bytes, or null if the system has no
  // memory for it. Slots are numbered as in layout.h, so `slots` includes the collector's.
  Word Add(ObjectKind kind, uint64_t slots, uint64_t extra_bytes = 0);

  // Safe for any word.
  bool Contains(Word word) const {
    return IsObject(word) && IndexOf(word) < nodes_.size() && node(word).allocated;
  }
  // Those not yet swept, oldest first.
  std::span<const uint32_t> objects() const { return objects_; }

  ObjectKind KindOf(Word object) const { return node(object).kind; }
  // These two stay where they are for the object's life.
  std::span<Word> SlotsOf(Word object) const { return {node(object).slots, node(object).count}; }
  std::byte* ExtraBytesOf(Word object) const {
    return reinterpret_cast<std::byte*>(node(object).slots + node(object).count);
  }

  // Of a reference object or an ephemeron, whose key is its referent.
  Word ReferentOf(Word object) const { return SlotsOf(object)[kReferentSlot]; }
  bool IsCleared(Word object) const { return ReferentOf(object) == 0; }
  void Clear(Word object);

  Finalizer FinalizerOf(Word object) const { return node(object).finalizer; }
  void SetFinalizer(Word object, Finalizer finalizer) { node(object).finalizer = finalizer; }

  // Finds each object's strength as reachability.h defines it, in time linear in the graph.
  // Objects weaker than `weakest` are given kNone.
  void Trace(const Roots& roots, Strength weakest = Strength::kPhantom);
  // As of the last Trace. Newer objects, null and immediates are strong.
  Strength StrengthOf(Word word) const {
    return IsObject(word) ? node(word).strength : Strength::kStrong;
  }

  // Offers each object to `is_dead`, oldest first, and frees those that it accepts. No object that
  // is traced afterwards may refer to one of them; none does if they are those of strength kNone
  // after a Trace down to kPhantom.
  void Sweep(const std::function<bool(Word)>& is_dead);

 private:
  friend class Tracer;

  struct Node {
    Word* slots = nullptr;
    uint64_t count : 52 = 0;
    ObjectKind kind : 3 = ObjectKind::kPlain;
    Strength strength : 3 = Strength::kStrong;
    Finalizer finalizer : 2 = Finalizer::kNone;
    bool allocated : 1 = false;
    bool awaited : 1 = false;  // As the key of an ephemeron, during a Trace.
  };

  Node& node(Word object) { return nodes_[IndexOf(object)]; }
  const Node& node(Word object) const { return nodes_[IndexOf(object)]; }
  Word TakeUnusedWord();

  std::vector<Node> nodes_ = {Node()};  // The first stands for null.
  std::vector<uint32_t> objects_;
  std::deque<uint32_t> freed_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_GRAPH_H_
