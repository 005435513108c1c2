// A pause is told by up to four sorts of line, all with its GC(n), in this order:
//
//   Pause Young (Normal) (G1 Evacuation Pause)                       gc* only
//   its workers, phases and spaces                                   gc* only
//   Pause Young (Normal) (G1 Evacuation Pause) 17M->7M(56M) 2.120ms
//   User=0.01s Sys=0.00s Real=0.00s                                  gc* only
//
// Only the third makes a pause, so one that is cut off is not counted. Lines are known by their
// words, since a log need not have tags.

#include "tools/report/reader.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "tools/report/lines.h"
#include "tools/report/syntax.h"

namespace tenure::report {
namespace {

constexpr size_t kNone = std::string_view::npos;

// HotSpot describes the heap as it exits, which shows how long the run was.
constexpr std::string_view kAtExit = "Heap";

// Bounds on what a damaged log can make the reader hold.
constexpr size_t kMostNames = 4096;
constexpr size_t kLongestName = 120;
constexpr size_t kMostParts = 64;
constexpr size_t kMostOpenCycles = 8;

// Safe to print on a terminal.
std::string Printable(std::string_view text) {
  std::string printable(text.substr(0, kLongestName));
  std::ranges::replace_if(printable, [](char c) { return c < ' ' || c > '~'; }, '?');
  return printable;
}

std::optional<Collector> CollectorAnnouncedBy(std::string_view message) {
  if (message == "Using G1") return Collector::kG1;
  if (message == "Using Parallel") return Collector::kParallel;
  if (message == "Using Serial") return Collector::kSerial;
  if (message == "Using The Z Garbage Collector") return Collector::kZ;
  if (message == "Using Shenandoah") return Collector::kShenandoah;
  return std::nullopt;
}

bool IsZCycle(std::string_view text) {
  return text.starts_with("Garbage Collection (") || text.starts_with("Minor Collection (") ||
         text.starts_with("Major Collection (");
}

// Removes "Pause KIND" from the start.
std::optional<uint8_t> TakeKind(std::string_view& title) {
  std::string_view rest = title;
  if (!TakePrefix(rest, "Pause ")) return std::nullopt;
  for (size_t i = kKinds.size(); i-- > 0;) {
    if (!TakePrefix(rest, kKinds[i].logged)) continue;
    TakePrefix(rest, " (Normal)");
    title = rest;
    return i;
  }
  return std::nullopt;
}

// "Eden regions: 14->0(19)" or "ParOldGen: 1156K(38400K)->5325K(38400K)".
std::optional<Space> ParseSpace(std::string_view text) {
  struct Label {
    std::string_view logged;
    std::string_view name;
  };
  static constexpr auto kLabels = std::to_array<Label>({{"Eden regions: ", "Eden"},
                                                        {"Survivor regions: ", "Survivor"},
                                                        {"Old regions: ", "Old"},
                                                        {"Humongous regions: ", "Humongous"},
                                                        {"PSYoungGen: ", "Young"},
                                                        {"DefNew: ", "Young"},
                                                        {"ParOldGen: ", "Old"},
                                                        {"Tenured: ", "Old"}});
  for (const Label& label : kLabels) {
    if (!TakePrefix(text, label.logged)) continue;
    const size_t arrow = text.find("->");
    if (arrow == kNone) break;
    const bool in_regions = label.logged.ends_with("regions: ");
    const auto parse = in_regions ? LeadingNumber : LeadingMegabytes;
    const std::optional<double> before = parse(text);
    const std::optional<double> after = parse(text.substr(arrow + 2));
    if (!before || !after) break;
    return Space{label.name, in_regions, static_cast<float>(*before), static_cast<float>(*after)};
  }
  return std::nullopt;
}

// The last size in a row of ZGC's tables, such as "Reclaimed:  -  0M (0%)  2M (5%)".
void AddLastColumn(std::string_view row, std::optional<double>& total) {
  if (!row.ends_with("%)")) return;
  row = row.substr(0, row.rfind(" ("));
  total = total.value_or(0) + LeadingMegabytes(row.substr(row.rfind(' ') + 1)).value_or(0);
}

class RunReader {
 public:
  void Read(const Line& line) {
    if (line.id) {
      Advance(line);
      ReadCollection(line);
    } else if (ReadSetting(line.message) || !line.tags.empty() || line.message == kAtExit ||
               line.message.starts_with("Allocation Stall (")) {
      Advance(line);
      ReadStall(line.message);
    }
  }

