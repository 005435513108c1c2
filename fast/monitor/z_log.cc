// As ZGC's log was while it had one generation.

#include "tenure/fast/monitor/unified_log.h"

namespace tenure::fast::logging {
namespace {

class ZLog final : public UnifiedLog {
 public:
  using UnifiedLog::UnifiedLog;

 private:
  void Describe(const PauseRecord& pause) override {
    if (pause.summary.kind == PauseKind::kFull) return Conclude(BeginPlainPause(pause), pause);
    const Notification& summary = pause.summary;
    At(summary.id, summary.start + summary.duration);
    if (summary.kind == PauseKind::kMarkStart) {
      cycle_title_ = "Garbage Collection (" + TitleOf(summary.cause, "Allocation Rate") + ")";
      used_before_cycle_ = summary.before.used();
      Line(kStart, "%s", cycle_title_);
    }
    TimedLine(kPhase, "Pause " + std::string(NameOf(summary.kind)), summary.duration);
  }

  void Describe(const ConcurrentRecord& record) override {
    At(record.id, record.time);
    if (record.edge == ConcurrentRecord::Edge::kBegin) return;
    if (record.phase != ConcurrentPhase::kCycle) {
      return TimedLine(kPhase, TitleOf(record.phase), record.duration);
    }
    if (record.edge == ConcurrentRecord::Edge::kAbort) return Line(kGc, "%s Aborted", cycle_title_);
    const auto share = [&](uint64_t bytes) {
      return absl::StrFormat("%s(%d%%)", Size(bytes), 100 * bytes / options_.max_heap_bytes);
    };
    Line(kGc, "%s %s->%s", cycle_title_, share(used_before_cycle_), share(record.used_bytes));
  }

  std::string cycle_title_;
  uint64_t used_before_cycle_ = 0;
};

}  // namespace

std::unique_ptr<UnifiedLog> NewZLog(const Options& options, std::vector<Output> outputs) {
  return std::make_unique<ZLog>(options, std::move(outputs));
}

}  // namespace tenure::fast::logging
