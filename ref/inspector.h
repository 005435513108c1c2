#ifndef TENURE_REF_INSPECTOR_H_
#define TENURE_REF_INSPECTOR_H_

#include "tenure/ref/objects.h"
#include "tenure/ref/root_set.h"
#include "tenure/spec/inspector.h"

namespace tenure::ref {

// For the thread whose turn it is.
class HeapInspector final : public Inspector {
 public:
  HeapInspector(Objects& objects, RootSet& roots) : objects_(objects), roots_(roots) {}

  void ForEachObject(const std::function<void(const ObjectInfo&)>& visit) const override;
  std::optional<ObjectInfo> Find(uint64_t word) const override;
  uint64_t PeekSlot(uint64_t object, size_t slot) const override;
  uint64_t PeekCell(const uint64_t* cell) const override { return *cell; }
  std::vector<uint64_t> DueFinalizers() const override;
  std::vector<uint64_t> Enqueued(QueueId queue) const override;
  std::optional<Error> Verify() const override;

 private:
  Objects& objects_;
  RootSet& roots_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_INSPECTOR_H_
