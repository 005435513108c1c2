#ifndef TENURE_FAST_MONITOR_COUNTERS_H_
#define TENURE_FAST_MONITOR_COUNTERS_H_

#include <cstdint>

#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/events.h"

namespace tenure::fast::inline TENURE_BUILD {

// Numbers that any thread may change or read at any time.
template <class Enum>
class Tally {
 public:
  void Add(Enum which, uint64_t amount = 1) { values_[which].FetchAdd(amount, kRelaxed); }
  void Subtract(Enum which, uint64_t amount) { Add(which, -amount); }
  void Set(Enum which, uint64_t value) { values_[which].Store(value, kRelaxed); }
  uint64_t Get(Enum which) const { return values_[which].Load(kRelaxed); }

  EnumArray<Enum, uint64_t> Read() const {
    EnumArray<Enum, uint64_t> copy;
    for (size_t i = 0; i < copy.kSize; ++i) copy.values[i] = values_.values[i].Load(kRelaxed);
    return copy;
  }

 private:
  EnumArray<Enum, Atomic<uint64_t>> values_;
};

using EventCounts = Tally<Event>;

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MONITOR_COUNTERS_H_
