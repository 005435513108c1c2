#include "tenure/fast/compact/compactor.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// A region that is this full is not worth moving, short of the last resort.
constexpr uint64_t kDensePercent = 95;

uint64_t BitsBelow(uint64_t bit) { return bit < 64 ? (uint64_t{1} << bit) - 1 : ~uint64_t{0}; }

}  // namespace

Compactor::Compactor(Space& space, Gang& gang, uint32_t workers, const CardTable& cards,
                     bool maximal)
    : space_(space),
      gang_(gang),
      workers_(workers),
      cards_(cards),
      maximal_(maximal),
      plans_(space.regions().size() + 1) {}

void Compactor::ForEachRegion(const std::function<void(Region&, RegionPlan&)>& body) {
  gang_.ForEach(workers_, plans_.size() - 1, [&](uint32_t, uint64_t index) {
    if (plans_[index + 1].role != Role::kNone) body(space_.region(index + 1), plans_[index + 1]);
  });
}

template <class Visit>
void Compactor::ForEachMarked(const Region& region, Visit visit) {
  const Objects objects = space_.objects();
  const Offset top = plans_[region.index].top;
  for (Offset object = region.bottom; (object = space_.bitmap().NextMarked(object, top)) < top;) {
    const uint64_t size = objects.SizeOf(objects.Header(object));
    visit(object, size);
    object += size;
  }
}

void Compactor::Plan(const Marker& marker, const Roots& roots) {
  ChooseRoles(marker, roots);
  ForEachRegion([&](const Region& region, const RegionPlan& plan) {
    for (const int table : {0, 1}) space_.cards(table).Clear(region.bottom, region.end);
    if (plan.role == Role::kSlides && plan.humongous_object == 0) Measure(region);
  });
  for (const Region& region : space_.regions()) {
    if (plans_[region.index].role != Role::kSlides) continue;
    if (region.StartsHumongous()) PlaceHumongous(region);
    if (region.humongous_object == 0) PlaceObjects(region);
  }
}

void Compactor::ChooseRoles(const Marker& marker, const Roots& roots) {
  for (const Offset object : roots.pinned()) PlanOf(object).role = Role::kStays;
  for (Region& region : space_.regions()) {
    if (region.IsFree()) continue;
    RegionPlan& plan = plans_[region.index];
    plan.top = region.top;
    // Its last immovable object may have died, and it may be filled again without being freed.
    if (region.IsImmovable()) region.set_immovable(HasLiveImmovable(region));
    if (region.IsImmovable()) plan.role = Role::kStays;
    plan.humongous_object = region.humongous_object;
    plan.live = marker.CensusOf(region).marked_bytes;
    if (region.humongous_object != 0 && !region.StartsHumongous()) {
      plan.role = PlanOf(region.humongous_object).role;
    } else if (plan.live == 0) {
      plan.role = Role::kDead;
    } else if (plan.role != Role::kStays) {
      const bool dense =
          region.StartsHumongous() || plan.live * 100 >= space_.region_bytes() * kDensePercent;
      plan.role = dense && !maximal_ ? Role::kStays : Role::kSlides;
    }
    plan.taken = plan.role == Role::kStays;
  }
}

bool Compactor::HasLiveImmovable(const Region& region) {
  const Objects& objects = space_.objects();
  for (Offset at = region.bottom; (at = space_.bitmap().NextMarked(at, region.top)) < region.top;) {
    const uint64_t header = objects.Header(at);
    if (objects.GeometryOf(header).immovable) return true;
    at += objects.SizeOf(header);
  }
  return false;
}

void Compactor::Measure(const Region& region) {
  uint64_t* const bits = space_.bitmap().data();
  uint64_t live = 0;
  uint64_t last_card = 0;
  ForEachMarked(region, [&](Offset object, uint64_t size) {
    const uint64_t card = CardIndexOf(object);
    if (card != last_card) space_.block_offsets().data()[card] = live;
    last_card = card;
    bits[card] |= BitsBelow(size / kGranuleBytes) << BitmapBitOf(object);
    live += size;
  });
  TENURE_ASSERT(live == plans_[region.index].live);
}

