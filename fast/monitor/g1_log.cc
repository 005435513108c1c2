#include "tenure/fast/monitor/unified_log.h"

namespace tenure::fast::logging {
namespace {

class G1Log final : public UnifiedLog {
 public:
  using UnifiedLog::UnifiedLog;

 private:
  void Describe(const PauseRecord& pause) override {
    const Notification& summary = pause.summary;
    const CollectorKind collector = CollectorOf(summary.kind);
    std::string title = "Pause " + std::string(NameOf(summary.kind));
    if (collector != CollectorKind::kConcurrent) {
      title += " (" + std::string(NameOf(summary.cause)) + ")";
    }

    At(summary.id, summary.start);
    if (summary.kind == PauseKind::kRemark) EndMarkFromRoots();
    Line(kStart, "%s", title);
    if (collector == CollectorKind::kYoung) DescribeEvacuation(pause);
    if (collector == CollectorKind::kFull) DescribeCompaction(pause);
    At(summary.id, summary.start + summary.duration);
    if (collector == CollectorKind::kConcurrent) {
      for (const PhaseTime& phase : pause.phases) TimedLine(kSubphase, phase.name, phase.time);
    } else {
      DescribeRegions(pause);
    }
    Conclude(title, pause);
  }

  void DescribeEvacuation(const PauseRecord& pause) {
    Line(kTask, "Using %d workers of %d for evacuation", pause.workers, options_.parallel_threads);
    time_ += pause.summary.duration;
    // JDK 25 appends these to the pause's title, which makes GCViewer and GCToolKit lose the pause.
    if (pause.copy_failed) Line(kGc, "To-space exhausted");
    if (pause.kept_pinned) Line(kRegion, "Pinned regions kept in place");
    Duration other = pause.summary.duration;
    for (const PhaseTime& phase : pause.phases) {
      Line(phase.nested ? kSubphase : kPhase, "%s%s: %.2fms", phase.nested ? "    " : "  ",
           std::string(phase.name), Millis(phase.time));
      if (!phase.nested) other -= phase.time;
    }
    Line(kPhase, "  Other: %.2fms", Millis(std::max(other, Duration::zero())));
  }

  void DescribeCompaction(const PauseRecord& pause) {
    Line(kTask, "Using %d workers of %d for full compaction", pause.workers,
         options_.parallel_threads);
    DescribeFullPhases(pause);
  }

  void DescribeRegions(const PauseRecord& pause) {
    const RegionCounts& before = pause.regions_before;
    const RegionCounts& after = pause.regions_after;
    Line(kHeap, "Eden regions: %d->%d(%d)", before.eden, after.eden, pause.eden_target_regions);
    Line(kHeap, "Survivor regions: %d->%d(%d)", before.survivor, after.survivor,
         pause.survivor_limit_regions);
    Line(kHeap, "Old regions: %d->%d", before.old, after.old);
    Line(kHeap, "Humongous regions: %d->%d", before.humongous, after.humongous);
  }

  void Describe(const ConcurrentRecord& record) override {
    using Edge = ConcurrentRecord::Edge;
    const bool whole_cycle = record.phase == ConcurrentPhase::kCycle;
    const Topic& topic = whole_cycle ? kGc : kMarking;
    const char* name = TitleOf(record.phase);

    At(record.id, record.time);
    if (record.edge == Edge::kBegin) {
      Line(topic, "%s", name);
      if (record.phase == ConcurrentPhase::kMark) BeginMarkFromRoots();
      return;
    }
    EndMarkFromRoots();
    // Readers hold pauses back until the phase around them ends, so an aborted phase ends too.
    if (!whole_cycle) TimedLine(topic, name, record.duration);
    if (record.edge == Edge::kAbort && std::exchange(last_aborted_, record.id) != record.id) {
      Line(kMarking, "Concurrent Mark Abort");
    }
    if (whole_cycle) TimedLine(topic, name, record.duration);
  }

  // The part of marking that comes before Remark.
  void BeginMarkFromRoots() {
    marking_since_ = time_;
    Line(kMarking, "Concurrent Mark From Roots");
    Line(kTask, "Using %1$d workers of %1$d for marking", options_.concurrent_threads);
  }
  void EndMarkFromRoots() {
    if (!marking_since_) return;
    TimedLine(kMarking, "Concurrent Mark From Roots", time_ - *marking_since_);
    marking_since_.reset();
  }

  std::optional<Duration> marking_since_;
  std::optional<uint64_t> last_aborted_;
};

}  // namespace

std::unique_ptr<UnifiedLog> NewG1Log(const Options& options, std::vector<Output> outputs) {
  return std::make_unique<G1Log>(options, std::move(outputs));
}

}  // namespace tenure::fast::logging
