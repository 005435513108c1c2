#include "tenure/fast/roots/root_set.h"

#include <algorithm>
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

Roots::Roots(RootSet& set, bool precise_only)
    : objects_(set.space_.objects()), ambiguous_(set.space_) {
  for (const MutatorState* mutator : set.world_.mutators()) {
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
  set.natives_.Trace(*this, [&](Offset holder) { holder_ = holder; });
  if (!precise_only) PinAmbiguous();
  strong_cells_ = cells_.size() + std::ranges::count(reported_, Offset{0}, &Reported::holder);
  for (Reported& root : reported_) cells_.push_back(&root.word);
}

void Roots::PinAmbiguous() {
  const size_t precise = reported_.size();
  ambiguous_.ForEachHit([&](Offset object, Offset holder) {
    holder_ = holder;
    AddPinned(objects_.Encode(object));
  });
  if (reported_.size() != precise) std::ranges::sort(reported_, {}, &Reported::holder);
}

Holdings Roots::CopyHoldings() const {
  Holdings copy;
  for (const Reported& root : std::span(reported_).last(cells_.size() - strong_cells_)) {
    if (copy.holders.empty() || copy.holders.back().object != root.holder) {
      copy.holders.push_back({root.holder, copy.objects.size(), 0});
    }
    ++copy.holders.back().count;
    copy.objects.push_back(objects_.Decode(root.word));
  }
  return copy;
}

void Roots::SetHoldings(const Holdings& holdings) const {
  if (holdings.objects.empty()) return;
  for (size_t i = 0; i < holdings.objects.size(); ++i) {
    *cells_[strong_cells_ + i] = objects_.Encode(holdings.objects[i]);
  }
  WriteBack();
}

void Roots::AddCell(uint64_t& cell) {
  if (objects_.Decode(cell) != 0) cells_.push_back(&cell);
}

void Roots::Add(void* root) {
  const uint64_t word =
      objects_.WithWord([&]<class Word>() -> uint64_t { return *static_cast<Word*>(root); });
  if (objects_.Decode(word) != 0) reported_.push_back({word, word, root, holder_});
}

void Roots::AddPinned(uint64_t word) {
  if (objects_.Decode(word) == 0) return;
  pinned_.push_back(objects_.Decode(word));
  reported_.push_back({word, word, nullptr, holder_});
}

// A root that a dead object has reported as well must not be put back as it was.
void Roots::WriteBack() const {
  objects_.WithWord([&]<class Word>() {
    for (const Reported& root : reported_) {
      if (root.word != root.original) *static_cast<Word*>(root.home) = static_cast<Word>(root.word);
    }
  });
}

void RootSet::RemoveSource(RootSourceId id) {
  world_.BetweenPauses([&] {
    sources_.erase(id);
    weak_sources_.erase(id);
  });
}

void RootSet::Close() {
  world_.BetweenPauses([&] {
    sources_.clear();
    weak_sources_.clear();
    natives_.Sweep([](Offset /*object*/) { return Offset{0}; }, /*young_only=*/false);
  });
  natives_.RunDestructors();
}

void RootSet::SweepWeak(const std::function<Offset(Offset)>& resolve) {
  const Objects& objects = space_.objects();
  const auto whereabouts = [&](uint64_t word) {
    const Offset object = objects.Decode(word);
    return object == 0 ? word : objects.Encode(resolve(object));
  };
  for (uint64_t& cell : weak_handles_.cells()) cell = whereabouts(cell);
  for (const auto& [id, sweep] : weak_sources_) sweep(whereabouts);
}

}  // namespace tenure::fast::inline TENURE_BUILD
