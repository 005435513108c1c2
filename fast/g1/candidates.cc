#include "tenure/fast/g1/candidates.h"

#include <algorithm>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

uint64_t LiveBytes(const Region* region) { return region->used() - region->dead_bytes; }

// Before it has a remembered set.
GroupCost EstimateCost(const Region* region) {
  return {1, LiveBytes(region), region->referring_cards};
}

}  // namespace

GroupCost Candidates::CostOf(const Group& group) {
  GroupCost cost = {.regions = group.regions.size(),
                    .cards = group.regions.front()->remset->CardCount()};
  for (const Region* region : group.regions) cost.live_bytes += LiveBytes(region);
  return cost;
}

std::vector<Candidates::Group> Candidates::MakeGroups(std::vector<Region*> regions,
                                                      const Occupancy& heap, bool failed) {
  std::erase_if(regions, [&](const Region* region) {
    return !policy_.IsWorthCollecting(EstimateCost(region), heap);
  });
  std::ranges::sort(regions, {}, [&](const Region* region) {
    return std::pair(-policy_.Efficiency(EstimateCost(region)), region->index);
  });
  std::vector<GroupCost> costs(regions.size());
  std::ranges::transform(regions, costs.begin(), EstimateCost);

  std::vector<Group> groups;
  auto next = regions.begin();
  for (const uint64_t size : policy_.GroupCandidates(costs, heap, failed)) {
    const auto first = std::exchange(next, next + static_cast<int64_t>(size));
    groups.push_back({{first, next}, failed});
    const std::shared_ptr<RememberedSet> remset = space_.NewRememberedSet();
    for (Region* region : groups.back().regions) {
      region->remset = remset;
      if (region == space_.promotion_region()) space_.set_promotion_region(nullptr);
    }
  }
  return groups;
}

void Candidates::ChooseMarked(const Occupancy& heap) {
  std::vector<Region*> old;
  for (Region& region : space_.regions()) {
    if (region.IsMovableOld()) old.push_back(&region);
  }
  const std::vector<Group> groups = MakeGroups(std::move(old), heap, /*failed=*/false);
  groups_.assign(groups.begin(), groups.end());
}

void Candidates::SortByEfficiency() {
  std::ranges::sort(groups_, std::ranges::greater(),
                    [&](const Group& group) { return policy_.Efficiency(CostOf(group)); });
}

void Candidates::AddFailed(std::vector<Region*> regions, const Occupancy& heap) {
  const std::vector<Group> groups = MakeGroups(std::move(regions), heap, /*failed=*/true);
  groups_.insert(has_marked() ? FirstMarked() + 1 : groups_.cend(), groups.begin(), groups.end());
}

std::vector<GroupCost> Candidates::Costs() const {
  std::vector<GroupCost> costs(groups_.size());
  std::ranges::transform(groups_, costs.begin(), CostOf);
  return costs;
}

std::vector<Region*> Candidates::TakeForPause(const Occupancy& heap) {
  std::vector<Region*> regions;
  for (uint64_t count = policy_.GroupsToCollect(Costs(), heap); count > 0; --count) {
    regions.insert(regions.end(), groups_.front().regions.begin(), groups_.front().regions.end());
    groups_.erase(groups_.begin());
  }
  return regions;
}

void Candidates::Clear() {
  for (const Group& group : groups_) {
    for (Region* region : group.regions) region->remset = nullptr;
  }
  groups_.clear();
}

}  // namespace tenure::fast::inline TENURE_BUILD
