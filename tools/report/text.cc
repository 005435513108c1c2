#include "tools/report/text.h"

#include <algorithm>

#include "tools/report/explanation.h"
#include "tools/report/units.h"

namespace tenure::report {
namespace {

using Row = std::vector<std::string>;

constexpr size_t kRunsAbreast = 4;

// The first column is set to the left, and the rest to the right.
std::string Table(const std::vector<Row>& rows, const std::string& indent) {
  std::vector<int> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max<int>(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    absl::StrAppendFormat(&text, "%s%-*s", indent, widths[0], row[0]);
    for (size_t i = 1; i < row.size(); ++i)
      absl::StrAppendFormat(&text, "   %*s", widths[i], row[i]);
    text += '\n';
  }
  return text;
}

std::string Figures(const std::deque<Summary>& summaries, size_t first) {
  std::vector<Row> rows = {{"Log"}, {"Collector"}};
  for (const Figure& figure : summaries[first].figures) rows.push_back({figure.name});
  for (size_t i = first; i < std::min(first + kRunsAbreast, summaries.size()); ++i) {
    auto row = rows.begin();
    row++->push_back(summaries[i].run.label);
    row++->push_back(summaries[i].collector);
    for (const Figure& figure : summaries[i].figures) row++->push_back(figure.value);
  }
  return Table(rows, "");
}

std::string Percentiles(const Statistics& statistics) {
  std::vector<Row> rows = {{"Pauses, ms", "count", "total", "p50", "p90", "p99", "max"}};
  const auto add = [&](std::string_view name, const Distribution& pauses) {
    if (pauses.count == 0) return;
    Row& row = rows.emplace_back(Row{std::string(name), std::to_string(pauses.count)});
    for (const double ms : {pauses.total, pauses.p50, pauses.p90, pauses.p99, pauses.max}) {
      row.push_back(absl::StrFormat("%.3f", ms));
    }
  };
  for (size_t i = 0; i < kKinds.size(); ++i) add(kKinds[i].name, statistics.by_kind[i]);
  add("All", statistics.all);
  return Table(rows, "  ");
}

std::string Longest(const Run& run, const Statistics& statistics) {
  const Pause& pause = run.pauses[statistics.longest];
  std::string text =
      absl::StrFormat("  Longest: GC(%d) %s", pause.id, std::string(pause.kind().name));
  if (pause.cause != 0) text += " (" + run.names[pause.cause] + ")";
  if (run.timed) absl::StrAppendFormat(&text, " at %.3f s", std::max(pause.start, 0.0));
  text += ", " + Millis(pause.ms) + "\n";
  for (const std::string& sentence : Explain(run, statistics, statistics.longest)) {
    text += "    " + sentence + "\n";
  }
  return text;
}

std::string Section(const Summary& summary) {
  std::string text = summary.run.label + "\n";
  if (!summary.run.pauses.empty()) {
    text += Percentiles(summary.statistics) + "\n" + Longest(summary.run, summary.statistics);
  }
  for (const Finding& finding : summary.findings) {
    absl::StrAppendFormat(&text, "  %s\n    %s\n    %s\n", finding.what, finding.diagnosis.cause,
                          finding.diagnosis.remedy);
  }
  for (const std::string& note : summary.notes) text += "  " + note + "\n";
  return text;
}

}  // namespace

std::string Text(const std::deque<Summary>& summaries, const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += note + "\n";
  const auto paragraph = [&](const std::string& lines) {
    text += (text.empty() ? "" : "\n") + lines;
  };
  for (size_t i = 0; i < summaries.size(); i += kRunsAbreast) paragraph(Figures(summaries, i));
  for (const Summary& summary : summaries) paragraph(Section(summary));
  return text;
}

}  // namespace tenure::report
