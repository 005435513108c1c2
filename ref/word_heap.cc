#include "tenure/ref/word_heap.h"

#include <malloc.h>

#include <algorithm>
#include <new>

#include "tenure/ref/collect.h"
#include "tenure/ref/require.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {

WordHeap::WordHeap(Options resolved, SlotFormat format)
    : options_(std::move(resolved)), objects_(format), capacity_(options_.initial_heap_bytes) {
  monitor_.SetUsage(0, capacity_);
}

WordHeap::~WordHeap() {
  Require(!roots_.HasMutators(), misuse::kStillAttached);
  objects_.Sweep([](Word /*object*/) { return true; });
  objects_.natives().RunDestructors();
}

Word WordHeap::Allocate(const Layout& layout, uint64_t length) {
  if (length <= header::kMaxLength && layout.SizeOf(length) <= options_.max_heap_bytes) {
    if (const Word object = TryAllocate(layout, length, capacity_)) return object;
    for (const Cause cause : {Cause::kAllocation, Cause::kLastResort}) {
      Collect(cause);
      if (const Word object = TryAllocate(layout, length, options_.max_heap_bytes)) return object;
    }
  }
  monitor_.Count(Event::kAllocationRefused);
  return 0;
}

Word WordHeap::AllocateWithoutCollecting(const Layout& layout, uint64_t length) {
  const Word object =
      length <= header::kMaxLength ? TryAllocate(layout, length, options_.max_heap_bytes) : 0;
  if (object == 0) monitor_.Count(Event::kAllocationRefused);
  return object;
}

void WordHeap::AddExternalBytes(uint64_t bytes) {
  const uint64_t total = monitor_.AddExternalBytes(bytes);
  external_floor_ = std::min(external_floor_, total - bytes);
  const uint64_t headroom =
      std::max({options_.external_step_bytes, external_floor_, objects_.used()});
  if (total - external_floor_ <= headroom) return;
  external_floor_ = total;
  Collect(Cause::kExternalMemory);
}

Word WordHeap::TryAllocate(const Layout& layout, uint64_t length, uint64_t limit) {
  if (objects_.used() + layout.SizeOf(length) > limit) return 0;
  if (reserve_ == nullptr) reserve_.reset(new (std::nothrow) decltype(reserve_)::element_type);
  if (reserve_ == nullptr) return 0;
  const Word object = objects_.New(layout, length);
  if (objects_.used() > capacity_) Resize();
  monitor_.SetUsage(objects_.used(), capacity_);
  return object;
}

void WordHeap::Collect(Cause cause) {
  Notification pause = {
      .kind = PauseKind::kFull, .cause = cause, .start = Now(), .before = monitor_.usage()};
  const bool last_resort = cause == Cause::kLastResort;
  reserve_.reset();
  ++collections_;
  monitor_.Count(Event::kFullCollection);
  if (last_resort) monitor_.Count(Event::kLastResortCollection);
  fake_time_ += Duration(objects_.graph().objects().size() + 1);

  VerifyIfAsked();
  MarkAndSweep(objects_, roots_, monitor_, last_resort ? Strength::kStrong : Strength::kSoft);
  Resize();
  VerifyIfAsked();
  if (observer_) observer_(pause.kind, cause, inspector_);

  pause.duration = Now() - pause.start;
  pause.after = monitor_.usage();
  monitor_.RecordPause(pause);
}

// Room for as much again as is used, so that collecting costs a constant per byte allocated.
void WordHeap::Resize() {
  const uint64_t previous = capacity_;
  capacity_ = std::clamp(2 * objects_.used(), options_.min_heap_bytes, options_.max_heap_bytes);
  monitor_.SetUsage(objects_.used(), capacity_);
  if (capacity_ > previous) monitor_.Count(Event::kHeapGrown);
  if (capacity_ < previous) {
    monitor_.Count(Event::kHeapShrunk);
    malloc_trim(0);
  }
}

void WordHeap::VerifyIfAsked() const {
  if (!options_.verify && !options_.stress) return;
  if (const std::optional<Error> error = inspector_.Verify()) Fatal(error->message);
}

Duration WordHeap::Now() const {
  return options_.fake_clock ? fake_time_ : std::chrono::steady_clock::now() - created_;
}

}  // namespace tenure::ref
