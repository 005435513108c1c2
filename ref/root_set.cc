#include "tenure/ref/root_set.h"

#include <utility>

#include "tenure/ref/require.h"

namespace tenure::ref {
namespace {

// No program can hold this word: it is neither an immediate nor any object.
constexpr Word kReleased = (kMaxObjects + 1) << kGranuleShift;

}  // namespace

Word* Cells::New(Word word) {
  if (released_.empty()) return &cells_.emplace_back(word);
  Word* const cell = released_.back();
  released_.pop_back();
  *cell = word;
  return cell;
}

void Cells::Release(Word* cell) {
  At(cell) = kReleased;
  released_.push_back(cell);
}

Word& Cells::At(Word* cell) {
  Require(cell != nullptr && *cell != kReleased, "the handle is empty or has been released");
  return *cell;
}

void Cells::ForEach(const std::function<void(Word&)>& visit) {
  for (Word& cell : cells_) {
    if (cell != kReleased) visit(cell);
  }
}

void RootSet::Attach(LocalLink* const* locals) {
  const std::lock_guard lock(mutex_);
  mutators_.insert(locals);
}

void RootSet::Detach(LocalLink* const* locals) {
  const std::lock_guard lock(mutex_);
  mutators_.erase(locals);
}

bool RootSet::HasMutators() {
  const std::lock_guard lock(mutex_);
  return !mutators_.empty();
}

RootSourceId RootSet::AddSource(WordSource source) {
  const std::lock_guard lock(mutex_);
  return sources_.emplace(RootSourceId{++last_source_}, std::move(source)).first->first;
}

RootSourceId RootSet::AddWeakSource(WeakWordSource source) {
  const std::lock_guard lock(mutex_);
  return weak_sources_.emplace(RootSourceId{++last_source_}, std::move(source)).first->first;
}

void RootSet::RemoveSource(RootSourceId id) {
  const std::lock_guard lock(mutex_);
  sources_.erase(id);
  weak_sources_.erase(id);
}

void RootSet::RequireQueue(QueueId id) const {
  Require(id <= QueueId{last_queue_.load()}, "the queue is not one of this heap's");
}

std::deque<Word>& RootSet::Queue(QueueId id) {
  RequireQueue(id);
  return queues_[id];
}

Reported RootSet::GatherStrong() {
  Reported all;
  std::vector<Word>& roots = all.words;
  handles_.ForEach([&](Word word) { roots.push_back(word); });
  for (const auto& [id, queue] : queues_) roots.insert(roots.end(), queue.begin(), queue.end());
  const std::lock_guard lock(mutex_);
  for (LocalLink* const* locals : mutators_) {
    for (const LocalLink* link = *locals; link != nullptr; link = link->previous) {
      roots.push_back(link->word);
    }
  }
  for (const auto& [id, source] : sources_) source(all);
  return all;
}

void RootSet::SweepWeak(const std::function<Word(Word)>& whereabouts) {
  weak_handles_.ForEach([&](Word& word) { word = whereabouts(word); });
  const std::lock_guard lock(mutex_);
  for (const auto& [id, sweep] : weak_sources_) sweep(whereabouts);
}

}  // namespace tenure::ref
