#ifndef TENURE_SPEC_OPTIONS_H_
#define TENURE_SPEC_OPTIONS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenure/spec/result.h"
#include "tenure/spec/slots.h"

namespace tenure {

inline constexpr uint64_t kKB = uint64_t{1} << 10;
inline constexpr uint64_t kMB = uint64_t{1} << 20;
inline constexpr uint64_t kGB = uint64_t{1} << 30;

enum class CollectorChoice : uint8_t { kUnspecified, kG1, kParallel, kSerial, kZ };

enum class LogLevel : uint8_t {
  kOff,
  kPauses,   // -Xlog:gc
  kDetails,  // -Xlog:gc*
};

// One -Xlog flag.
struct LogOutput {
  LogLevel level = LogLevel::kOff;
  bool phases = false;  // gc+phases=debug
  std::string file;     // Standard output if empty.

  friend bool operator==(const LogOutput&, const LogOutput&) = default;
};

// How a heap is set up. Each field's flag stands beside it; docs/options.md gives the ranges.
// Where the default is 0, Resolve() chooses from the machine and the other fields.
// A collector ignores the fields that mean nothing to it.
struct Options {
  // Reads flags in HotSpot's spelling, later ones overriding earlier ones.
  static Result<Options> Parse(std::span<const std::string> flags);
  // The same, from flags separated by white space.
  static Result<Options> Parse(std::string_view flags);

  // Checks each range and fills in every chosen default. Resolving again changes nothing.
  Result<Options> Resolve(SlotFormat format) const;

  // The flags that Parse turns back into these options; those at their defaults are left out.
  std::vector<std::string> ToFlags() const;

  friend bool operator==(const Options&, const Options&) = default;

  // For programs that choose their heap type from flags. Of the heaps, only Parallel reads it.
  CollectorChoice collector = CollectorChoice::kUnspecified;  // -XX:+UseG1GC and so on

  // Sizes. Once resolved, the heap sizes are multiples of the region size, in order.
  uint64_t max_heap_bytes = 0;              // -Xmx, MaxHeapSize
  uint64_t initial_heap_bytes = 0;          // -Xms, InitialHeapSize
  uint64_t min_heap_bytes = 0;              // -Xms, MinHeapSize
  uint64_t region_bytes = 0;                // G1HeapRegionSize
  uint64_t min_heap_free_percent = 40;      // MinHeapFreeRatio
  uint64_t max_heap_free_percent = 70;      // MaxHeapFreeRatio
  uint64_t gc_time_ratio = 12;              // GCTimeRatio
  uint64_t external_step_bytes = 64 * kMB;  // ExternalMemoryStep
  bool pre_touch = false;                   // AlwaysPreTouch
  bool huge_pages = true;                   // UseTransparentHugePages

  // Allocation.
  bool use_tlab = true;                      // UseTLAB
  uint64_t tlab_bytes = 0;                   // TLABSize; 0 stays, and sizes each TLAB by use
  uint64_t tlab_refill_waste_fraction = 64;  // TLABRefillWasteFraction

  // The young generation and the pause goal.
  uint64_t max_pause_ms = 200;            // MaxGCPauseMillis
  uint64_t pause_interval_ms = 0;         // GCPauseIntervalMillis
  uint64_t min_young_percent = 0;         // G1NewSizePercent
  uint64_t max_young_percent = 60;        // G1MaxNewSizePercent
  uint64_t max_tenuring_threshold = 15;   // MaxTenuringThreshold
  uint64_t survivor_ratio = 8;            // SurvivorRatio
  uint64_t target_survivor_percent = 50;  // TargetSurvivorRatio

  // Marking and mixed pauses.
  uint64_t initiating_occupancy_percent = 45;  // InitiatingHeapOccupancyPercent
  bool adaptive_ihop = true;                   // G1UseAdaptiveIHOP
  uint64_t reserve_percent = 10;               // G1ReservePercent
  uint64_t mixed_live_threshold_percent = 85;  // G1MixedGCLiveThresholdPercent
  uint64_t mixed_count_target = 8;             // G1MixedGCCountTarget
  uint64_t heap_waste_percent = 5;             // G1HeapWastePercent
  uint64_t satb_buffer_entries = 1024;         // G1SATBBufferSize
  uint64_t mark_stack_entries = 1 << 20;       // MarkStackSize
  uint64_t scan_chunk_slots = 512;             // ObjArrayMarkingStride

  // Z relocates a region of which at least this much is not live.
  uint64_t fragmentation_percent = 25;  // ZFragmentationLimit

  // Remembered sets.
  bool concurrent_refinement = true;       // G1UseConcRefinement
  uint64_t refinement_pause_percent = 10;  // G1RSetUpdatingPauseTimePercent
  uint64_t remset_array_cards = 16;        // G1RemSetArrayOfCardsEntries
  uint64_t remset_max_bitmaps = 1024;      // G1RemSetMaxBitmaps
  uint64_t remset_buffer_cards = 32;       // G1RemSetBufferSize

  // Threads.
  uint64_t parallel_threads = 0;    // ParallelGCThreads
  uint64_t concurrent_threads = 0;  // ConcGCThreads
  bool dynamic_threads = true;      // UseDynamicNumberOfGCThreads: small pauses use fewer workers
  // Without them, mutators mark and refine in steps, in proportion to what they allocate.
  bool background_threads = true;  // UseBackgroundThreads

  std::vector<LogOutput> logs;  // -Xlog

  // For checking. With the fake clock, no background threads and one worker of each kind, the same
  // calls give the same events.
  bool fake_clock = false;  // UseFakeClock: time passes with work done
  bool verify = false;      // VerifyHeap: before and after every pause
  bool stress = false;      // StressSafepoints: each collects, moves every object, and verifies
  uint64_t copy_failure_every = 0;   // InjectCopyFailureEvery: every Nth copy fails
  uint64_t commit_failure_from = 0;  // InjectCommitFailureFrom: the Nth commit on fail
  uint64_t thread_failure_from = 0;  // InjectThreadFailureFrom: the Nth thread start on fail
};

// Reads a count of bytes with an optional k, m, g or t, in either case.
Result<uint64_t> ParseSize(std::string_view text);

}  // namespace tenure

#endif  // TENURE_SPEC_OPTIONS_H_
