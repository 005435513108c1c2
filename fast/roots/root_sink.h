#ifndef TENURE_FAST_ROOTS_ROOT_SINK_H_
#define TENURE_FAST_ROOTS_ROOT_SINK_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "tenure/fast/sync/build.h"

namespace tenure::fast::inline TENURE_BUILD {

// A RootVisitor without the slot type.
class RootSink {
 public:
  // `root` is the address of one slot-sized word.
  virtual void Add(void* root) = 0;
  virtual void AddPinned(uint64_t word) = 0;
  virtual void AddAmbiguous(std::span<const std::byte> range) = 0;

 protected:
  ~RootSink() = default;
};

// A RootSource, a WeakSource and NativeHooks, likewise.
using RootReporter = std::function<void(RootSink&)>;
using WeakSweeper = std::function<void(const std::function<uint64_t(uint64_t)>&)>;
struct WordHooks {
  std::function<void(std::span<const std::byte>)> destroy;
  std::function<void(std::span<const std::byte>, RootSink&)> trace;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_ROOT_SINK_H_
