#include "tools/report/advice.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/units.h"

namespace tenure::report {
namespace {

// With more of the heap live than this, no tuning makes room.
constexpr double kCrowded = 0.8;

std::string SizeFlag(const std::string& flag, double megabytes) {
  if (megabytes < 1) return absl::StrFormat("%s%.0fk", flag, megabytes * 1024);
  return absl::StrFormat("%s%.0fm", flag, std::ceil(megabytes));
}

std::string LargerHeap(const Run& run) {
  return run.max_heap ? SizeFlag("-Xmx", 2 * *run.max_heap) : "a larger -Xmx";
}

Diagnosis Outrun(const Run& run) {
  return {"The program allocated faster than the concurrent cycle freed memory.",
          "Try " + LargerHeap(run) + ", or a higher -XX:ConcGCThreads if there are idle cores."};
}

// For causes other than a lack of room.
std::optional<Diagnosis> DiagnoseByCause(const Run& run, const std::string& cause) {
  if (cause == "System.gc()") {
    std::string remedy = "Remove the call.";
    if (run.hotspot) {
      remedy = run.collector == Collector::kG1
                   ? "Remove the call, or try -XX:+ExplicitGCInvokesConcurrent."
                   : "Remove the call, or try -XX:+DisableExplicitGC.";
    }
    return Diagnosis{"The program asked for it.", remedy};
  }
  if (cause.starts_with("Metadata GC")) {
    return Diagnosis{"Class metadata outgrew its space.", "Try a larger -XX:MetaspaceSize."};
  }
  if (cause.starts_with("Heap Dump") || cause.starts_with("Heap Inspection") ||
      cause.starts_with("Diagnostic Command") || cause.starts_with("JvmtiEnv")) {
    return Diagnosis{"A tool asked for it.", "Look for a profiler or a script that runs jcmd."};
  }
  if (cause == "External Memory") {
    return Diagnosis{"Objects held too much memory outside the heap.",
                     "Release that memory when it is done with, not when its owner dies."};
  }
  if (cause == "Stress") {
    return Diagnosis{"Stress testing forced it.", "Turn stress testing off before measuring."};
  }
  return std::nullopt;
}

Diagnosis DiagnoseG1(const Run& run, size_t index) {
  constexpr double kLargestRegion = 512;
  const Pause& full = run.pauses[index];
  const Pause& previous = run.pauses[index == 0 ? 0 : index - 1];
  if (full.much_humongous || run.names[previous.cause] == "G1 Humongous Allocation") {
    // A heap needs eight regions.
    const bool known = run.region && run.max_heap;
    std::string remedy = "a larger -XX:G1HeapRegionSize, or ";
    if (known) {
      const double larger = 2 * *run.region;
      remedy = larger <= std::min(kLargestRegion, *run.max_heap / 8)
                   ? SizeFlag("-XX:G1HeapRegionSize=", larger) + ", or "
                   : "";
    }
    return {"Humongous objects, which need runs of free regions, used up the room.",
            "Try " + remedy + LargerHeap(run) + "."};
  }
  const std::string earlier = "Try -XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=30";
  if (full.during_marking) {
    return {"The heap filled before concurrent marking had finished.",
            earlier + " to start it sooner, or a higher -XX:ConcGCThreads."};
  }
  if (previous.out_of_space) {
    return {"The pause before had no room for its survivors.",
            "Try -XX:G1ReservePercent=20, or " + LargerHeap(run) + "."};
  }
  return {"Old regions filled faster than mixed pauses emptied them.",
          earlier + ", or " + LargerHeap(run) + "."};
}

struct Tally {
  void Add(const Run& run, size_t index) {
    if (count++ == 0 || run.pauses[index].ms > run.pauses[longest].ms) longest = index;
    ms += run.pauses[index].ms;
  }
  Finding Report(const std::string& noun) const {
    return {Counted(count, noun) + ", " + Millis(ms), diagnosis, longest};
  }

  Diagnosis diagnosis;
  size_t count = 0;
  double ms = 0;
  size_t longest = 0;
};

}  // namespace

Diagnosis DiagnoseFull(const Run& run, const Statistics& statistics, size_t index) {
  const Pause& full = run.pauses[index];
  if (const auto diagnosis = DiagnoseByCause(run, run.names[full.cause])) return *diagnosis;
  // A degenerated cycle keeps what died while it ran, so what it leaves is not all live.
  if (full.kind().name == "Full" && full.heap &&
      full.heap->after > kCrowded * statistics.heap_limit) {
    return {"Live data nearly fills the heap.",
            "Try " + LargerHeap(run) + ". If it fills again, look for a leak."};
  }
  switch (run.collector) {
    case Collector::kG1:
      return DiagnoseG1(run, index);
    case Collector::kZ:
    case Collector::kShenandoah:
      return Outrun(run);
    default:
      return {"The old generation filled, and this collector has no other way to empty it.",
              "Try " + LargerHeap(run) + " for fewer, or -XX:+UseG1GC to collect it in steps."};
  }
}

std::vector<Finding> Advise(const Run& run, const Statistics& statistics) {
  std::map<std::string, Tally> by_cause;
  Tally failures = {
      .diagnosis = {"A pause had no room for its survivors, and left them where they were.",
                    run.collector == Collector::kG1
                        ? "Try -XX:G1ReservePercent=20, or " + LargerHeap(run) + "."
                        : "Try " + LargerHeap(run) + "."}};
  for (size_t i = 0; i < run.pauses.size(); ++i) {
    if (run.pauses[i].out_of_space) failures.Add(run, i);
    if (run.pauses[i].kind().family != Family::kFull) continue;
    const Diagnosis diagnosis = DiagnoseFull(run, statistics, i);
    by_cause.try_emplace(diagnosis.cause, Tally{diagnosis}).first->second.Add(run, i);
  }

  std::multimap<double, Finding, std::greater<>> by_cost;
  for (const auto& [cause, tally] : by_cause) {
    by_cost.emplace(tally.ms, tally.Report("full collection"));
  }
  std::vector<Finding> findings;
  findings.reserve(by_cost.size() + 2);
  for (const auto& [ms, finding] : by_cost) findings.push_back(finding);
  if (failures.count > 0) findings.push_back(failures.Report("evacuation failure"));
  if (!run.stalls.empty()) {
    const std::string time = run.timed ? ", " + Millis(statistics.stalled_ms) : "";
    findings.push_back({Counted(run.stalls.size(), "allocation stall") + time, Outrun(run), {}});
  }
  return findings;
}

}  // namespace tenure::report
