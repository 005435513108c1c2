#include "tenure/fast/roots/root_set.h"

#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

void Mailboxes::Post(QueueId queue, uint64_t word) {
  const Lock lock(mutex_);
  queues_[queue].push_back(word);
  any_waiting_.Store(true, kRelaxed);
}

uint64_t Mailboxes::Take(QueueId queue) {
  if (!any_waiting_.Load(kRelaxed)) return 0;
  const Lock lock(mutex_);
  const auto found = queues_.find(queue);
  if (found == queues_.end()) return 0;
  const uint64_t word = found->second.front();
  found->second.pop_front();
  if (found->second.empty()) queues_.erase(found);
  any_waiting_.Store(!queues_.empty(), kRelaxed);
  return word;
}

Roots::Roots(RootSet& set, const Objects& objects, const World& world) : objects_(objects) {
  for (const MutatorState* mutator : world.mutators()) {
    for (LocalLink* link = mutator->locals; link != nullptr; link = link->previous) {
      AddCell(link->word);
    }
  }
  for (uint64_t& cell : set.handles_.cells()) AddCell(cell);
  for (auto& [id, queue] : set.mailboxes_.queues()) {
    for (uint64_t& cell : queue) AddCell(cell);
  }
  for (const uint64_t word : set.pins_.cells()) AddPinned(word);
  for (const auto& [id, source] : set.sources_) source(*this);
  for (Reported& root : reported_) cells_.push_back(&root.word);
}

void Roots::AddCell(uint64_t& cell) {
  if (objects_.Decode(cell) != 0) cells_.push_back(&cell);
}

void Roots::Add(void* root) {
  const uint64_t word =
      objects_.WithWord([&]<class Word>() -> uint64_t { return *static_cast<Word*>(root); });
  if (objects_.Decode(word) != 0) reported_.push_back({word, root});
}

void Roots::AddPinned(uint64_t word) {
  if (objects_.Decode(word) == 0) return;
  pinned_.push_back(objects_.Decode(word));
  reported_.push_back({word, nullptr});
}

void Roots::WriteBack() const {
  objects_.WithWord([&]<class Word>() {
    for (const Reported& root : reported_) {
      if (root.home != nullptr) *static_cast<Word*>(root.home) = static_cast<Word>(root.word);
    }
  });
}

RootSourceId RootSet::AddSource(RootReporter source) {
  RootSourceId id{};
  world_.BetweenPauses([&] {
    id = RootSourceId{++sources_added_};
    sources_.emplace(id, std::move(source));
  });
  return id;
}

void RootSet::RemoveSource(RootSourceId id) {
  world_.BetweenPauses([&] { sources_.erase(id); });
}

}  // namespace tenure::fast::inline TENURE_BUILD