  // Whether the line cannot be of this run.
  bool EndsBefore(const Line& line) const {
    if (!line.id) {
      if (CollectorAnnouncedBy(line.message)) return run_.has_opening || !run_.empty();
      return !run_.empty() &&
             (line.tags == "gc,init" || line.message == "Initializing The Z Garbage Collector");
    }
    // The opening may be lost. Young and full pauses are numbered in order, but may nest.
    if (line.message.starts_with("Pause Young") || line.message.starts_with("Pause Full")) {
      if (uint64_t{*line.id} + 1 < last_numbered_) return true;
    }
    if (!line.time || !(line.message.starts_with("Pause ") || IsZCycle(line.message))) return false;
    // Threads write their lines a little out of order.
    return run_.timed && line.time->seconds - origin_ < latest_start_ - 1;
  }

  Run Finish() && { return std::move(run_); }

 private:
  // What has been said of a pause that has not ended yet.
  struct Pending {
    Pause pause;
    Details details;
  };

  struct OpenCycle {
    double start = 0;
    Name cause = 0;
  };

  void Advance(const Line& line) {
    if (!line.time) return;
    if (!run_.timed) {
      run_.timed = true;
      origin_ = line.time->since_start ? 0 : line.time->seconds;
      run_.begin = line.time->seconds - origin_;
    }
    now_ = line.time->seconds - origin_;
    run_.end = std::max(run_.end, now_);
  }

  // Of something that ends now.
  Span Lasting(double ms, Name name) {
    if (!run_.timed) return {now_, now_, name};
    const double start = now_ - ms / 1000;
    run_.begin = std::min(run_.begin, start);
    return {start, now_, name};
  }

  void Tick() {
    if (!run_.timed) run_.end = ++now_;
  }

  Name Intern(std::string_view text) {
    if (const auto known = names_.find(text); known != names_.end()) return known->second;
    if (text.empty() || run_.names.size() == kMostNames) return 0;
    run_.names.push_back(Printable(text));
    return names_[std::string(text)] = run_.names.size() - 1;
  }

  void Suspect(Collector collector) {
    if (run_.collector == Collector::kUnknown) run_.collector = collector;
  }

  bool ReadSetting(std::string_view text) {
    if (const std::optional<Collector> collector = CollectorAnnouncedBy(text)) {
      run_.collector = *collector;
      run_.has_opening = true;
      run_.hotspot |= collector == Collector::kShenandoah;
    } else if (TakePrefix(text, "Version: ") &&
               (text.ends_with("release)") || text.ends_with("debug)"))) {
      run_.hotspot = true;
      run_.jdk = Printable(text.substr(0, text.find_first_of("-+ ")));
    } else if (TakePrefix(text, "Heap Max Capacity: ") || TakePrefix(text, "Max Capacity: ")) {
      run_.max_heap = LeadingMegabytes(text);
    } else if (TakePrefix(text, "Heap Region Size: ")) {
      run_.region = LeadingMegabytes(text);
    } else if (TakePrefix(text, "Pause Goal: ")) {
      if (const std::optional<double> ms = TakeMillis(text); ms > 0) run_.goal_ms = ms;
    } else {
      return false;
    }
    return true;
  }

  void ReadStall(std::string_view text) {
    if (!text.starts_with("Allocation Stall (")) return;
    if (const std::optional<double> ms = TakeMillis(text)) {
      run_.stalls.push_back(Lasting(*ms, 0));
    }
  }

  void ReadCollection(const Line& line) {
    std::string_view text = line.message;
    const bool of_generation =
        TakePrefix(text, "y: ") || TakePrefix(text, "Y: ") || TakePrefix(text, "O: ");
    if (const std::optional<uint8_t> kind = TakeKind(text)) {
      ReadPause(*line.id, *kind, text);
    } else if (text.starts_with("Concurrent ")) {
      if (!line.debug) ReadConcurrent(text);
    } else if (IsZCycle(text)) {
      ReadZCycle(*line.id, text);
    } else if (of_generation) {
      text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
      if (text.starts_with("Reclaimed: ")) AddLastColumn(text, run_.reclaimed);
      if (text.starts_with("Promoted: ")) AddLastColumn(text, run_.promoted);
    } else if (TakePrefix(text, "User=")) {
      ReadCpu(*line.id, text);
    } else {
      ReadDetail(line);
    }
  }

