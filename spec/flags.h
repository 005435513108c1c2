// The table behind Options: each flag's name, field and range.

#ifndef TENURE_SPEC_FLAGS_H_
#define TENURE_SPEC_FLAGS_H_

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "tenure/spec/options.h"

namespace tenure::flags {

inline constexpr uint64_t kMaxHeapBytes = Wide<>::kFormat.reach();
inline constexpr uint64_t kMinRegionBytes = 4 * kKB;
inline constexpr uint64_t kMaxRegionBytes = 512 * kMB;
inline constexpr uint64_t kMaxThreads = 256;
inline constexpr uint64_t kHourMs = 3'600'000;
inline constexpr uint64_t kAny = std::numeric_limits<uint64_t>::max();

enum class Notation : uint8_t { kPlain, kSize };  // A size may end in k, m, g or t.

struct Number {
  std::string_view name;
  uint64_t Options::* field;
  uint64_t min;
  uint64_t max;
  Notation notation = Notation::kPlain;
  std::string_view shorthand = {};
};

struct Switch {
  std::string_view name;
  bool Options::* field;
};

struct Choice {
  std::string_view name;
  CollectorChoice collector;
};

inline constexpr auto kNumbers = std::to_array<Number>({
    {"MaxHeapSize", &Options::max_heap_bytes, 64 * kKB, kMaxHeapBytes, Notation::kSize, "-Xmx"},
    {"InitialHeapSize", &Options::initial_heap_bytes, 0, kMaxHeapBytes, Notation::kSize, "-Xms"},
    {"MinHeapSize", &Options::min_heap_bytes, 0, kMaxHeapBytes, Notation::kSize, "-Xms"},
    {"G1HeapRegionSize", &Options::region_bytes, kMinRegionBytes, kMaxRegionBytes, Notation::kSize},
    {"MinHeapFreeRatio", &Options::min_heap_free_percent, 0, 99},
    {"MaxHeapFreeRatio", &Options::max_heap_free_percent, 0, 100},
    {"GCTimeRatio", &Options::gc_time_ratio, 0, 1'000'000},
    {"ExternalMemoryStep", &Options::external_step_bytes, 1, kMaxHeapBytes, Notation::kSize},
    {"TLABSize", &Options::tlab_bytes, 0, kMaxRegionBytes / 2, Notation::kSize},
    {"TLABRefillWasteFraction", &Options::tlab_refill_waste_fraction, 1, 1'000'000},
    {"MaxGCPauseMillis", &Options::max_pause_ms, 1, kHourMs},
    {"GCPauseIntervalMillis", &Options::pause_interval_ms, 2, 24 * kHourMs},
    {"G1NewSizePercent", &Options::min_young_percent, 0, 100},
    {"G1MaxNewSizePercent", &Options::max_young_percent, 1, 100},
    {"MaxTenuringThreshold", &Options::max_tenuring_threshold, 0, 15},
    {"SurvivorRatio", &Options::survivor_ratio, 1, 1'000'000},
    {"TargetSurvivorRatio", &Options::target_survivor_percent, 0, 100},
    {"InitiatingHeapOccupancyPercent", &Options::initiating_occupancy_percent, 0, 100},
    {"G1ReservePercent", &Options::reserve_percent, 0, 50},
    {"G1MixedGCLiveThresholdPercent", &Options::mixed_live_threshold_percent, 0, 100},
    {"G1MixedGCCountTarget", &Options::mixed_count_target, 1, 1'000'000},
    {"G1HeapWastePercent", &Options::heap_waste_percent, 0, 100},
    {"ZFragmentationLimit", &Options::fragmentation_percent, 0, 100},
    {"G1SATBBufferSize", &Options::satb_buffer_entries, 2, kMB, Notation::kSize},
    {"MarkStackSize", &Options::mark_stack_entries, 2, kGB, Notation::kSize},
    {"ObjArrayMarkingStride", &Options::scan_chunk_slots, 1, kMB, Notation::kSize},
    {"G1RSetUpdatingPauseTimePercent", &Options::refinement_pause_percent, 0, 100},
    {"G1RemSetArrayOfCardsEntries", &Options::remset_array_cards, 2, 64 * kKB, Notation::kSize},
    {"G1RemSetMaxBitmaps", &Options::remset_max_bitmaps, 1, kMB, Notation::kSize},
    {"G1RemSetBufferSize", &Options::remset_buffer_cards, 2, 64 * kKB, Notation::kSize},
    {"ParallelGCThreads", &Options::parallel_threads, 1, kMaxThreads},
    {"ConcGCThreads", &Options::concurrent_threads, 1, kMaxThreads},
    {"InjectCopyFailureEvery", &Options::copy_failure_every, 0, kAny},
    {"InjectCommitFailureFrom", &Options::commit_failure_from, 0, kAny},
    {"InjectThreadFailureFrom", &Options::thread_failure_from, 0, kAny},
});

inline constexpr auto kSwitches = std::to_array<Switch>({
    {"AlwaysPreTouch", &Options::pre_touch},
    {"UseTransparentHugePages", &Options::huge_pages},
    {"UseTLAB", &Options::use_tlab},
    {"G1UseAdaptiveIHOP", &Options::adaptive_ihop},
    {"G1UseConcRefinement", &Options::concurrent_refinement},
    {"UseDynamicNumberOfGCThreads", &Options::dynamic_threads},
    {"UseBackgroundThreads", &Options::background_threads},
    {"UseFakeClock", &Options::fake_clock},
    {"VerifyHeap", &Options::verify},
    {"StressSafepoints", &Options::stress},
});

inline constexpr auto kChoices = std::to_array<Choice>({
    {"UseG1GC", CollectorChoice::kG1},
    {"UseParallelGC", CollectorChoice::kParallel},
    {"UseSerialGC", CollectorChoice::kSerial},
    {"UseZGC", CollectorChoice::kZ},
});

// With the largest suffix that loses nothing.
std::string SizeText(uint64_t size);
std::string ValueText(const Number& flag, uint64_t value);
// "MaxHeapSize (-Xmx)"
std::string Title(const Number& flag);
// `given` is not a value of `flag`.
Error RangeError(const Number& flag, std::string_view given);

}  // namespace tenure::flags

#endif  // TENURE_SPEC_FLAGS_H_
