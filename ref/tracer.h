// The machine that runs marking.h on a Graph. That file says what each operation does.

#ifndef TENURE_REF_TRACER_H_
#define TENURE_REF_TRACER_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenure/ref/graph.h"

namespace tenure::ref {

class Tracer {
 public:
  using Word = ref::Word;
  using Index = uint64_t;
  using Bool = bool;

  // Unmarks every object.
  Tracer(Graph& graph, const Roots& roots) : graph_(graph), roots_(roots) {
    for (const Word object : graph_.objects()) {
      Graph::Node& node = graph_.node(object);
      node.strength = Strength::kNone;
      node.awaited = false;
      if (node.finalizer == Finalizer::kRegistered) registered_.push_back(object);
      if (node.finalizer == Finalizer::kDue) due_.push_back(object);
    }
  }

  static void If(bool condition, auto then) {
    if (condition) then();
  }
  static void If(bool condition, auto then, auto otherwise) { condition ? then() : otherwise(); }
  static void While(auto condition, auto body) {
    while (condition()) body();
  }
  void ForEachRoot(Strength strength, auto body) const {
    const auto visit = [&](Strength of_these, std::span<const Word> words) {
      if (of_these != strength) return;
      for (const Word word : words) body(word);
    };
    visit(Strength::kStrong, roots_.strong);
    visit(Strength::kStrong, due_);
    visit(Strength::kFinal, registered_);
    visit(Strength::kPhantom, roots_.phantom);
  }

  static bool IsObject(Word word) { return ref::IsObject(word); }
  bool Is(Word object, ObjectKind kind) const { return graph_.KindOf(object) == kind; }
  Index SlotCount(Word object) const { return graph_.SlotsOf(object).size(); }
  Word Slot(Word object, Index index) const { return graph_.SlotsOf(object)[index]; }
  static Index IndexOf(size_t number) { return number; }

  bool IsMarked(Word object) const { return graph_.node(object).strength != Strength::kNone; }
  void Mark(Word object, Strength strength) { graph_.node(object).strength = strength; }

  void PushCursor(Word object, Index index) { cursors_.emplace_back(object, index); }
  bool HasCursor() const { return !cursors_.empty(); }
  std::pair<Word, Index> PopCursor() { return Pop(cursors_); }

  void PushReference(Word reference) { references_.push_back(reference); }
  bool HasReference() const { return !references_.empty(); }
  Word PopReference() { return Pop(references_); }

  void PushEphemeron(Word ephemeron) { ephemerons_.push_back(ephemeron); }
  bool HasEphemeron() const { return !ephemerons_.empty(); }
  Word PopEphemeron() { return Pop(ephemerons_); }

  void Defer(Word reference) { deferred_.push_back(reference); }
  void RetryDeferred() {
    while (!deferred_.empty()) PushReference(Pop(deferred_));
  }

  void Await(Word key, Word ephemeron) {
    graph_.node(key).awaited = true;
    next_waiter_[ephemeron] = std::exchange(first_waiter_[key], ephemeron);
  }
  void Wake(Word key) {
    if (!graph_.node(key).awaited) return;
    Word waiter = std::exchange(first_waiter_[key], 0);
    for (; waiter != 0; waiter = next_waiter_[waiter]) PushEphemeron(waiter);
  }

 private:
  template <class T>
  static T Pop(std::vector<T>& stack) {
    const T top = stack.back();
    stack.pop_back();
    return top;
  }

  Graph& graph_;
  const Roots roots_;
  std::vector<Word> registered_;
  std::vector<Word> due_;
  std::vector<std::pair<Word, Index>> cursors_;
  std::vector<Word> references_;
  std::vector<Word> ephemerons_;
  std::vector<Word> deferred_;
  // For each key, a list of the ephemerons that await it.
  absl::flat_hash_map<uint32_t, uint32_t> first_waiter_;
  absl::flat_hash_map<uint32_t, uint32_t> next_waiter_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_TRACER_H_