// Fills the region that is open, then the lowest that is not taken. That is never above `region`,
// and holds all the rest.
void Compactor::PlaceObjects(const Region& region) {
  RegionPlan& plan = plans_[region.index];
  if (filling_ != nullptr) {
    Offset& top = plans_[filling_->index].new_top;
    const uint64_t room = filling_->end - top;
    plan.to[0] = top;
    plan.split = plan.live <= room ? plan.live : LiveBytesThatFit(region, room);
    top += plan.split;
  }
  if (plan.split == plan.live) return;
  // The last resort leaves no gap below the data, so that the free space is one run.
  const auto usable = [&](uint64_t index) {
    return maximal_ ? space_.Commit(index, 1) : space_.IsCommitted(space_.region(index));
  };
  while (plans_[first_untaken_].taken || !usable(first_untaken_)) ++first_untaken_;
  filling_ = &space_.region(first_untaken_);
  plans_[first_untaken_].taken = true;
  plans_[first_untaken_].new_top = filling_->bottom + plan.live - plan.split;
  plan.to[1] = filling_->bottom;
}

// Less than all of them. Only the objects of one card are read.
uint64_t Compactor::LiveBytesThatFit(const Region& region, uint64_t room) {
  const uint32_t* const live_before = space_.block_offsets().data();
  uint64_t last_card = 0;
  for (uint64_t card = CardIndexOf(region.bottom); card < CardIndexOf(region.end); ++card) {
    if (space_.bitmap().data()[card] == 0) continue;
    if (live_before[card] > room) break;
    last_card = card;
  }
  uint64_t live = live_before[last_card];
  for (Offset object = CardStart(last_card);;) {
    object = space_.bitmap().NextMarked(object, region.end);
    const uint64_t size = space_.objects().SizeOf(space_.objects().Header(object));
    if (live + size > room) return live;
    live += size;
    object += size;
  }
}

// To the lowest run that is not taken; at worst, its own.
void Compactor::PlaceHumongous(const Region& first) {
  RegionPlan& plan = plans_[first.index];
  const uint64_t count = space_.RegionsFor(plan.live);
  while (plans_[first_untaken_].taken) ++first_untaken_;
  uint64_t start = first_untaken_;
  for (uint64_t index = start; index < start + count; ++index) {
    if (plans_[index].taken) start = index + 1;
  }
  if (!space_.Commit(start, count)) start = first.index;
  for (uint64_t i = 0; i < count; ++i) {
    plans_[start + i].taken = true;
    if (start == first.index) plans_[start + i].role = Role::kStays;
  }
  plan.to[0] = space_.region(start).bottom;
  if (start != first.index) space_.events().Add(Event::kHumongousMoved);
}

inline Offset Compactor::Forward(Offset object) {
  const RegionPlan& plan = PlanOf(object);
  if (plan.role != Role::kSlides) return object;
  if (plan.humongous_object != 0) return plan.to[0];
  const uint64_t card = CardIndexOf(object);
  const uint64_t below = space_.bitmap().data()[card] & BitsBelow(BitmapBitOf(object));
  const uint64_t live = space_.block_offsets().data()[card] + std::popcount(below) * kGranuleBytes;
  return live < plan.split ? plan.to[0] + live : plan.to[1] + (live - plan.split);
}

// A reference to a humongous object dirties the card that its slot is moving to, from which that
// object's remembered set is made again.
template <class Word>
void Compactor::AdjustObject(Offset object, Window window) {
  const Objects objects = space_.objects();
  objects.ForEachSlot<Word>(object, objects.Header(object), window, [&](Offset slot) {
    const Offset target = objects.Target<Word>(slot);
    const RegionPlan& plan = PlanOf(target);
    if (plan.role == Role::kSlides) objects.Retarget<Word>(slot, target, Forward(target));
    if (plan.humongous_object != 0) {
      cards_[CardIndexOf(Forward(object) + (slot - object))].Store(Card::kDirty, kRelaxed);
    }
  });
}

