#include "tenure/fast/memory/layout_table.h"

#include "absl/strings/str_format.h"

namespace tenure::fast::inline TENURE_BUILD {

LayoutTable::LayoutTable(Reservation memory, SlotFormat format)
    : memory_(std::move(memory)), format_(format) {
  Geometry& filler = data()[kFillerLayout];
  filler.base_size = header::kBytes;
  filler.stride = kGranuleBytes;
}

Result<Layout> LayoutTable::Register(const Shape& shape, bool has_hooks) {
  if (std::optional<Error> error = CheckShape(shape, format_, has_hooks)) return *std::move(error);
  const Lock lock(mutex_);
  const LayoutId id = next_id_.Load(kRelaxed);
  if (id > kLastLayoutId) {
    return Error{
        absl::StrFormat("a heap has at most %d layouts", kLastLayoutId - kFirstLayoutId + 1)};
  }
  data()[id] = Geometry(shape, format_, has_hooks);
  // Release: pairs with the acquire in IsRegistered.
  next_id_.Store(id + 1, kRelease);
  return Layout(id, data()[id]);
}

}  // namespace tenure::fast::inline TENURE_BUILD
