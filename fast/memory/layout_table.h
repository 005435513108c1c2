#ifndef TENURE_FAST_MEMORY_LAYOUT_TABLE_H_
#define TENURE_FAST_MEMORY_LAYOUT_TABLE_H_

#include <cstdint>
#include <utility>

#include "tenure/fast/memory/reservation.h"
#include "tenure/fast/sync/threads.h"
#include "tenure/spec/layout.h"

namespace tenure::fast::inline TENURE_BUILD {

// Dead space that can be walked over: a header whose length counts the granules after it.
inline constexpr LayoutId kFillerLayout = 1;

// The geometry of each layout, by id. It never moves, so that it is read without a lock.
class LayoutTable {
 public:
  static constexpr uint64_t kBytes = (uint64_t{kLastLayoutId} + 1) * sizeof(Geometry);

  LayoutTable(Reservation memory, SlotFormat format);

  Result<Layout> Register(const Shape& shape, bool has_hooks = false);
  bool IsRegistered(LayoutId id) const {
    // Acquire: pairs with the release in Register.
    return id >= kFirstLayoutId && id < next_id_.Load(kAcquire);
  }

  Geometry* data() const { return reinterpret_cast<Geometry*>(memory_.data()); }

 private:
  const Reservation memory_;
  const SlotFormat format_;
  Mutex mutex_;
  Atomic<LayoutId> next_id_{kFirstLayoutId};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MEMORY_LAYOUT_TABLE_H_
