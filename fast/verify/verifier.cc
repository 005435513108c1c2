#include "tenure/fast/verify/verifier.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "tenure/fast/regions/walk.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// Reading all the tables of a large region that has never been used would commit them.
constexpr uint64_t kMostUnusedBytesChecked = 32 * kKB;

// A set of objects, as a bitmap over the part of each region that is in use.
class ObjectSet {
 public:
  explicit ObjectSet(Space& space) : shift_(space.region_shift()), first_bits_(2) {
    first_bits_.reserve(space.regions().size() + 2);
    for (const Region& region : space.regions()) {
      first_bits_.push_back(first_bits_.back() +
                            std::min(region.used(), space.region_bytes()) / kGranuleBytes);
    }
    words_.resize(first_bits_.back() / 64 + 1);
  }

  bool Contains(Offset object) const {
    const std::optional<uint64_t> bit = BitOf(object);
    return bit && (words_[*bit / 64] >> (*bit % 64) & 1) != 0;
  }
  bool Insert(Offset object) {
    const std::optional<uint64_t> bit = BitOf(object);
    if (!bit) return false;
    const uint64_t before = words_[*bit / 64];
    return (words_[*bit / 64] |= uint64_t{1} << (*bit % 64)) != before;
  }

 private:
  std::optional<uint64_t> BitOf(Offset object) const {
    const uint64_t region = RegionIndexOf(object, shift_);
    if (object % kGranuleBytes != 0 || region + 1 >= first_bits_.size()) return std::nullopt;
    const uint64_t bit = first_bits_[region] + (object - (region << shift_)) / kGranuleBytes;
    return bit < first_bits_[region + 1] ? std::optional(bit) : std::nullopt;
  }

  const uint64_t shift_;
  std::vector<uint64_t> first_bits_;  // By region.
  std::vector<uint64_t> words_;
};

class Verifier {
 public:
  explicit Verifier(const HeapView& heap)
      : heap_(heap), space_(heap.space), objects_(space_.objects()), starts_(space_) {}

  // Each step relies on those before it to read the heap safely.
  std::optional<Error> Run() && {
    CheckRegionCounts();
    for (Region& region : space_.regions()) {
      if (!error_) CheckRegion(region);
    }
    if (!error_) CheckReferences();
    if (!error_) CheckMarker();
    if (!error_ && heap_.world.marking()) CheckSnapshot();
    return std::move(error_);
  }

 private:
  bool Expect(bool holds, const char* invariant, std::string_view what, Offset where) {
    if (!holds && !error_) {
      error_ = Error{absl::StrFormat("%s: %s (offset %#x, region %d)", invariant, std::string(what),
                                     where, RegionIndexOf(where, space_.region_shift()))};
    }
    return holds;
  }

  template <class Visit>
  void ForEachSlot(Offset object, uint32_t first, Visit visit) const {
    objects_.WithWord([&]<class Word>() {
      objects_.ForEachSlot<Word>(object, objects_.Header(object), first, {}, [&](Offset slot) {
        visit(slot, objects_.Decode(heap_.PeekSlot(object, slot)));
      });
    });
  }
  const Geometry& GeometryOf(Offset object) const {
    return objects_.GeometryOf(objects_.Header(object));
  }

  void CheckRegionCounts() {
    uint64_t committed = 0;
    uint64_t free = 0;
    for (const Region& region : space_.regions()) {
      committed += space_.IsCommitted(region) ? 1 : 0;
      free += space_.IsCommitted(region) && region.IsFree() ? 1 : 0;
      Expect(region.IsFree() || space_.IsCommitted(region), "RegionCounts",
             "a region in use is not committed", region.bottom);
    }
    Expect(committed == space_.committed_regions() && free == space_.free_regions(), "RegionCounts",
           "the counts of committed and free regions are wrong", 0);
    Expect(space_.CountPools() == space_.pools().Read(), "ByteCounts",
           "the pools' usage is not the sum of their regions", 0);
    const Region* promotion = space_.promotion_region();
    Expect(promotion == nullptr ||
               (promotion->type() == RegionType::kOld && promotion->remset == nullptr),
           "RegionCounts", "promotions go to a region that is not plain old", 0);
  }