  Pending& PendingOf(uint32_t id) {
    if (pending_.pause.id != id) pending_ = {.pause = {.id = id}};
    return pending_;
  }

  void ReadDetail(const Line& line) {
    std::string_view text = line.message;
    if (text == "To-space exhausted" || text == "Promotion failed") {
      PendingOf(*line.id).pause.out_of_space = true;
    } else if (text == "Pinned regions kept in place") {
      PendingOf(*line.id).pause.pinned = true;
    } else if (TakePrefix(text, "Using ") && !text.ends_with("marking")) {
      PendingOf(*line.id).details.workers = std::min(LeadingNumber(text).value_or(0), 1e6);
    } else if (const std::optional<Space> space = ParseSpace(text)) {
      if (text.starts_with("PSYoungGen")) Suspect(Collector::kParallel);
      if (text.starts_with("DefNew")) Suspect(Collector::kSerial);
      std::vector<Space>& spaces = PendingOf(*line.id).details.spaces;
      if (spaces.size() < kMostParts) spaces.push_back(*space);
    } else if (text.starts_with("Metaspace: ")) {
      run_.hotspot = true;
    } else if (line.tags.empty() || line.tags == "gc,phases") {
      ReadPhase(line);
    }
  }

  void ReadPhase(const Line& line) {
    std::string_view text = line.message;
    const std::optional<double> ms = TakeMillis(text);
    const size_t indent = text.find_first_not_of(' ');
    if (!ms || indent > 4) return;
    if (text.ends_with(':')) text.remove_suffix(1);
    std::vector<Phase>& phases = PendingOf(*line.id).details.phases;
    const bool nested = indent > 2 || line.debug;
    // Parts must not crowd out the phases that follow them.
    if (phases.size() >= (nested ? kMostParts / 2 : kMostParts)) return;
    phases.push_back({Intern(text.substr(indent)), static_cast<float>(*ms), nested});
  }

  void ReadCpu(uint32_t id, std::string_view text) {
    const size_t system = text.find(" Sys=");
    if (run_.pauses.empty() || run_.pauses.back().id != id || text.find(" Real=") == kNone ||
        system == kNone) {
      return;
    }
    run_.pauses.back().cpu = {
        static_cast<float>(LeadingNumber(text).value_or(0)),
        static_cast<float>(LeadingNumber(text.substr(system + 5)).value_or(0))};
  }

  // `text` is what follows the kind.
  void ReadPause(uint32_t id, uint8_t kind, std::string_view text) {
    const std::optional<double> ms = TakeMillis(text);
    if (!ms) {
      run_.unfinished = id;
      return;
    }
    Pending ended = std::exchange(PendingOf(id), {});
    Pause& pause = ended.pause;
    pause.kind_index = kind;
    pause.ms = *ms;
    pause.heap = TakeHeapChange(text);
    ReadCause(text, pause);
    if (!text.empty()) return;

    Tick();
    pause.start = Lasting(*ms, 0).start;
    if (run_.timed && !run_.pauses.empty()) {
      // Timestamps are coarser than durations, and pauses do not overlap.
      pause.start = std::max(pause.start, std::min(run_.pauses.back().end(), now_));
    }
    if (pause.heap) Sample(pause.start, now_, *pause.heap);
    TrackCycle(pause);
    ReadSpaces(ended.details.spaces, pause);
    KeepIfAmongLongest(*ms, std::move(ended.details));
    run_.pauses.push_back(pause);
    latest_start_ = pause.start;
    run_.unfinished.reset();
  }

  void ReadCause(std::string_view& text, Pause& pause) {
    while (const std::optional<std::string_view> group = TakeGroup(text)) {
      if (group->starts_with("Evacuation Failure")) {
        pause.pinned |= group->ends_with("Pinned");
        pause.out_of_space |= *group != "Evacuation Failure: Pinned";
        run_.hotspot = true;
      } else if (pause.kind().family != Family::kCycle) {
        pause.cause = Intern(*group);
        if (group->starts_with("G1 ")) Suspect(Collector::kG1);
      }
    }
    const auto cycle = open_cycles_.find(pause.id);
    if (pause.cause == 0 && cycle != open_cycles_.end()) pause.cause = cycle->second.cause;
  }

  void TrackCycle(Pause& pause) {
    const Kind& kind = pause.kind();
    pause.during_marking = marking_;
    if (kind.name == "Concurrent Start") marking_ = true;
    if (kind.name == "Cleanup" || kind.family == Family::kFull) marking_ = false;
    if (kind.family != Family::kCycle) last_numbered_ = pause.id;
  }

