// Everything outside the heap that refers into it.

#ifndef TENURE_REF_ROOT_SET_H_
#define TENURE_REF_ROOT_SET_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "tenure/ref/graph.h"
#include "tenure/spec/roots.h"

namespace tenure::ref {

// The words that handles of one strength name.
class Cells {
 public:
  Word* New(Word word);
  void Release(Word* cell);
  // The word in a cell that has not been released.
  static Word& At(Word* cell);

  void ForEach(const std::function<void(Word&)>& visit);

 private:
  std::deque<Word> cells_;
  std::vector<Word*> released_;
};

// What a RootVisitor has been told.
struct Reported {
  std::vector<Word> words;
  std::vector<std::span<const std::byte>> ambiguous;
};

// A RootSource and a WeakSource, on words.
using WordSource = std::function<void(Reported&)>;
using WeakWordSource = std::function<void(const std::function<Word(Word)>&)>;

class RootSet {
 public:
  // For any thread. A mutator is known by the head of its chain of locals.
  void Attach(LocalLink* const* locals);
  void Detach(LocalLink* const* locals);
  bool HasMutators();
  RootSourceId AddSource(WordSource source);
  RootSourceId AddWeakSource(WeakWordSource source);
  void RemoveSource(RootSourceId id);
  QueueId NewQueue() { return QueueId{++last_queue_}; }
  void RequireQueue(QueueId id) const;

  // For the thread whose turn it is. Nothing moves, so a pin is just a handle.
  Cells& handles() { return handles_; }
  Cells& weak_handles() { return weak_handles_; }
  std::deque<Word>& due_finalizers() { return due_finalizers_; }
  std::deque<Word>& Queue(QueueId id);
  // All but the due finalizers, which the Graph knows.
  Reported GatherStrong();
  // Replaces each word in a weak handle or a weak table.
  void SweepWeak(const std::function<Word(Word)>& whereabouts);

 private:
  Cells handles_;
  Cells weak_handles_;
  std::deque<Word> due_finalizers_;
  std::map<QueueId, std::deque<Word>> queues_;
  std::atomic<uint32_t> last_queue_ = 0;

  std::mutex mutex_;
  std::set<LocalLink* const*> mutators_;
  std::map<RootSourceId, WordSource> sources_;
  std::map<RootSourceId, WeakWordSource> weak_sources_;
  uint64_t last_source_ = 0;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_ROOT_SET_H_