  void CheckRegion(Region& region) {
    const Offset limit = region.IsFree() && region.zeroed
                             ? std::min(region.end, region.bottom + kMostUnusedBytesChecked)
                             : region.end;
    const auto is_clean = [&](const CardTable& table, Offset from) {
      const uint64_t end = CardIndexOf(limit);
      return space_.coloured() ||
             NextUncleanCard(table, CardIndexOf(AlignUp(from, kCardBytes)), end) == end;
    };
    const Offset tams = region.top_at_mark_start;
    Expect(region.bottom <= tams && tams <= region.top && region.top <= region.end &&
               (region.IsTenured() || tams == region.bottom),
           "TopAtMarkStart", "it lies outside the region's old objects", region.bottom);
    Expect(space_.bitmap().NextMarked(tams, limit) == limit, "BitmapClearAboveTams",
           "a mark is set at or above the top at mark start", region.bottom);
    if (region.IsFree()) {
      Expect(region.used() == 0 && region.remset == nullptr && region.humongous_object == 0 &&
                 is_clean(space_.cards(0), region.bottom) &&
                 is_clean(space_.cards(1), region.bottom),
             "FreeRegionIsReset", "a free region has state from its last use", region.bottom);
      return;
    }
    Expect(region.IsTenured() || region.remset == nullptr, "YoungRegionsHaveNoSet",
           "a young region has a remembered set", region.bottom);
    if (region.IsTenured() && heap_.refiner.idle()) {
      Expect(is_clean(heap_.refiner.secondary(), region.bottom), "IdleCardTableIsClean",
             "the table that is not in use has a dirty card", region.bottom);
    }
    if (region.humongous_object == 0) return CheckObjects(region);
    if (region.StartsHumongous() && CheckHeader(region.bottom)) {
      if (!region.IsDead()) starts_.Insert(region.bottom);
      const Offset end = region.bottom + objects_.SizeOf(objects_.Header(region.bottom));
      Expect(space_.HumongousRegions(region).back().top == end && region.remset != nullptr,
             "HumongousRegions", "the regions do not match their object", region.bottom);
    }
  }

  bool CheckHeader(Offset object) {
    const uint64_t header = objects_.Header(object);
    return Expect(header::Forwarded::Get(header) == 0 && header::Kept::Get(header) == 0,
                  "OneVersionOfEachObject", "a header is still claimed", object) &&
           Expect(Objects::IsFiller(header) ||
                      space_.layouts().IsRegistered(header::LayoutId::Get(header)),
                  "RegionIsWalkable", "a header has no layout", object);
  }

  void CheckObjects(const Region& region) {
    const Offset parsable = region.parsable_bottom.Load(kRelaxed);
    Offset object = region.bottom;
    while (object < region.top && CheckHeader(object)) {
      const uint64_t header = objects_.Header(object);
      const Offset end = object + objects_.SizeOf(header);
      if (!Expect(end <= region.top, "RegionIsWalkable", "an object ends above top", object))
        return;
      const bool marked = space_.bitmap().IsMarked(object);
      Expect(space_.bitmap().NextMarked(object + kGranuleBytes, end) == end &&
                 !(marked && Objects::IsFiller(header)),
             "MarksAreObjects", "a mark is not at the start of an object", object);
      if (!Objects::IsFiller(header) && (object >= parsable || marked)) starts_.Insert(object);
      const bool has_offsets = region.IsTenured() && !space_.coloured();
      for (Offset card = AlignUp(object, kCardBytes); has_offsets && card < end;
           card += kCardBytes) {
        Expect(space_.block_offsets().ObjectCovering(card) == object, "BlockOffsets",
               "a card does not lead to the object that covers it", card);
      }
      object = end;
    }
  }

  bool CheckTarget(Offset target, Offset where) {
    if (target == 0 || starts_.Contains(target)) return target != 0;
    const bool in_use = target < space_.regions().back().end && !space_.RegionOf(target).IsFree();
    if (!in_use) return Expect(false, "NoReferenceIntoFreeRegion", "a reference dangles", where);
    if (target < space_.RegionOf(target).parsable_bottom.Load(kRelaxed)) {
      return Expect(false, "RemarkMarksAllLive", "a reference is to an unmarked object", where);
    }
    return Expect(false, "ReferencesAreObjects", "a reference is not to an object", where);
  }

  void CheckReferences() {
    const Roots roots = heap_.roots.GatherPrecise();
    const auto check_root = [&](Offset object) {
      if (CheckTarget(object, object)) CheckRelocated(object, object);
    };
    for (const uint64_t* root : roots.all_cells()) check_root(objects_.Decode(*root));
    heap_.references.ForEachWeakRoot(check_root);
    ForEachObject(space_, [&](Offset object, uint64_t header) {
      ForEachSlot(object, Objects::FirstTracedSlot(objects_.GeometryOf(header)),
                  [&](Offset slot, Offset target) {
                    if (!CheckTarget(target, slot)) return;
                    space_.coloured() ? CheckColour(slot, target)
                                      : CheckRemembered(slot, space_.RegionOf(target));
                  });
    });
  }

  void CheckRelocated(Offset object, Offset where) {
    Expect(heap_.relocator == nullptr || !heap_.relocator->IsPending(object),
           "MutatorsHoldNothingStale",
           "a root or a good word refers to an object that is still to move", where);
  }

