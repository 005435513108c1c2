#include "tenure/ref/graph.h"

#include <cstdlib>
#include <new>

#include "tenure/ref/marking.h"
#include "tenure/ref/tracer.h"

namespace tenure::ref {
namespace {

// This many freed words stay unused, so that a stale reference is seen for what it is.
constexpr size_t kQuarantinedWords = 4096;

// More than any address space holds, and small enough that no size below overflows.
constexpr uint64_t kImpossibleSize = uint64_t{1} << 52;

// For one more element, unless the system refuses.
template <class T>
bool MakeRoom(std::vector<T>& table) {
  try {
    if (table.size() == table.capacity()) table.reserve(2 * table.size() + 8);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

Graph::~Graph() {
  for (const Word object : objects_) std::free(node(object).slots);
}

Word Graph::Add(ObjectKind kind, uint64_t slots, uint64_t extra_bytes) {
  if (slots >= kImpossibleSize || extra_bytes >= kImpossibleSize) return 0;
  if (objects_.size() == kMaxObjects || !MakeRoom(nodes_) || !MakeRoom(objects_)) return 0;
  Word* storage = nullptr;
  if (const uint64_t bytes = slots * sizeof(Word) + extra_bytes; bytes != 0) {
    storage = static_cast<Word*>(std::calloc(1, bytes));
    if (storage == nullptr) return 0;
  }
  const Word object = TakeUnusedWord();
  node(object) = Node{.slots = storage, .count = slots, .kind = kind, .allocated = true};
  objects_.push_back(object);
  return object;
}

Word Graph::TakeUnusedWord() {
  if (freed_.size() <= kQuarantinedWords && nodes_.size() <= kMaxObjects) {
    nodes_.emplace_back();
    return (nodes_.size() - 1) << kGranuleShift;
  }
  const Word word = freed_.front();
  freed_.pop_front();
  return word;
}

void Graph::Clear(Word object) {
  SlotsOf(object)[kReferentSlot] = 0;
  if (KindOf(object) == ObjectKind::kEphemeron) SlotsOf(object)[kEphemeronValueSlot] = 0;
}

void Graph::Trace(const Roots& roots, Strength weakest) {
  Tracer tracer(*this, roots);
  Marking<Tracer>(tracer).Run(weakest);
}

void Graph::Sweep(const std::function<bool(Word)>& is_dead) {
  size_t kept = 0;
  for (const uint32_t object : objects_) {
    if (is_dead(object)) {
      std::free(node(object).slots);
      node(object) = Node{.strength = Strength::kNone};
      freed_.push_back(object);
    } else {
      objects_[kept++] = object;
    }
  }
  objects_.resize(kept);
}

}  // namespace tenure::ref
