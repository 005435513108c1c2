// What the collector tells the monitor, for the log and the listeners.

#ifndef TENURE_FAST_MONITOR_RECORDS_H_
#define TENURE_FAST_MONITOR_RECORDS_H_

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "tenure/spec/events.h"

namespace tenure::fast {

struct RegionCounts {
  uint64_t eden = 0;
  uint64_t survivor = 0;
  uint64_t old = 0;
  uint64_t humongous = 0;
};

struct PhaseTime {
  std::string_view name;  // Static.
  Duration time = {};
  bool nested = false;  // Part of the last phase that is not nested; shown by gc+phases=debug.
};

struct CpuTime {
  Duration user = {};
  Duration system = {};
};

struct PauseRecord {
  Notification summary;
  RegionCounts regions_before;
  RegionCounts regions_after;
  uint64_t eden_target_regions = 0;  // For the next pause.
  uint64_t survivor_limit_regions = 0;
  uint64_t workers = 1;
  bool copy_failed = false;
  bool kept_pinned = false;
  std::vector<PhaseTime> phases;
  CpuTime cpu;  // Measured only if the log wants it.
};

enum class ConcurrentPhase : uint8_t {
  kCycle,  // Encloses the rest.
  kScanRootRegions,
  kMark,  // Ends after Remark.
  kRebuildAndScrub,
  kClearBitmap,
  // Z's.
  kProcessReferences,
  kSelectRelocationSet,
  kRelocate,
  kScrub,
};

struct ConcurrentRecord {
  enum class Edge : uint8_t { kBegin, kEnd, kAbort };

  uint64_t id = 0;  // The cycle's.
  ConcurrentPhase phase = ConcurrentPhase::kCycle;
  Edge edge = Edge::kBegin;
  Duration time = {};      // Since the heap was created.
  Duration duration = {};  // Since the phase began.
  uint64_t used_bytes = 0;
};

using Record = std::variant<PauseRecord, ConcurrentRecord>;

}  // namespace tenure::fast

#endif  // TENURE_FAST_MONITOR_RECORDS_H_
