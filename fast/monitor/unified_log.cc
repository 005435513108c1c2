#include "tenure/fast/monitor/unified_log.h"

#include <array>

namespace tenure::fast::logging {

const char* TitleOf(ConcurrentPhase phase) {
  static constexpr std::array kTitles = {"Concurrent Mark Cycle",
                                         "Concurrent Scan Root Regions",
                                         "Concurrent Mark",
                                         "Concurrent Rebuild Remembered Sets and Scrub Regions",
                                         "Concurrent Cleanup for Next Mark",
                                         "Concurrent Process Non-Strong References",
                                         "Concurrent Select Relocation Set",
                                         "Concurrent Relocate",
                                         "Concurrent Scrub Regions"};
  return kTitles.at(static_cast<size_t>(phase));
}

void UnifiedLog::WriteOpening(SlotFormat format, CollectorChoice collector) {
  const auto enabled = [](bool on) { return on ? "Enabled" : "Disabled"; };
  static constexpr std::array kNames = {"G1", "G1", "Parallel", "Serial",
                                        "The Z Garbage Collector"};
  Line(kGc, "Using %s", kNames.at(static_cast<size_t>(collector)));
  Line(kInit, "CardTable entry size: %d", kCardBytes);
  Line(kInit, "Large Page Support: %s", options_.huge_pages ? "Enabled (Transparent)" : "Disabled");
  Line(kInit, "Compressed Oops: %s", enabled(!format.wide()));
  Line(kInit, "Heap Region Size: %s", Size(options_.region_bytes));
  Line(kInit, "Heap Min Capacity: %s", Size(options_.min_heap_bytes));
  Line(kInit, "Heap Initial Capacity: %s", Size(options_.initial_heap_bytes));
  Line(kInit, "Heap Max Capacity: %s", Size(options_.max_heap_bytes));
  Line(kInit, "Pre-touch: %s", enabled(options_.pre_touch));
  Line(kInit, "Parallel Workers: %d", options_.parallel_threads);
  if (collector == CollectorChoice::kG1 || collector == CollectorChoice::kZ) {
    Line(kInit, "Concurrent Workers: %d", options_.concurrent_threads);
  }
  if (collector == CollectorChoice::kG1) Line(kInit, "Pause Goal: %dms", options_.max_pause_ms);
  Flush();
}

void UnifiedLog::Write(const Record& record) {
  if (outputs_.empty()) return;
  std::visit([this](const auto& alternative) { Describe(alternative); }, record);
  Flush();
}

std::string TitleOf(Cause cause, const char* for_allocation) {
  const bool named =
      cause == Cause::kRequested || cause == Cause::kExternalMemory || cause == Cause::kStress;
  return named ? std::string(NameOf(cause)) : for_allocation;
}

std::string UnifiedLog::BeginPlainPause(const PauseRecord& pause) {
  const Notification& summary = pause.summary;
  const bool full = summary.kind == PauseKind::kFull;
  std::string title = absl::StrFormat("Pause %s (%s)", full ? "Full" : "Young",
                                      TitleOf(summary.cause, "Allocation Failure"));
  At(summary.id, summary.start);
  Line(kStart, "%s", title);
  if (full) DescribeFullPhases(pause);
  At(summary.id, summary.start + summary.duration);
  if (!full) {
    for (const PhaseTime& phase : pause.phases) TimedLine(kSubphase, phase.name, phase.time);
  }
  return title;
}

void UnifiedLog::DescribeFullPhases(const PauseRecord& pause) {
  for (const PhaseTime& phase : pause.phases) {
    if (!phase.nested) {
      Line(kPhaseStart, "%s", std::string(phase.name));
      time_ += phase.time;
    }
    TimedLine(phase.nested ? kSubphase : kPhase, phase.name, phase.time);
  }
}

void UnifiedLog::Conclude(const std::string& title, const PauseRecord& pause) {
  const Notification& summary = pause.summary;
  Line(kGc, "%s %s->%s(%s) %.3fms", title, Size(summary.before.used()), Size(summary.after.used()),
       Size(summary.after.committed), Millis(summary.duration));
  Line(kCpu, "User=%.2fs Sys=%.2fs Real=%.2fs", Seconds(pause.cpu.user), Seconds(pause.cpu.system),
       Seconds(summary.duration));
}

void UnifiedLog::Flush() {
  for (Output& output : outputs_) output.Flush();
}

}  // namespace tenure::fast::logging
