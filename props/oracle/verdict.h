// What a run of the oracle concludes, and what it counted on the way.

#ifndef TENURE_PROPS_ORACLE_VERDICT_H_
#define TENURE_PROPS_ORACLE_VERDICT_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tenure/spec/events.h"

namespace tenure::props {

// docs/checking.md defines the first six.
enum class Property : uint8_t {
  kSafety,
  kReferences,
  kCompleteness,
  kHonestRefusal,
  kProgress,
  kMetadata,
  kExpectation,  // An `expect` line.
  kCrash,        // The process died: a signal, a sanitizer or the collector's own assertion.
  kCount,
};

std::string_view NameOf(Property property);

struct Violation {
  Property property;
  std::string message;
};

// Nothing if all held.
using Finding = std::optional<Violation>;

enum class Outcome : uint8_t {
  kHeld,
  kSkipped,  // The scenario is not for this collector.
  kViolated,
  kBadInput,
};

struct Verdict {
  Outcome outcome = Outcome::kHeld;
  Property property = Property::kSafety;  // If violated.
  uint32_t line = 0;                      // 0 if no line was running.
  std::string message;
};

struct Tally {
  Tally& operator+=(const Tally& other);

  uint64_t cases = 0;
  uint64_t operations = 0;
  uint64_t skipped_operations = 0;
  uint64_t pauses = 0;
  // Of the cases that ran under the seeded scheduler.
  uint64_t scheduled_cases = 0;
  uint64_t switches = 0;
  uint64_t stale_loads = 0;
  EnumArray<Property, uint64_t> checks;
  EnumArray<Event, uint64_t> events;
};

// Shows another process that a run is getting on, and how far it has got.
struct Pulse {
  void Beat() { beats.store(beats.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

  std::atomic<uint64_t> beats = 0;
  std::atomic<uint32_t> line = 0;
  std::atomic<uint64_t> heap_bytes = 0;  // A larger heap may take longer between beats.
  std::atomic<bool> probing = false;     // The oracle is reading an opaque heap's live objects.
  std::atomic<bool> may_sleep = false;   // The collector may have timers of its own.
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_VERDICT_H_
