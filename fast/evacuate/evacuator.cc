#include "tenure/fast/evacuate/evacuator.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "tenure/fast/evacuate/evacuation_worker.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// With more cards than this to scan in every pause, a humongous object is left to marking.
constexpr uint64_t kEagerReclaimCards = 1024;

void Accumulate(EvacuationWork& total, const EvacuationWork& part) {
  for (size_t age = 0; age < total.young_bytes.size(); ++age) {
    total.young_bytes[age] += part.young_bytes[age];
    total.survivor_bytes[age] += part.survivor_bytes[age];
  }
  total.old_bytes += part.old_bytes;
  total.cards += part.cards;
  total.card_time += part.card_time;
  total.worker_time += part.worker_time;
  total.copy_failed |= part.copy_failed;
}

}  // namespace

Evacuator::Evacuator(Space& space, Gang& gang)
    : space_(space),
      gang_(gang),
      survivors_(space, destination_mutex_, RegionType::kSurvivor,
                 [this](const Region& region) {
                   fates_[region.index] = Fate::kSurvivor;
                   QuietenBarrier(plan_.next_cards->data(), region);
                 }),
      old_(space, destination_mutex_, RegionType::kOld, [](const Region&) {}),
      failure_every_(space.options().copy_failure_every),
      fates_(space.index_limit()),
      retained_(space.index_limit()) {}

// While marking runs, the marker may still have to trace through an object that was there at the
// start (proof: EagerReclaimKeepsSnapshot). One with a finalizer is left to marking: making it due
// here would make a root of what the snapshot may have as dead. So is one with native hooks.
bool Evacuator::MayReclaimEagerly(const Region& first) const {
  const uint64_t header = space_.objects().Header(first.bottom);
  if (header::HasFinalizer::Get(header) != 0 || first.remset->CardCount() > kEagerReclaimCards) {
    return false;
  }
  if (space_.objects().GeometryOf(header).has_hooks) return false;
  const bool in_snapshot = plan_.marking && first.top_at_mark_start != first.bottom;
  return !in_snapshot || !Objects::HasSlots(space_.objects().GeometryOf(header));
}

void Evacuator::Prepare(EvacuationPlan plan, const Roots& roots) {
  plan_ = std::move(plan);
  holdings_ = roots.CopyHoldings();
  collected_ = plan_.old_regions;
  candidates_.clear();
  for (Region& region : space_.regions()) {
    Fate& fate = fates_[region.index];
    fate = region.remset != nullptr ? Fate::kTracked : Fate::kStays;
    if (region.IsYoung()) {
      fate = Fate::kYoung;
      collected_.push_back(&region);
    } else if (region.StartsHumongous()) {
      if (!MayReclaimEagerly(region)) continue;
      fate = Fate::kCandidate;
      candidates_.push_back(&region);
    } else if (region.humongous_object != 0) {
      fate = FateOf(region.humongous_object);
    }
  }
  for (const Region* region : plan_.old_regions) fates_[region->index] = Fate::kOld;
  for (const Offset object : roots.pinned()) {
    if (IsCollected(FateOf(object))) FateOf(object) = Fate::kPinned;
  }

  card_chunks_.clear();
  for (const Region& region : space_.regions()) {
    if (fates_[region.index] >= Fate::kCandidate) continue;
    for (Offset at = region.bottom; at < region.top; at += card_chunk_bytes()) {
      card_chunks_.push_back({at, std::min(region.top, at + card_chunk_bytes())});
    }
  }

  survivors_.Open(nullptr, plan_.survivor_regions);
  old_.Open(space_.promotion_region(), std::numeric_limits<uint64_t>::max());
}

// A set may name cards of regions that have been freed and used again since. Those that are
// tenured now are scanned for nothing, which is harmless; the rest are dropped here.
void Evacuator::MergeRememberedSets() {
  const auto merge = [&](uint64_t first, uint64_t count) {
    const Region& source = space_.RegionOf(CardStart(first));
    if (IsCollected(fates_[source.index])) return;
    const uint64_t end = std::min(first + count, CardIndexOf(AlignUp(source.top, kCardBytes)));
    Card* const cards = plan_.dirty_cards->data();
    std::replace(cards + first, cards + std::max(first, end), Card::kClean, Card::kMerged);
  };
  for (const std::vector<Region*>* regions : {&plan_.old_regions, &candidates_}) {
    for (const Region* region : *regions) {
      if (region->remset == nullptr) continue;
      region->remset->ForEachRun(merge);
      region->remset->Clear();
    }
  }
}

