#ifndef TENURE_FAST_G1_CANDIDATES_H_
#define TENURE_FAST_G1_CANDIDATES_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenure/fast/g1/policy.h"
#include "tenure/fast/regions/space.h"

namespace tenure::fast::inline TENURE_BUILD {

// The old regions that mixed pauses will take, best first. They come in groups, each with one
// remembered set, so references within a group cost nothing to track. For pauses only.
class Candidates {
 public:
  Candidates(Space& space, const Policy& policy) : space_(space), policy_(policy) {}

  bool empty() const { return groups_.empty(); }
  // Whether some that marking found are left, and not only those from evacuation failures.
  bool has_marked() const { return FirstMarked() != groups_.end(); }
  std::vector<GroupCost> Costs() const;

  // Chooses among all old regions, by their dead bytes, and gives them empty remembered sets.
  void ChooseMarked(const Occupancy& heap);
  // Once the remembered sets are complete, and so their cost is known.
  void SortByEfficiency();
  // Puts regions that a pause had to keep next to the front: after one marked group, so that a
  // program that pins at every pause cannot starve those.
  void AddFailed(std::vector<Region*> regions, const Occupancy& heap);

  std::vector<Region*> TakeForPause(const Occupancy& heap);
  void Clear();

 private:
  struct Group {
    std::vector<Region*> regions;
    bool failed = false;
  };

  std::vector<Group>::const_iterator FirstMarked() const {
    return std::ranges::find(groups_, false, &Group::failed);
  }
  static GroupCost CostOf(const Group& group);
  std::vector<Group> MakeGroups(std::vector<Region*> regions, const Occupancy& heap, bool failed);

  Space& space_;
  const Policy& policy_;
  std::vector<Group> groups_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_CANDIDATES_H_