  void ReadSpaces(const std::vector<Space>& spaces, Pause& pause) {
    float used = 0;
    for (const Space& space : spaces) used += space.before;
    for (const Space& space : spaces) {
      if (space.name == "Humongous") pause.much_humongous = space.before > used / 4;
      // A mixed pause frees old regions too, which hides what it promotes.
      if (space.name != "Old" || pause.kind().family != Family::kYoung) continue;
      if (const std::optional<double> unit = space.in_regions ? run_.region : 1) {
        run_.promoted =
            run_.promoted.value_or(0) + std::max(space.after - space.before, 0.F) * *unit;
      }
    }
  }

  void KeepIfAmongLongest(double ms, Details details) {
    if (longest_.size() == kDetailedPauses) {
      if (ms <= longest_.top().first) return;
      run_.details.erase(longest_.top().second);
      longest_.pop();
    }
    if (std::ranges::all_of(details.phases, &Phase::nested)) {
      for (Phase& phase : details.phases) phase.nested = false;
    }
    longest_.emplace(ms, run_.pauses.size());
    run_.details[run_.pauses.size()] = std::move(details);
  }

  void ReadConcurrent(std::string_view text) {
    if (text.starts_with("Concurrent Undo Cycle")) marking_ = false;
    const std::optional<double> ms = TakeMillis(text);
    // These two are parts of Concurrent Mark.
    if (!ms || text == "Concurrent Mark From Roots" || text == "Concurrent Preclean") return;
    const std::optional<HeapChange> heap = TakeHeapChange(text);
    const Span span = Lasting(*ms, Intern(text));
    (text.ends_with(" Cycle") ? run_.cycles : run_.concurrent_phases).push_back(span);
    if (heap) Sample(span.start, span.end, *heap);
  }

  void ReadZCycle(uint32_t id, std::string_view text) {
    Suspect(Collector::kZ);
    run_.hotspot |= !text.starts_with("Garbage");
    const std::optional<double> ms = TakeMillis(text);
    const std::optional<HeapChange> heap = TakeHeapChange(text);
    if (!heap) {
      if (open_cycles_.size() == kMostOpenCycles) open_cycles_.erase(open_cycles_.begin());
      text.remove_prefix(std::min(text.size(), text.find(" (")));
      open_cycles_[id] = {now_, Intern(TakeGroup(text).value_or(""))};
      return;
    }
    Tick();
    Span cycle = Lasting(ms.value_or(0), Intern(text));
    if (const auto open = open_cycles_.extract(id)) cycle.start = open.mapped().start;
    run_.cycles.push_back(cycle);
    latest_start_ = cycle.start;
    Sample(cycle.start, cycle.end, *heap);
  }

  // ZGC's cycles overlap, so a sample may belong a little before the last.
  void Sample(double start, double end, const HeapChange& heap) {
    for (const HeapSample& sample : {HeapSample{start, heap.before, heap.committed},
                                     HeapSample{end, heap.after, heap.committed}}) {
      auto place = run_.heap.end();
      while (place != run_.heap.begin() && (place - 1)->time > sample.time) --place;
      run_.heap.insert(place, sample);
    }
  }

  using Ranked = std::pair<double, size_t>;

  Run run_;
  double origin_ = 0;
  double now_ = 0;
  double latest_start_ = 0;  // Of the last pause or Z cycle.
  Pending pending_;
  bool marking_ = false;
  uint32_t last_numbered_ = 0;
  std::map<uint32_t, OpenCycle> open_cycles_;
  std::map<std::string, Name, std::less<>> names_;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> longest_;
};

}  // namespace

Result<std::vector<Run>> ReadLog(const std::string& path) {
  std::deque<Run> runs;  // A vector would copy them as it grew.
  RunReader reader;
  const auto finish = [&] {
    Run run = std::exchange(reader, {}).Finish();
    if (!run.empty()) runs.push_back(std::move(run));
  };
  const std::optional<Error> error = ForEachLine(path, [&](std::string_view text) {
    const Line line = ParseLine(text);
    if (reader.EndsBefore(line)) finish();
    reader.Read(line);
  });
  if (error) return *error;
  finish();
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].label = runs.size() == 1 ? path : path + " #" + std::to_string(i + 1);
  }
  return std::vector(std::make_move_iterator(runs.begin()), std::make_move_iterator(runs.end()));
}

}  // namespace tenure::report
