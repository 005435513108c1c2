#include <array>

#include "absl/container/flat_hash_set.h"
#include "tenure/fast/verify/inspection.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

Picture::Region DrawRegion(const Space& space, const Region& region) {
  static constexpr std::array kTypes = {"free", "eden", "survivor", "old", "humongous"};
  const bool immovable = region.type() == RegionType::kOld && region.IsImmovable();
  Picture::Region drawn = {
      region.index, immovable ? "immovable" : kTypes.at(static_cast<size_t>(region.type())),
      region.used(), region.top_at_mark_start - region.bottom, region.remset != nullptr};
  if (!region.IsTenured() || space.coloured()) return drawn;
  const uint64_t first = CardIndexOf(region.bottom);
  for (uint64_t card = first; CardStart(card) < region.top; ++card) {
    if (space.cards(0).data()[card] != Card::kClean ||
        space.cards(1).data()[card] != Card::kClean) {
      drawn.dirty_cards.push_back(card - first);
    }
  }
  return drawn;
}

}  // namespace

// What waits in a mutator's log or the queue is drawn grey too, since it is sure to be marked.
Picture Inspection::Draw(const std::vector<uint64_t>& words) const {
  Space& space = heap_.space;
  Picture picture = {space.region_bytes(), space.max_regions(), {}, heap_.world.marking(), {}};
  for (const Region& region : space.regions()) {
    if (!region.IsFree()) picture.regions.push_back(DrawRegion(space, region));
  }
  if (!picture.marking) {
    picture.marks.assign(words.size(), Mark::kNoCycle);
    return picture;
  }
  absl::flat_hash_set<Offset> grey;
  heap_.marker.ForEachGrey([&](Offset object) { grey.insert(object); });
  const auto add_logged = [&](const SatbQueue::Buffer& buffer) {
    for (const uint64_t word : buffer) {
      const Offset object = space.objects().Decode(word);
      if (heap_.marker.Resolve(object) == 0) grey.insert(object);
    }
  };
  for (const SatbQueue::Buffer& buffer : heap_.satb.buffers()) add_logged(buffer);
  for (const MutatorState* mutator : heap_.world.mutators()) add_logged(mutator->satb_buffer);
  for (const uint64_t word : words) {
    const Offset object = space.objects().Decode(word);
    picture.marks.push_back(grey.contains(object)                                ? Mark::kGrey
                            : object >= space.RegionOf(object).top_at_mark_start ? Mark::kNew
                            : space.bitmap().IsMarked(object)                    ? Mark::kBlack
                                                                                 : Mark::kWhite);
  }
  return picture;
}

}  // namespace tenure::fast::inline TENURE_BUILD
