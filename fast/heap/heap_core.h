#ifndef TENURE_FAST_HEAP_HEAP_CORE_H_
#define TENURE_FAST_HEAP_HEAP_CORE_H_

#include <cstdint>
#include <memory>

#include "tenure/fast/roots/root_sink.h"
#include "tenure/fast/sync/build.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

class Plan;
using PlanFactory = Result<std::unique_ptr<Plan>> (*)(const Options&, SlotFormat);

// The part of a heap that does not depend on the slot type. spec/collector.h documents it.
class HeapCore {
 public:
  HeapCore(const HeapCore&) = delete;
  HeapCore& operator=(const HeapCore&) = delete;

  Result<Layout> RegisterLayout(const Shape& shape);
  QueueId NewQueue();
  void RemoveRootSource(RootSourceId id);
  void RemoveExternalBytes(uint64_t bytes);

  const Options& options() const;
  Stats stats() const;
  void AddListener(Listener listener);
  void SetUsageThreshold(Pool pool, uint64_t bytes);
  void SetPauseObserver(PauseObserver observer);
  // See CanBeGlimpsed.
  void Glimpse(const std::function<void(const Inspector&)>& look);

 protected:
  HeapCore();
  ~HeapCore();

  std::optional<Error> Open(PlanFactory create, const Options& options, SlotFormat format);
  Result<Layout> RegisterHookedLayout(const Shape& shape, WordHooks hooks);
  RootSourceId AddRootReporter(RootReporter reporter);
  RootSourceId AddWeakSweeper(WeakSweeper sweeper);
  uint64_t ForwardeeOf(uint64_t word) const;
  uint64_t MeaningOfSlot(uint64_t object, size_t slot) const;

 private:
  friend class MutatorCore;

  std::unique_ptr<Plan> plan_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_HEAP_HEAP_CORE_H_