  void CheckColour(Offset slot, Offset target) {
    const uint64_t word = objects_.ReadSlot(slot);
    Expect((word & colour::kBoth) != 0, "SlotsHaveColours", misuse::kRawWrite, slot);
    Expect(heap_.relocator->IsWellColoured(word, heap_.world.clearing()), "MarkingHealsEverySlot",
           "a reference has both colours, or is stale after marking", slot);
    if (!heap_.relocator->IsStale(word)) CheckRelocated(target, slot);
  }

  void CheckRemembered(Offset slot, const Region& target) {
    const Region& holder = space_.RegionOf(slot);
    const uint64_t card = CardIndexOf(slot);
    if (!holder.IsTenured() || space_.cards(0).data()[card] != Card::kClean ||
        space_.cards(1).data()[card] != Card::kClean) {
      return;
    }
    const bool tracked = target.remset != nullptr && target.remset != holder.remset &&
                         (!heap_.rebuilding || target.humongous_object != 0);
    Expect(!target.IsYoung() && (!tracked || target.remset->Contains(card)),
           "CrossRegionReferenceIsRemembered", "a slot's card is clean and in no set", slot);
  }

  // Calls reach(target) for each strong reference in the objects on `stack`, and in those for which
  // it gives true.
  template <class Reach>
  void Trace(std::vector<Offset>& stack, Reach reach) const {
    while (!stack.empty()) {
      const Offset object = stack.back();
      stack.pop_back();
      const Geometry& geometry = GeometryOf(object);
      const bool weak = geometry.kind != ObjectKind::kSoft || heap_.marker.clears_soft();
      const bool young = object >= space_.RegionOf(object).top_at_mark_start;
      ForEachSlot(object, weak && !young ? geometry.first_slot : Objects::FirstTracedSlot(geometry),
                  [&](Offset, Offset target) {
                    if (reach(target)) stack.push_back(target);
                  });
    }
  }

  void CheckMarker() {
    bool has_work = !heap_.satb.buffers().empty();
    for (const MutatorState* mutator : heap_.world.mutators()) {
      has_work |= !mutator->satb_buffer.empty();
    }
    heap_.marker.ForEachGrey([&](Offset object) {
      has_work = true;
      const Region& region = space_.RegionOf(object);
      Expect(!region.IsFree(), "EagerReclaimKeepsSnapshot", "a grey object was reclaimed", object);
      Expect(starts_.Contains(object) || region.type() == RegionType::kSurvivor,
             "MarkerScansOnlyObjects", "the marker holds what is not an object", object);
    });
    Expect(heap_.world.marking() || !has_work, "MarkerIsIdleBetweenCycles",
           "marking is over but has work left", 0);
  }

  // What the program can reach strongly, the marker has marked or will.
  void CheckSnapshot() {
    const auto is_white = [&](Offset object) {
      return object != 0 && heap_.marker.Resolve(object) == 0;
    };
    ObjectSet covered(space_);
    std::vector<Offset> stack;
    const auto cover = [&](Offset object) { return is_white(object) && covered.Insert(object); };
    const auto cover_logged = [&](const SatbQueue::Buffer& buffer) {
      for (const uint64_t word : buffer) {
        if (cover(objects_.Decode(word))) stack.push_back(objects_.Decode(word));
      }
    };
    heap_.marker.ForEachGrey([&](Offset object) { stack.push_back(object); });
    for (const SatbQueue::Buffer& buffer : heap_.satb.buffers()) cover_logged(buffer);
    for (const MutatorState* mutator : heap_.world.mutators()) cover_logged(mutator->satb_buffer);
    for (const Offset held : heap_.marker.holdings().objects) {
      if (cover(held)) stack.push_back(held);
    }
    Trace(stack, cover);

    ObjectSet reached(space_);
    const auto reach = [&](Offset object) {
      return object != 0 && reached.Insert(object) &&
             Expect(!is_white(object) || covered.Contains(object), "SnapshotIsCovered",
                    "the marker has no way to a reachable object", object);
    };
    const Roots roots = heap_.roots.GatherPrecise();
    for (const uint64_t* root : roots.cells()) {
      if (reach(objects_.Decode(*root))) stack.push_back(objects_.Decode(*root));
    }
    Trace(stack, reach);
  }

  const HeapView& heap_;
  Space& space_;
  const Objects& objects_;
  ObjectSet starts_;
  std::optional<Error> error_;
};

}  // namespace

uint64_t HeapView::PeekColouredSlot(Offset object, Offset slot) const {
  const Objects& objects = space.objects();
  const uint64_t word = relocator->Peek(objects.ReadSlot(slot));
  const bool cleared = world.clearing() && slot == objects.SlotOf(object, kReferentSlot) &&
                       objects.GeometryOf(objects.Header(object)).kind != ObjectKind::kPlain &&
                       objects.Decode(word) != 0 && marker.Resolve(word) == 0;
  return cleared ? 0 : word;
}

std::optional<Error> VerifyHeap(const HeapView& heap) { return Verifier(heap).Run(); }

}  // namespace tenure::fast::inline TENURE_BUILD
