// What a log says about one run of a program. Times are in seconds and sizes in megabytes.

#ifndef TENURE_TOOLS_REPORT_RUN_H_
#define TENURE_TOOLS_REPORT_RUN_H_

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::report {

enum class Collector : uint8_t { kUnknown, kG1, kParallel, kSerial, kZ, kShenandoah };

// Kinds of pause that are drawn and judged alike.
enum class Family : uint8_t { kYoung, kMixed, kCycle, kFull };

struct Kind {
  std::string_view logged;  // What follows "Pause ".
  std::string_view name;
  Family family;
};

// In the order of the summary. Of two that match a line, the longer holds.
inline constexpr auto kKinds = std::to_array<Kind>({
    {"Young", "Young", Family::kYoung},
    {"Young (Concurrent Start)", "Concurrent Start", Family::kYoung},
    {"Young (Prepare Mixed)", "Prepare Mixed", Family::kYoung},
    {"Young (Mixed)", "Mixed", Family::kMixed},
    {"Remark", "Remark", Family::kCycle},
    {"Cleanup", "Cleanup", Family::kCycle},
    {"Mark Start", "Mark Start", Family::kCycle},
    {"Mark End", "Mark End", Family::kCycle},
    {"Relocate Start", "Relocate Start", Family::kCycle},
    {"Init Mark", "Init Mark", Family::kCycle},
    {"Final Mark", "Final Mark", Family::kCycle},
    {"Init Update Refs", "Init Update Refs", Family::kCycle},
    {"Final Update Refs", "Final Update Refs", Family::kCycle},
    {"Final Roots", "Final Roots", Family::kCycle},
    {"Degenerated GC", "Degenerated", Family::kFull},
    {"Full", "Full", Family::kFull},
});

// An index into Run::names; 0 is the empty name.
using Name = uint16_t;

struct HeapChange {
  float before = 0;
  float after = 0;
  float committed = 0;  // 0 if not stated.
};

struct CpuTime {
  float user = 0;
  float system = 0;
};

// Small, since every one is kept.
struct Pause {
  const Kind& kind() const { return kKinds[kind_index]; }
  double end() const { return start + ms / 1000; }

  double start = 0;
  double ms = 0;
  std::optional<HeapChange> heap;
  std::optional<CpuTime> cpu;
  uint32_t id = 0;
  Name cause = 0;
  uint8_t kind_index = 0;
  bool out_of_space : 1 = false;    // Evacuation or promotion failed for want of room.
  bool pinned : 1 = false;          // Pinned regions stayed where they were.
  bool during_marking : 1 = false;  // Between G1's Concurrent Start and Cleanup.
  bool much_humongous : 1 = false;  // Humongous objects held a quarter of the heap in use.
};

struct Phase {
  Name name = 0;
  float ms = 0;
  bool nested = false;
};

// A part of the heap, before and after a pause.
struct Space {
  std::string_view name;
  bool in_regions = false;
  float before = 0;
  float after = 0;
};

// What -Xlog:gc* adds to a pause.
struct Details {
  std::vector<Phase> phases;
  std::vector<Space> spaces;
  uint32_t workers = 0;
};

struct Span {
  double start = 0;
  double end = 0;
  Name name = 0;
};

struct HeapSample {
  double time = 0;
  float used = 0;
  float committed = 0;
};

// Details are kept for this many pauses, the longest.
inline constexpr size_t kDetailedPauses = 4000;

struct Run {
  bool empty() const { return pauses.empty() && cycles.empty(); }

  std::string label;
  Collector collector = Collector::kUnknown;
  std::string jdk;  // The version. At -Xlog:gc a JDK does not state it.
  bool hotspot = false;
  bool has_opening = false;  // A rotated file has none.
  std::optional<double> goal_ms;
  std::optional<double> max_heap;
  std::optional<double> region;

  // Without times, the clock moves on by one at each pause or cycle.
  bool timed = false;
  double begin = 0;
  double end = 0;
  std::optional<uint32_t> unfinished;  // The pause in which the log ends.

  std::vector<std::string> names = {""};
  std::deque<Pause> pauses;
  std::map<size_t, Details> details;  // By index of pause.
  std::deque<Span> cycles;
  std::deque<Span> concurrent_phases;
  std::deque<Span> stalls;
  std::deque<HeapSample> heap;  // In order of time.
  std::optional<double> promoted;
  std::optional<double> reclaimed;  // Only generational ZGC states it.
};

}  // namespace tenure::report

#endif  // TENURE_TOOLS_REPORT_RUN_H_
