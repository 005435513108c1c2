#ifndef TENURE_FAST_G1_HEAP_CORE_H_
#define TENURE_FAST_G1_HEAP_CORE_H_

#include <cstdint>
#include <memory>

#include "tenure/fast/roots/root_sink.h"
#include "tenure/fast/sync/build.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

class G1Collector;

// The part of G1Heap that does not depend on the slot type. spec/collector.h documents it.
class HeapCore {
 public:
  HeapCore(const HeapCore&) = delete;
  HeapCore& operator=(const HeapCore&) = delete;

  Result<Layout> RegisterLayout(const Shape& shape);
  QueueId NewQueue();
  void RemoveRootSource(RootSourceId id);

  const Options& options() const;
  Stats stats() const;
  void AddListener(Listener listener);
  void SetUsageThreshold(Pool pool, uint64_t bytes);
  void SetPauseObserver(PauseObserver observer);

 protected:
  HeapCore();
  ~HeapCore();

  std::optional<Error> Open(const Options& options, SlotFormat format);
  RootSourceId AddRootReporter(RootReporter reporter);

 private:
  friend class MutatorCore;

  std::unique_ptr<G1Collector> collector_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_G1_HEAP_CORE_H_
