#include "tenure/fast/plan/pause.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "tenure/fast/verify/inspection.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

RegionCounts CountsOf(const Occupancy& heap) {
  return {heap.eden, heap.survivor, heap.old, heap.humongous};
}

// Of the whole process, as in HotSpot's log. Zero unless the log shows it.
CpuTime CpuTimeSoFar(const Options& options) {
  if (std::ranges::count(options.logs, LogLevel::kDetails, &LogOutput::level) == 0) return {};
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  const auto duration = [](timeval time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  };
  return {duration(usage.ru_utime), duration(usage.ru_stime)};
}

Event EventOf(PauseKind kind) {
  static constexpr std::array kEvents = {
      Event::kYoungPause, Event::kConcurrentStart, Event::kPrepareMixed,   Event::kMixedPause,
      Event::kRemark,     Event::kCleanup,         Event::kFullCollection, Event::kMarkStart,
      Event::kMarkEnd,    Event::kRelocateStart};
  return kEvents.at(static_cast<size_t>(kind));
}

}  // namespace

Pause::Pause(Plan& plan, uint64_t id, Cause cause) : plan_(plan), parts_(plan.parts()) {
  record_.summary = {
      .id = id, .cause = cause, .start = parts_.pause_start, .before = parts_.space.usage()};
  record_.regions_before = CountsOf(parts_.occupancy());
  record_.cpu = CpuTimeSoFar(parts_.options);
  if (parts_.audit != nullptr) {
    if (const std::optional<Error> error = parts_.audit->Check()) Fatal(error->message);
  }
  Verify("before");
}

void Pause::Verify(std::string_view when) {
  if (!parts_.verifies) return;
  if (const std::optional<Error> error = VerifyHeap(plan_.view())) {
    const std::string hint = parts_.options.stress && when == "before"
                                 ? ". The usual cause is a " + std::string(misuse::kStale)
                                 : "";
    Fatal("the heap is corrupt " + std::string(when) + " GC(" + std::to_string(record_.summary.id) +
          "): " + error->message + hint);
  }
}

void Pause::End(PauseKind kind) {
  Space& space = parts_.space;
  space.RecountPools();
  plan_.Replan();
  space.events().Add(EventOf(kind));
  Verify("after");
  if (parts_.audit != nullptr) parts_.audit->Restart();
  const Cause cause = record_.summary.cause;
  if (parts_.observer) parts_.observer(kind, cause, Inspection(plan_.view()));

  record_.summary.kind = kind;
  record_.summary.after = space.usage();
  record_.regions_after = CountsOf(parts_.occupancy());
  record_.eden_target_regions = parts_.eden_target_regions;
  record_.survivor_limit_regions = parts_.survivor_limit_regions;
  const CpuTime cpu = CpuTimeSoFar(parts_.options);
  record_.cpu = {cpu.user - record_.cpu.user, cpu.system - record_.cpu.system};
  parts_.pause_start = space.clock().Now();
  record_.summary.duration = parts_.pause_start - record_.summary.start;
  parts_.monitor.Post(std::move(record_));
}

}  // namespace tenure::fast::inline TENURE_BUILD