void Compactor::Adjust(const Roots& roots, ReferenceProcessor& references) {
  const Objects& objects = space_.objects();
  for (uint64_t* root : roots.all_cells()) *root = objects.Encode(Forward(objects.Decode(*root)));
  roots.WriteBack();
  references.ForEachWeakRoot([&](Offset& object) { object = Forward(object); });
  objects.WithWord([&]<class Word>() {
    ForEachRegion([&](const Region& region, const RegionPlan& plan) {
      if (plan.role == Role::kDead) return;
      if (plan.humongous_object != 0) {
        return AdjustObject<Word>(plan.humongous_object, {region.bottom, plan.top});
      }
      ForEachMarked(region, [&](Offset object, uint64_t) { AdjustObject<Word>(object, {}); });
    });
  });
}

void Compactor::TakeDestinations() {
  for (Region& region : space_.regions()) {
    const RegionPlan& plan = plans_[region.index];
    if (plan.taken && plan.role != Role::kStays && plan.role != Role::kNone) space_.Vacate(region);
  }
  for (Region& region : space_.regions()) {
    const RegionPlan& plan = plans_[region.index];
    if (plan.new_top != 0) {
      space_.TakeAt(region, RegionType::kOld);
      region.top = plan.new_top;
    }
    if (plan.role == Role::kSlides && plan.humongous_object == region.bottom) {
      space_.TakeHumongousAt(space_.RegionOf(plan.to[0]), plan.live);
    }
  }
}

// Regions are started in order and move only downwards, so those waited for are under way.
void Compactor::AwaitEmptied(const Region& source, Offset begin, Offset end) {
  Lock lock(mutex_);
  for (Offset at = begin; at < std::min(end, source.bottom); at += space_.region_bytes()) {
    const RegionPlan& plan = PlanOf(at);
    if (plan.role != Role::kSlides) continue;
    const RegionPlan& mover = plan.humongous_object != 0 ? PlanOf(plan.humongous_object) : plan;
    moved_.Wait(lock, [&] { return mover.moved; });
  }
}

void Compactor::MoveObjects(const Region& region) {
  const RegionPlan& plan = plans_[region.index];
  const Objects objects = space_.objects();
  if (plan.split != 0) AwaitEmptied(region, plan.to[0], plan.to[0] + 1);
  if (plan.split != plan.live) AwaitEmptied(region, plan.to[1], plan.to[1] + 1);
  uint64_t live = 0;
  ForEachMarked(region, [&](Offset object, uint64_t size) {
    const Offset to = live < plan.split ? plan.to[0] + live : plan.to[1] + (live - plan.split);
    if (to != object) std::memmove(objects.Address(to), objects.Address(object), size);
    space_.block_offsets().Record(to, to + size);
    live += size;
  });
}

void Compactor::Move() {
  TakeDestinations();
  ForEachRegion([&](Region& region, RegionPlan& plan) {
    if (plan.role == Role::kStays && plan.humongous_object == 0) {
      region.parsable_bottom.Store(0, kRelaxed);
      return TenureInPlace(space_, region);
    }
    if (plan.role != Role::kSlides) return;
    if (plan.humongous_object == 0) {
      MoveObjects(region);
    } else if (plan.humongous_object == region.bottom) {
      AwaitEmptied(region, plan.to[0], plan.to[0] + plan.live);
      const Objects& objects = space_.objects();
      std::memmove(objects.Address(plan.to[0]), objects.Address(region.bottom), plan.live);
    }
    const Lock lock(mutex_);
    plan.moved = true;
    moved_.NotifyAll();
  });
}

void Compactor::Finish() {
  for (Region& region : space_.regions()) {
    const RegionPlan& plan = plans_[region.index];
    if (plan.role == Role::kNone) continue;
    space_.bitmap().Clear(region.bottom, region.end);
    if (!plan.taken) {
      space_.Free(region);
      continue;
    }
    if (plan.top > region.top) space_.objects().Poison(region.top, plan.top);
    region.top_at_mark_start = region.top_at_rebuild = region.bottom;
    if (region.StartsHumongous()) region.remset->Clear();
  }
  space_.set_promotion_region(filling_);
}

}  // namespace tenure::fast::inline TENURE_BUILD
