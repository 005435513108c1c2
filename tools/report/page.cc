// A long series is cut into groups of neighbours, and each group gives its extremes, so that no
// spike is lost.

#include "tools/report/page.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/html/page.h"
#include "tools/report/explanation.h"
#include "tools/report/page_body.h"
#include "tools/report/page_charts.h"
#include "tools/report/page_script.h"
#include "tools/report/page_style.h"

namespace tenure::report {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostGroups = kDetailedPauses;

// Spares the page the noise in the last digits.
double Rounded(double number) { return std::round(number * 1e6) / 1e6; }

template <class Series, class Visit>
void ForEachGroup(const Series& series, size_t most_groups, Visit visit) {
  const size_t size = (series.size() + most_groups - 1) / most_groups;
  for (size_t i = 0; i < series.size(); i += size) {
    visit(series.begin() + i, series.begin() + std::min(i + size, series.size()));
  }
}

// Each is [start, end, the share of that time that was busy, name].
Json Spans(const Run& run, const std::deque<Span>& spans) {
  Json rows = Json::array();
  ForEachGroup(spans, kMostGroups, [&](const auto& first, const auto& last) {
    Span all = *first;
    double busy = 0;
    for (auto span = first; span != last; ++span) {
      all = {std::min(all.start, span->start), std::max(all.end, span->end)};
      busy += span->end - span->start;
    }
    rows.push_back({Rounded(all.start), Rounded(all.end),
                    busy < all.end - all.start ? Rounded(busy / (all.end - all.start)) : 1,
                    last - first == 1 ? run.names[first->name] : ""});
  });
  return rows;
}

// Every pause is in one of these: [start, end, the share of that time that was paused].
Json Stops(const Run& run) {
  Json rows = Json::array();
  ForEachGroup(run.pauses, kMostGroups, [&](const auto& first, const auto& last) {
    double paused = 0;
    for (auto pause = first; pause != last; ++pause) paused += pause->ms / 1000;
    const double length = (last - 1)->end() - first->start;
    rows.push_back({Rounded(first->start), Rounded(first->start + length),
                    paused < length ? Rounded(paused / length) : 1});
  });
  return rows;
}

// Each is [time, used, committed].
Json Heap(const Run& run) {
  Json rows = Json::array();
  ForEachGroup(run.heap, 2 * kMostGroups, [&](const auto& first, const auto& last) {
    const auto [low, high] = std::ranges::minmax_element(first, last, {}, &HeapSample::used);
    for (const auto& sample : std::set{low, high}) {
      rows.push_back({Rounded(sample->time), Rounded(sample->used), Rounded(sample->committed)});
    }
  });
  return rows;
}

void AddDetails(const Run& run, const Details& details, Json& pause) {
  for (const Phase& phase : details.phases) {
    pause["phases"].push_back({run.names[phase.name], Rounded(phase.ms), phase.nested});
  }
  for (const Space& space : details.spaces) {
    const bool counted = space.in_regions && !run.region;
    const double unit = space.in_regions ? run.region.value_or(1) : 1;
    pause["spaces"].push_back(
        {space.name, Rounded(space.before * unit), Rounded(space.after * unit), counted});
  }
  if (details.workers > 0) pause["workers"] = details.workers;
}

Json PauseAt(const Summary& summary, size_t index) {
  static constexpr std::array kFamilies = {"young", "mixed", "cycle", "full"};
  const Run& run = summary.run;
  const Pause& pause = run.pauses[index];
  Json json = {{"index", index},
               {"id", pause.id},
               {"start", Rounded(pause.start)},
               {"ms", pause.ms},
               {"kind", pause.kind().name},
               {"family", kFamilies.at(static_cast<size_t>(pause.kind().family))},
               {"cause", run.names[pause.cause]},
               {"why", Explain(run, summary.statistics, index)}};
  if (pause.out_of_space) json["failed"] = true;
  if (const auto& heap = pause.heap) json["heap"] = {Rounded(heap->before), Rounded(heap->after)};
  if (const auto& cpu = pause.cpu) json["cpu"] = {Rounded(cpu->user), Rounded(cpu->system)};
  if (const auto details = run.details.find(index); details != run.details.end()) {
    AddDetails(run, details->second, json);
  }
  return json;
}

// The longest of the run, of each group, and of each finding.
Json Pauses(const Summary& summary) {
  const Run& run = summary.run;
  std::set<size_t> shown;
  for (const auto& [index, details] : run.details) shown.insert(index);
  ForEachGroup(run.pauses, kMostGroups, [&](const auto& first, const auto& last) {
    shown.insert(std::ranges::max_element(first, last, {}, &Pause::ms) - run.pauses.begin());
  });
  for (const Finding& finding : summary.findings) {
    if (finding.longest) shown.insert(*finding.longest);
  }
  Json pauses = Json::array();
  for (const size_t index : shown) pauses.push_back(PauseAt(summary, index));
  return pauses;
}

Json Percentiles(const Statistics& statistics) {
  Json rows = Json::array();
  const auto add = [&](std::string_view name, const Distribution& of) {
    if (of.count > 0) rows.push_back({name, of.count, of.total, of.p50, of.p90, of.p99, of.max});
  };
  for (size_t i = 0; i < kKinds.size(); ++i) add(kKinds[i].name, statistics.by_kind[i]);
  add("All", statistics.all);
  return rows;
}

Json RunOf(const Summary& summary) {
  const Run& run = summary.run;
  Json figures = Json::array();
  for (const Figure& figure : summary.figures) {
    figures.push_back({{"name", figure.name}, {"value", figure.value}});
  }
  Json findings = Json::array();
  for (const Finding& finding : summary.findings) {
    findings.push_back({{"what", finding.what},
                        {"cause", finding.diagnosis.cause},
                        {"remedy", finding.diagnosis.remedy},
                        {"longest", finding.longest ? Json(*finding.longest) : Json()}});
  }
  return {{"label", run.label},
          {"collector", summary.collector},
          {"timed", run.timed},
          {"begin", run.begin},
          {"end", run.end},
          {"goal", summary.statistics.goal_ms},
          {"heapLimit", summary.statistics.heap_limit},
          {"pauseCount", run.pauses.size()},
          {"figures", figures},
          {"findings", findings},
          {"notes", summary.notes},
          {"percentiles", Percentiles(summary.statistics)},
          {"pauses", Pauses(summary)},
          {"stops", Stops(run)},
          {"cycles", Spans(run, run.cycles)},
          {"phases", Spans(run, run.concurrent_phases)},
          {"stalls", Spans(run, run.stalls)},
          {"heap", Heap(run)}};
}

}  // namespace

std::string Page(const std::deque<Summary>& summaries, const std::vector<std::string>& notes) {
  Json data = {{"notes", notes}};
  for (const Summary& summary : summaries) data["runs"].push_back(RunOf(summary));
  const std::string title = "GC report: " + summaries.front().run.label;
  const std::string script = std::string(embedded::kReportCharts).append(embedded::kReportScript);
  return html::Page({title, embedded::kReportBody, embedded::kReportStyle, script}, data);
}

}  // namespace tenure::report
