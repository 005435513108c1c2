#ifndef TENURE_FAST_ROOTS_ROOT_SINK_H_
#define TENURE_FAST_ROOTS_ROOT_SINK_H_

#include <cstdint>
#include <functional>

#include "tenure/fast/sync/build.h"

namespace tenure::fast::inline TENURE_BUILD {

// A RootVisitor without the slot type.
class RootSink {
 public:
  // `root` is the address of one slot-sized word.
  virtual void Add(void* root) = 0;
  virtual void AddPinned(uint64_t word) = 0;

 protected:
  ~RootSink() = default;
};

using RootReporter = std::function<void(RootSink&)>;

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_ROOT_SINK_H_