void Evacuator::Evacuate(const Roots& roots, uint32_t workers) {
  states_.clear();
  for (uint32_t worker = 0; worker < gang_.size(); ++worker) {
    states_.push_back({.survivor = CopyBuffers(survivors_, space_.region_bytes()),
                       .old = CopyBuffers(old_, space_.region_bytes())});
  }
  root_batches_.Reset((roots.cells().size() + kRootBatch - 1) / kRootBatch);
  card_tickets_.Reset(card_chunks_.size());
  gang_.Run(workers, [&](uint32_t index) {
    space_.objects().WithWord([&]<class Word>() {
      const Duration start = space_.clock().Now();
      EvacuationWorker<Word> worker(*this, index, workers > 1);
      worker.ScanRoots(roots.cells());
      worker.ScanDirtyCards();
      worker.DrainAll();
      // On the fake clock a byte takes a nanosecond.
      EvacuationWork& work = states_[index].work;
      space_.clock().Charge(
          std::reduce(work.young_bytes.begin(), work.young_bytes.end(), work.old_bytes));
      work.worker_time = space_.clock().Now() - start;
    });
  });
  roots.WriteBack();
}

void Evacuator::TraceFrom(std::vector<Offset>& objects, const std::vector<Offset>& slots,
                          WaitingEphemerons& waiting) {
  space_.objects().WithWord([&]<class Word>() {
    EvacuationWorker<Word> worker(*this, 0, /*shared=*/false, waiting.empty() ? nullptr : &waiting);
    for (Offset& object : objects) object = worker.Reach(object);
    for (const Offset slot : slots) worker.Visit(slot);
    worker.DrainAll();
  });
}

Offset Evacuator::Resolve(Offset object) const {
  const uint64_t region = RegionIndexOf(object, space_.region_shift());
  if (fates_[region] == Fate::kCandidate) return retained_[region].Load(kRelaxed) ? object : 0;
  if (!IsCollected(fates_[region])) return object;
  const uint64_t header = space_.objects().Header(object);
  if (header::Forwarded::Get(header) != 0) return header::Forwardee(header);
  return header::Kept::Get(header) != 0 ? object : 0;
}

void Evacuator::Redirect(uint32_t worker, Offset slot, Offset target) {
  space_.objects().WithWord([&]<class Word>() { space_.objects().SetTarget<Word>(slot, target); });
  if (FateOf(slot) != Fate::kSurvivor) Remember(worker, slot, target);
}

// A reference to a kept object dirties its card, so that a remembered set that is made for its
// region after this pause starts out complete.
void Evacuator::Remember(uint32_t worker, Offset slot, Offset target) {
  const Fate fate = FateOf(target);
  const AtomicRef<Card> card = (*plan_.next_cards)[CardIndexOf(slot)];
  if (fate == Fate::kSurvivor) {
    card.Store(Card::kToYoung, kRelaxed);
  } else if (IsCollected(fate)) {
    if (InDifferentRegions(slot, target, space_.region_bytes())) card.Store(Card::kDirty, kRelaxed);
  } else if (fate != Fate::kStays) {
    RememberIfTracked(worker, space_.RegionOf(slot), slot, space_.RegionOf(target));
  }
}

EvacuationResult Evacuator::Finish() {
  EvacuationResult result;
  for (WorkerState& state : states_) {
    state.survivor.Retire();
    state.old.Retire();
    Accumulate(result.work, state.work);
  }
  states_.clear();
  pool_.Clear();
  space_.set_promotion_region(old_.current());

  std::vector<Region*> kept;
  for (Region* region : collected_) {
    if (retained_[region->index].Exchange(false, kRelaxed)) {
      result.kept_pinned |= fates_[region->index] == Fate::kPinned;
      if (region->IsYoung()) result.kept_young.push_back(region);
      kept.push_back(region);
    } else {
      space_.Free(*region);
      ++result.freed_regions;
    }
  }
  gang_.ForEach(gang_.WorkersFor(kept.size() * space_.region_bytes() / 4), kept.size(),
                [&](uint32_t, uint64_t index) {
                  Region& region = *kept[index];
                  TenureInPlace(space_, region);
                  plan_.dirty_cards->Clear(region.bottom, region.end);
                  // No scan would clean those that QuietenBarrier dirtied above the top.
                  plan_.next_cards->Clear(AlignUp(region.top, kCardBytes), region.end);
                });
  if (result.kept_pinned) space_.events().Add(Event::kPinnedRegionKept);
  if (result.work.copy_failed) space_.events().Add(Event::kEvacuationFailure);

  for (Region* first : candidates_) {
    if (retained_[first->index].Exchange(false, kRelaxed)) continue;
    result.reclaimed_humongous_regions += space_.HumongousRegions(*first).size();
    space_.bitmap().Clear(first->bottom, first->bottom + kCardBytes);
    space_.FreeHumongous(*first);
    space_.events().Add(Event::kEagerReclaim);
  }
  return result;
}

}  // namespace tenure::fast::inline TENURE_BUILD
