#include "tenure/spec/events.h"

namespace tenure {
namespace {

template <class Enum, size_t N>
std::string_view Lookup(const std::array<const char*, N>& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

}  // namespace

std::string_view NameOf(PauseKind kind) {
  static constexpr std::array kNames = {"Young (Normal)",
                                        "Young (Concurrent Start)",
                                        "Young (Prepare Mixed)",
                                        "Young (Mixed)",
                                        "Remark",
                                        "Cleanup",
                                        "Full",
                                        "Mark Start",
                                        "Mark End",
                                        "Relocate Start"};
  return Lookup(kNames, kind);
}

std::string_view NameOf(Cause cause) {
  static constexpr std::array kNames = {
      "G1 Evacuation Pause", "G1 Humongous Allocation", "System.gc()", "No GC",
      "G1 Compaction Pause", "External Memory",         "Stress"};
  return Lookup(kNames, cause);
}

std::string_view NameOf(Pool pool) {
  static constexpr std::array kNames = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"};
  return Lookup(kNames, pool);
}

std::string_view NameOf(Event event) {
  static constexpr std::array kNames = {"young pause",
                                        "concurrent start",
                                        "prepare mixed",
                                        "mixed pause",
                                        "remark",
                                        "cleanup",
                                        "full collection",
                                        "last-resort collection",
                                        "root region scan",
                                        "concurrent mark",
                                        "rebuild and scrub",
                                        "clear bitmap",
                                        "cycle aborted",
                                        "young pause during marking",
                                        "SATB buffer flushed",
                                        "mark stack overflow",
                                        "empty region freed",
                                        "card table swap",
                                        "sweep interrupted",
                                        "remembered-set bitmap",
                                        "remembered set coarsened",
                                        "humongous allocation",
                                        "eager reclaim",
                                        "humongous object moved",
                                        "evacuation failure",
                                        "pinned region kept",
                                        "allocation outside TLAB",
                                        "allocation stall",
                                        "allocation refused",
                                        "soft reference cleared",
                                        "weak reference cleared",
                                        "phantom reference cleared",
                                        "ephemeron cleared",
                                        "finalizer due",
                                        "heap grown",
                                        "heap shrunk",
                                        "commit failed",
                                        "mark start",
                                        "mark end",
                                        "relocate start",
                                        "region relocated",
                                        "relocated by a mutator",
                                        "immovable hole reused",
                                        "gap among pins used",
                                        "destructor due",
                                        "ambiguous root found"};
  static_assert(kNames.size() == static_cast<size_t>(Event::kCount));
  return Lookup(kNames, event);
}

std::string_view ActionOf(PauseKind kind) {
  static constexpr std::array kActions = {"end of minor GC", "end of concurrent GC pause",
                                          "end of major GC"};
  return Lookup(kActions, CollectorOf(kind));
}

CollectorKind CollectorOf(PauseKind kind) {
  if (kind == PauseKind::kFull) return CollectorKind::kFull;
  return kind <= PauseKind::kMixed ? CollectorKind::kYoung : CollectorKind::kConcurrent;
}

}  // namespace tenure
