#include "tenure/fast/heap/heap_core.h"

#include <utility>

#include "tenure/fast/plan/plan.h"
#include "tenure/fast/verify/inspection.h"

namespace tenure::fast::inline TENURE_BUILD {

HeapCore::HeapCore() = default;

// Destructors run while the heap is still whole, since they may call it.
HeapCore::~HeapCore() {
  if (plan_ == nullptr) return;
  Parts& parts = plan_->parts();
  if (kChecked && parts.world.mutator_count() != 0) Fatal(misuse::kStillAttached);
  parts.roots.Close();
}

std::optional<Error> HeapCore::Open(PlanFactory create, const Options& options, SlotFormat format) {
  Result<std::unique_ptr<Plan>> plan = create(options, format);
  if (!plan.ok()) return plan.error();
  plan_ = std::move(plan).value();
  return std::nullopt;
}

Result<Layout> HeapCore::RegisterLayout(const Shape& shape) {
  return plan_->parts().space.layouts().Register(shape);
}

Result<Layout> HeapCore::RegisterHookedLayout(const Shape& shape, WordHooks hooks) {
  if (!hooks.destroy && !hooks.trace) return RegisterLayout(shape);
  Parts& parts = plan_->parts();
  Result<Layout> layout = parts.space.layouts().Register(shape, /*has_hooks=*/true);
  if (layout.ok()) parts.roots.natives().AddLayout(layout.value(), shape.bytes, std::move(hooks));
  return layout;
}

RootSourceId HeapCore::AddWeakSweeper(WeakSweeper sweeper) {
  return plan_->parts().roots.AddWeakSource(std::move(sweeper));
}

void HeapCore::RemoveExternalBytes(uint64_t bytes) { plan_->parts().external.Remove(bytes); }

QueueId HeapCore::NewQueue() { return plan_->parts().roots.mailboxes().NewQueue(); }

RootSourceId HeapCore::AddRootReporter(RootReporter reporter) {
  return plan_->parts().roots.AddSource(std::move(reporter));
}

void HeapCore::RemoveRootSource(RootSourceId id) { plan_->parts().roots.RemoveSource(id); }

uint64_t HeapCore::ForwardeeOf(uint64_t word) const {
  return plan_->parts().relocator->PeekForwardee(word);
}

uint64_t HeapCore::MeaningOfSlot(uint64_t object, size_t slot) const {
  const Parts& parts = plan_->parts();
  const Objects& objects = parts.space.objects();
  return parts.relocator->Peek(objects.ReadSlot(objects.SlotOf(object, slot)));
}

const Options& HeapCore::options() const { return plan_->parts().options; }

Stats HeapCore::stats() const {
  const Parts& parts = plan_->parts();
  Stats stats = {.events = parts.space.events().Read(),
                 .usage = parts.space.usage(),
                 .young_target_bytes = parts.young_target_bytes.Load(kRelaxed),
                 .external_bytes = parts.external.total()};
  parts.monitor.Report(stats);
  return stats;
}

void HeapCore::AddListener(Listener listener) {
  plan_->parts().monitor.AddListener(std::move(listener));
}

void HeapCore::SetUsageThreshold(Pool pool, uint64_t bytes) {
  plan_->parts().monitor.SetThreshold(pool, bytes);
}

void HeapCore::Glimpse(const std::function<void(const Inspector&)>& look) {
  look(Inspection(plan_->view()));
}

void HeapCore::SetPauseObserver(PauseObserver observer) {
  plan_->parts().observer = std::move(observer);
}

}  // namespace tenure::fast::inline TENURE_BUILD
