#ifndef TENURE_FAST_MARK_REBUILDER_H_
#define TENURE_FAST_MARK_REBUILDER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/threads/concurrent_task.h"
#include "tenure/fast/threads/gang.h"

namespace tenure::fast::inline TENURE_BUILD {

// The concurrent work after Remark. One pass over the tenured regions turns dead objects into
// fillers and adds the live ones' references to the candidates' new remembered sets. What changes
// behind it is added by refinement and by pauses. After Cleanup, another clears the bitmap.
class Rebuilder {
 public:
  explicit Rebuilder(Space& space) : space_(space) {}

  // In Remark, once each region's dead bytes are known. `scan` says whether there are new sets.
  void StartRebuild(bool scan);
  // In Cleanup.
  void StartClearing();
  void Abort() { tasks_.clear(); }

  // Goes on with the pass that was started. True once it is finished.
  bool Run(Gang& gang, uint32_t workers, Budget& budget);

 private:
  struct Task {
    Region* region;
    Offset scrubbed;
    Offset scanned;
  };

  std::optional<Task> Take();
  // False if the budget ran out first.
  bool Rebuild(uint32_t worker, Task& task, Budget& budget);
  void ClearMarks(Region& region, Budget& budget);
  void Spend(uint64_t bytes, Budget& budget);

  Space& space_;
  bool scan_ = false;
  bool clearing_ = false;
  Mutex mutex_;
  std::vector<Task> tasks_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MARK_REBUILDER_H_
