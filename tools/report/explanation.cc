#include "tools/report/explanation.h"

#include <algorithm>

#include "tools/report/advice.h"
#include "tools/report/units.h"

namespace tenure::report {
namespace {

using Sentences = std::vector<std::string>;

std::string MeaningOf(std::string_view phase) {
  if (phase == "Evacuate Collection Set") return ", which scans roots and copies what survives";
  if (phase == "Merge Heap Roots") return ", which grows with references from old objects";
  if (phase == "Post Evacuate Collection Set") {
    return ", which handles weak references and failed regions, and frees the rest";
  }
  if (phase == "Other") return ", which is time outside the phases";
  return "";
}

void Compare(const Pause& pause, const Statistics& statistics, Sentences& sentences) {
  if (pause.ms > statistics.goal_ms) {
    sentences.push_back(absl::StrFormat("It was %s over the goal of %g ms.",
                                        Millis(pause.ms - statistics.goal_ms), statistics.goal_ms));
  }
  const double median = statistics.by_kind[pause.kind_index].p50;
  if (median > 0 && pause.ms >= 1.5 * median) {
    sentences.push_back(
        absl::StrFormat("It took %.1f times the median of its kind.", pause.ms / median));
  }
}

void ExplainDetails(const Run& run, const Pause& pause, const Details& details,
                    Sentences& sentences) {
  const auto longest = std::ranges::max_element(
      details.phases, {}, [](const Phase& phase) { return phase.nested ? -1 : phase.ms; });
  if (longest != details.phases.end() && pause.ms > 0) {
    const std::string& name = run.names[longest->name];
    sentences.push_back(absl::StrFormat("%.0f%% of it was \"%s\"%s.",
                                        std::min(100 * longest->ms / pause.ms, 100.0), name,
                                        MeaningOf(name)));
  }
  if (pause.kind().family != Family::kYoung) return;
  double young = 0;
  double survived = 0;
  for (const Space& space : details.spaces) {
    if (space.name == "Humongous") continue;
    if (space.name != "Old") young += space.before;
    survived += space.name == "Old" ? std::max(space.after - space.before, 0.F) : space.after;
  }
  if (young > 0 && !pause.out_of_space) {
    sentences.push_back(absl::StrFormat("About %.0f%% of the young generation survived.",
                                        std::min(100 * survived / young, 100.0)));
  }
}

void ExplainCpu(const Pause& pause, Sentences& sentences) {
  // CPU time is logged in hundredths of a second, which says nothing of a shorter pause.
  constexpr double kMeasurableMs = 40;
  if (!pause.cpu || pause.ms < kMeasurableMs) return;
  const double cpu_ms = (pause.cpu->user + pause.cpu->system) * 1000;
  if (cpu_ms < 0.6 * pause.ms) {
    sentences.push_back(absl::StrFormat(
        "The process had only %.0f ms of CPU, so it was waiting: for a core, for swapped pages, "
        "or for a thread to stop.",
        cpu_ms));
  } else if (pause.cpu->system > pause.cpu->user) {
    sentences.emplace_back(
        "Most of its CPU time was the kernel's, as when fresh pages are touched. Try "
        "-XX:+AlwaysPreTouch, with -Xms as large as -Xmx.");
  }
}

}  // namespace

std::vector<std::string> Explain(const Run& run, const Statistics& statistics, size_t index) {
  const Pause& pause = run.pauses[index];
  Sentences sentences;
  Compare(pause, statistics, sentences);
  if (pause.kind().family == Family::kFull) {
    const Diagnosis diagnosis = DiagnoseFull(run, statistics, index);
    sentences.push_back(diagnosis.cause + " " + diagnosis.remedy);
    if (pause.heap) {
      sentences.push_back("It traced the whole heap, and kept " + Megabytes(pause.heap->after) +
                          ".");
    }
  }
  if (pause.out_of_space) sentences.emplace_back("Evacuation failed: survivors had no room.");
  if (pause.pinned) sentences.emplace_back("Pinned regions could not be evacuated.");
  if (const auto details = run.details.find(index); details != run.details.end()) {
    ExplainDetails(run, pause, details->second, sentences);
  }
  ExplainCpu(pause, sentences);
  return sentences;
}

}  // namespace tenure::report
