#include "tenure/fast/mark/marker.h"

#include <bit>

#include "tenure/fast/mark/mark_worker.h"

namespace tenure::fast::inline TENURE_BUILD {

Marker::Marker(Space& space, SatbQueue& satb, Relocator* relocator)
    : space_(space),
      satb_(satb),
      relocator_(relocator),
      pool_(space.options().mark_stack_entries),
      states_(space.max_workers()) {}

void Marker::Start(const Roots& roots, bool clear_soft) {
  holdings_ = roots.CopyHoldings();
  clear_soft_ = clear_soft;
  space_.objects().WithWord([&]<class Word>() {
    Budget budget;
    MarkWorker<Word> worker(*this, 0, /*shared=*/false, budget);
    for (const uint64_t* root : roots.cells()) worker.Reach(space_.objects().Decode(*root));
    worker.Quit(true);
  });
}

void Marker::AddRootRegion(const Region& region) { AddRootRange({region.bottom, region.top}); }

bool Marker::Run(Goal goal, Gang& gang, uint32_t workers, Budget& budget) {
  TENURE_ASSERT(goal == Goal::kRootRegions || !has_root_regions());
  Atomic<bool> finished(true);
  gang.Run(workers, [&](uint32_t index) {
    space_.objects().WithWord([&]<class Word>() {
      MarkWorker<Word> worker(*this, index, workers > 1, budget);
      const bool done = goal == Goal::kRootRegions ? worker.ScanRootRegions() : worker.Trace();
      if (!done) finished.Store(false, kRelaxed);
    });
  });
  return finished.Load(kRelaxed);
}

bool Marker::WakeEphemerons() {
  const Objects& objects = space_.objects();
  return objects.WithWord([&]<class Word>() {
    Budget budget;
    MarkWorker<Word> worker(*this, 0, /*shared=*/false, budget);
    uint64_t woken = std::erase_if(holdings_.holders, [&](const Holdings::Holder& holder) {
      if (Resolve(holder.object) == 0) return false;
      for (const Offset object : holdings_.Of(holder)) worker.Reach(object);
      return true;
    });
    for (WorkerState& state : states_) {
      woken += std::erase_if(state.discovered.ephemerons, [&](Offset ephemeron) {
        if (Resolve(objects.Target<Word>(objects.SlotOf(ephemeron, kReferentSlot))) == 0)
          return false;
        worker.Reach(objects.Target<Word>(objects.SlotOf(ephemeron, kEphemeronValueSlot)));
        return true;
      });
    }
    return worker.Quit(woken != 0);
  });
}

void Marker::TraceFrom(std::vector<Offset>& objects, const std::vector<Offset>& slots,
                       WaitingEphemerons& waiting) {
  space_.objects().WithWord([&]<class Word>() {
    Budget budget;
    MarkWorker<Word> worker(*this, 0, /*shared=*/false, budget,
                            waiting.empty() ? nullptr : &waiting);
    for (const Offset object : objects) worker.Reach(object);
    for (const Offset slot : slots) worker.Reach(space_.objects().Target<Word>(slot));
    worker.Trace();
  });
}

Offset Marker::Resolve(Offset object) const {
  const bool live =
      object >= space_.RegionOf(object).top_at_mark_start || space_.bitmap().IsMarked(object);
  return live ? object : 0;
}

Marker::Census Marker::CensusOf(const Region& region) const {
  // What was counted in a region that has been reclaimed since no longer applies.
  if (region.top_at_mark_start == region.bottom) return {};
  Census census;
  for (const WorkerState& state : states_) {
    if (state.counts.empty()) continue;
    census.marked_bytes += state.counts[region.index].marked_bytes;
    census.referring_cards += state.counts[region.index].referring_cards;
  }
  return census;
}

void Marker::Reset() {
  pool_.Clear();
  for (WorkerState& state : states_) state = {};
  root_ranges_.clear();
  overflows_.clear();
  holdings_ = {};
  satb_.Reset();
}

void Marker::AddRootRange(Window range) {
  const Lock lock(mutex_);
  root_ranges_.push_back(range);
}

std::optional<Window> Marker::TakeRootRange() {
  const Lock lock(mutex_);
  if (root_ranges_.empty()) return std::nullopt;
  const Window range = root_ranges_.back();
  root_ranges_.pop_back();
  return range;
}

void Marker::AddOverflow(Offset object) {
  const Lock lock(mutex_);
  overflows_[CardIndexOf(object) / 64] |= uint64_t{1} << (CardIndexOf(object) % 64);
}

std::optional<uint64_t> Marker::TakeOverflow() {
  const Lock lock(mutex_);
  if (overflows_.empty()) return std::nullopt;
  auto& [group, cards] = *overflows_.begin();
  const uint64_t card = group * 64 + std::countr_zero(cards);
  cards &= cards - 1;
  if (cards == 0) overflows_.erase(overflows_.begin());
  return card;
}

void Marker::ForEachGrey(const std::function<void(Offset)>& visit) const {
  const Objects& objects = space_.objects();
  for (const Offset object : pool_.entries()) {
    if (object < space_.RegionOf(object).top_at_mark_start) visit(object);
  }
  for (const Slice& slice : pool_.slices()) visit(slice.object);
  for (const Window& range : root_ranges_) {
    for (Offset at = range.begin; at < range.end; at += objects.SizeOf(objects.Header(at))) {
      visit(at);
    }
  }
  for (const auto& [group, cards] : overflows_) {
    for (uint64_t rest = cards; rest != 0; rest &= rest - 1) {
      space_.bitmap().ForEachMarkedOn(group * 64 + std::countr_zero(rest), visit);
    }
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
