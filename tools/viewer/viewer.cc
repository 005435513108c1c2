#include "tools/viewer/viewer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "props/check/isolation.h"
#include "tools/html/page.h"
#include "tools/viewer/body.h"
#include "tools/viewer/graph_script.h"
#include "tools/viewer/script.h"
#include "tools/viewer/style.h"

namespace tenure::viewer {
namespace {

using nlohmann::json;
using props::Frame;

constexpr uint64_t kMostFrames = 1000;
constexpr size_t kMostRegions = 256;
// A region's cards are drawn as at most this many cells.
constexpr uint64_t kMostCells = 64;

json EdgesToJson(const std::vector<Frame::Edge>& edges) {
  json all = json::array();
  for (const Frame::Edge& edge : edges) all.push_back({edge.target, edge.label, edge.weak});
  return all;
}

json RegionToJson(const Picture::Region& region, uint64_t region_bytes) {
  const uint64_t cards_in_cell = std::max<uint64_t>(1, region_bytes / kCardBytes / kMostCells);
  std::set<uint64_t> cells;
  for (const uint64_t card : region.dirty_cards) cells.insert(card / cards_in_cell);
  return {{"index", region.index},
          {"type", region.type},
          {"used", region.used},
          {"snapshot", region.in_snapshot},
          {"remembered", region.has_remembered_set},
          {"cards", region.dirty_cards.size()},
          {"cells", cells}};
}

json ToJson(const Frame& frame) {
  static constexpr std::array kKinds = {"", "soft", "weak", "phantom", "ephemeron"};
  static constexpr std::array kMarks = {"", "white", "grey", "black", "new"};
  const Picture& heap = frame.heap;
  json objects = json::array();
  for (const Frame::Object& object : frame.objects) {
    objects.push_back({{"number", object.number},
                       {"line", object.line},
                       {"kind", kKinds.at(static_cast<size_t>(object.kind))},
                       {"edges", EdgesToJson(object.edges)},
                       {"offset", object.offset ? json(*object.offset) : json()},
                       {"size", object.size},
                       {"mark", kMarks.at(static_cast<size_t>(object.mark))}});
  }
  json regions = json::array();
  for (const Picture::Region& region :
       std::span(heap.regions).first(std::min(heap.regions.size(), kMostRegions))) {
    regions.push_back(RegionToJson(region, heap.region_bytes));
  }
  return {{"line", frame.line},
          {"pause", frame.pause},
          {"roots", EdgesToJson(frame.roots)},
          {"objects", objects},
          {"leftOut", frame.objects_left_out},
          {"lost", frame.lost},
          {"marking", heap.marking},
          {"regions", regions},
          {"regionsInUse", heap.regions.size()},
          {"regionBytes", heap.region_bytes},
          {"regionCount", heap.region_count},
          {"cells", std::min(heap.region_bytes / kCardBytes, kMostCells)}};
}

// Each frame is written as it is made, so that a crash leaves those before it.
props::Verdict Film(const Run& run, const std::string& reel) {
  props::Child child([&](props::Board& board, props::RunConfig config) {
    std::ofstream out(reel);
    config.verify = run.verify;
    config.frames_from = run.operations - std::min(run.operations, kMostFrames);
    config.on_frame = [&](const Frame& frame) {
      out << ToJson(frame).dump(-1, ' ', false, json::error_handler_t::replace) << '\n'
          << std::flush;
    };
    return RunScenario(run.scenario, run.target, std::move(config), board.tally);
  });
  return child.Await();
}

json LinesAround(const props::Scenario& scenario, const std::deque<json>& frames, uint32_t failed) {
  constexpr uint32_t kMargin = 3;
  std::set<uint32_t> shown = {failed};
  for (const json& frame : frames) shown.insert(frame["line"].get<uint32_t>());
  json lines = json::array();
  int depth = 0;
  for (const props::Op& op : scenario.ops) {
    if (op.kind == props::OpKind::kEnd) --depth;
    const auto next = shown.lower_bound(op.line - std::min(op.line, kMargin));
    if (scenario.ops.size() <= kMostFrames || (next != shown.end() && *next <= op.line + kMargin)) {
      lines.push_back({op.line, std::min(depth, 8), Print(scenario, op)});
    }
    if (OpensBlock(op.kind)) ++depth;
  }
  return lines;
}

}  // namespace

Result<std::string> Page(const Run& run) {
  if (RunsFreely(run.scenario, run.target)) {
    return Error{
        "--html cannot follow threads that the system schedules: use the checked build, without "
        "`schedule free`"};
  }
  const int memory = memfd_create("frames", 0);
  if (memory < 0)
    return Error{absl::StrCat("--html: no memory for the frames: ", std::strerror(errno))};
  const absl::Cleanup closer = [memory] { close(memory); };
  const std::string reel = absl::StrCat("/proc/self/fd/", memory);
  const props::Verdict verdict = Film(run, reel);

  std::deque<json> frames;
  bool cut = run.operations > kMostFrames;
  std::ifstream in(reel);
  for (std::string line; std::getline(in, line) && !in.eof();) {
    frames.push_back(json::parse(line));
    if (frames.size() <= 2 * kMostFrames) continue;
    frames.pop_front();
    cut = true;
  }
  json data = {{"file", run.file},
               {"target", run.target.Name()},
               {"cut", cut},
               {"frames", frames},
               {"lines", LinesAround(run.scenario, frames, verdict.line)},
               {"failure", nullptr}};
  if (verdict.outcome == props::Outcome::kViolated) {
    data["failure"] = {{"property", NameOf(verdict.property)},
                       {"line", verdict.line},
                       {"message", verdict.message}};
  }
  const std::string script = std::string(embedded::kViewerGraph).append(embedded::kViewerScript);
  return html::Page({run.file, embedded::kViewerBody, embedded::kViewerStyle, script}, data);
}

}  // namespace tenure::viewer
