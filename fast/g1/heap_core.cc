#include "tenure/fast/g1/heap_core.h"

#include <utility>

#include "tenure/fast/g1/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

HeapCore::HeapCore() = default;

HeapCore::~HeapCore() {
  if (kChecked && collector_ != nullptr && collector_->parts().world.mutator_count() != 0) {
    Fatal(misuse::kStillAttached);
  }
}

std::optional<Error> HeapCore::Open(const Options& options, SlotFormat format) {
  Result<std::unique_ptr<G1Collector>> collector = G1Collector::Create(options, format);
  if (!collector.ok()) return collector.error();
  collector_ = std::move(collector).value();
  return std::nullopt;
}

Result<Layout> HeapCore::RegisterLayout(const Shape& shape) {
  return collector_->parts().space.layouts().Register(shape);
}

QueueId HeapCore::NewQueue() { return collector_->parts().roots.mailboxes().NewQueue(); }

RootSourceId HeapCore::AddRootReporter(RootReporter reporter) {
  return collector_->parts().roots.AddSource(std::move(reporter));
}

void HeapCore::RemoveRootSource(RootSourceId id) { collector_->parts().roots.RemoveSource(id); }

const Options& HeapCore::options() const { return collector_->parts().options; }

Stats HeapCore::stats() const {
  const Parts& parts = collector_->parts();
  Stats stats = {.events = parts.space.events().Read(),
                 .usage = parts.space.usage(),
                 .young_target_bytes = parts.young_target_bytes.Load(kRelaxed)};
  parts.monitor.Report(stats);
  return stats;
}

void HeapCore::AddListener(Listener listener) {
  collector_->parts().monitor.AddListener(std::move(listener));
}

void HeapCore::SetUsageThreshold(Pool pool, uint64_t bytes) {
  collector_->parts().monitor.SetThreshold(pool, bytes);
}

void HeapCore::SetPauseObserver(PauseObserver observer) {
  collector_->parts().observer = std::move(observer);
}

}  // namespace tenure::fast::inline TENURE_BUILD
