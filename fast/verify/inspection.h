#ifndef TENURE_FAST_VERIFY_INSPECTION_H_
#define TENURE_FAST_VERIFY_INSPECTION_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/verify/verifier.h"
#include "tenure/spec/inspector.h"

namespace tenure::fast::inline TENURE_BUILD {

// Whether an object that is not known to be dead seems to start here. Safe for any offset, on any
// thread that is in the heap.
bool LooksLikeObject(Space& space, Offset offset);

// The Inspector of a stopped heap whose TLABs are retired.
class Inspection final : public Inspector {
 public:
  explicit Inspection(const HeapView& heap) : heap_(heap) {}

  void ForEachObject(const std::function<void(const ObjectInfo&)>& visit) const override;
  std::optional<ObjectInfo> Find(uint64_t word) const override;
  uint64_t PeekSlot(uint64_t object, size_t slot) const override;
  uint64_t PeekCell(const uint64_t* cell) const override { return *cell; }
  std::vector<uint64_t> DueFinalizers() const override;
  std::vector<uint64_t> Enqueued(QueueId queue) const override;
  Picture Draw(const std::vector<uint64_t>& words) const override;
  std::optional<Error> Verify() const override { return VerifyHeap(heap_); }

 private:
  ObjectInfo Describe(Offset object) const;
  std::vector<uint64_t> Waiting(QueueId queue) const;

  const HeapView heap_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_VERIFY_INSPECTION_H_
