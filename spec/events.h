// What a heap reports about itself: pauses, pools, counters and notifications.

#ifndef TENURE_SPEC_EVENTS_H_
#define TENURE_SPEC_EVENTS_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace tenure {

using Duration = std::chrono::nanoseconds;

// An array indexed by an enum that ends in kCount.
template <class Enum, class T>
struct EnumArray {
  static constexpr size_t kSize = static_cast<size_t>(Enum::kCount);

  constexpr T& operator[](Enum index) { return values[static_cast<size_t>(index)]; }
  constexpr const T& operator[](Enum index) const { return values[static_cast<size_t>(index)]; }
  friend bool operator==(const EnumArray&, const EnumArray&) = default;

  std::array<T, kSize> values = {};
};

enum class PauseKind : uint8_t {
  kYoung,
  kConcurrentStart,
  kPrepareMixed,
  kMixed,
  kRemark,
  kCleanup,
  kFull,
  // Z's.
  kMarkStart,
  kMarkEnd,
  kRelocateStart,
};

enum class Cause : uint8_t {
  kAllocation,
  kHumongousAllocation,
  kRequested,
  kMarkingCycle,  // A pause within one.
  kLastResort,    // The full collection that clears soft references and compacts everything.
  kExternalMemory,
  kStress,  // -XX:+StressSafepoints
};

// Pauses are counted under three collectors.
enum class CollectorKind : uint8_t {
  kYoung,       // Young and mixed.
  kConcurrent,  // Remark and Cleanup, and Z's three pauses.
  kFull,
  kCount,
};

// Old includes humongous objects, as whole regions.
enum class Pool : uint8_t { kEden, kSurvivor, kOld, kCount };

// The paths that a checker should see taken.
enum class Event : uint8_t {
  kYoungPause,
  kConcurrentStart,
  kPrepareMixed,
  kMixedPause,
  kRemark,
  kCleanup,
  kFullCollection,
  kLastResortCollection,
  kRootRegionScan,
  kConcurrentMark,
  kRebuild,
  kClearBitmap,
  kCycleAborted,
  kYoungPauseDuringMarking,
  kSatbBufferFlushed,
  kMarkStackOverflow,
  kEmptyRegionFreed,
  kCardTableSwap,
  kSweepInterrupted,
  kRemsetBitmap,
  kRemsetCoarsened,
  kHumongousAllocation,
  kEagerReclaim,
  kHumongousMoved,
  kEvacuationFailure,
  kPinnedRegionKept,
  kAllocationOutsideTlab,
  kAllocationStall,
  kAllocationRefused,
  kSoftCleared,
  kWeakCleared,
  kPhantomCleared,
  kEphemeronCleared,
  kFinalizerDue,
  kHeapGrown,
  kHeapShrunk,
  kCommitFailed,
  kMarkStart,
  kMarkEnd,
  kRelocateStart,
  kRegionRelocated,
  kRelocatedByMutator,
  kImmovableHoleReused,
  kPinnedGapUsed,
  kDestructorDue,
  kAmbiguousRoot,
  kCount,
};

// As HotSpot names them, where it has a name.
std::string_view NameOf(PauseKind kind);
std::string_view NameOf(Cause cause);
std::string_view NameOf(Pool pool);
std::string_view NameOf(Event event);
// "end of minor GC", "end of concurrent GC pause" or "end of major GC".
std::string_view ActionOf(PauseKind kind);

CollectorKind CollectorOf(PauseKind kind);

struct Usage {
  uint64_t used() const { return pools[Pool::kEden] + pools[Pool::kSurvivor] + pools[Pool::kOld]; }
  friend bool operator==(const Usage&, const Usage&) = default;

  EnumArray<Pool, uint64_t> pools;  // Bytes in use.
  uint64_t committed = 0;
};

// Sent after each pause.
struct Notification {
  friend bool operator==(const Notification&, const Notification&) = default;

  uint64_t id = 0;  // The GC(n) of the log. Remark and Cleanup share their cycle's.
  PauseKind kind = PauseKind::kYoung;
  Cause cause = Cause::kAllocation;
  Duration start = {};     // Since the heap was created.
  Duration duration = {};  // From the request to stop until the release.
  Usage before;
  Usage after;
  // The pools whose usage after this pause reached their threshold, having been below it.
  EnumArray<Pool, bool> threshold_crossed;
};

// Called in order, one at a time, once the pause is over, by a thread that ran a pause and is for
// now outside the heap. It may call the heap's stats() and RemoveExternalBytes, but no mutator.
using Listener = std::function<void(const Notification&)>;

struct CollectorStats {
  uint64_t count = 0;
  Duration time = {};
};

struct Stats {
  Duration total_pause() const {
    Duration total = {};
    for (const CollectorStats& collector : collectors.values) total += collector.time;
    return total;
  }

  EnumArray<CollectorKind, CollectorStats> collectors;
  EnumArray<Event, uint64_t> events;
  Usage usage;                                    // A TLAB counts as used once handed out.
  EnumArray<Pool, uint64_t> threshold_crossings;  // See Notification::threshold_crossed.
  uint64_t young_target_bytes = 0;                // The size at which the next young pause is due.
  uint64_t external_bytes = 0;
};

}  // namespace tenure

#endif  // TENURE_SPEC_EVENTS_H_
