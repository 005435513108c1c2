#include "tenure/fast/monitor/unified_log.h"

namespace tenure::fast::logging {
namespace {

class ParallelLog final : public UnifiedLog {
 public:
  ParallelLog(const Options& options, std::vector<Output> outputs, bool serial)
      : UnifiedLog(options, std::move(outputs)), serial_(serial) {}

 private:
  void Describe(const PauseRecord& pause) override {
    const std::string title = BeginPlainPause(pause);
    DescribeGenerations(pause);
    Conclude(title, pause);
  }
  void Describe(const ConcurrentRecord& /*record*/) override {}

  // The generations have no bounds of their own, so young's capacity is the size planned for it.
  void DescribeGenerations(const PauseRecord& pause) {
    const Notification& summary = pause.summary;
    const auto change = [&](std::initializer_list<Pool> pools, uint64_t regions_before,
                            uint64_t regions_after) {
      const auto state = [&](const Usage& usage, uint64_t regions) {
        uint64_t used = 0;
        for (const Pool pool : pools) used += usage.pools[pool];
        return absl::StrFormat("%dK(%dK)", used / kKB, regions * options_.region_bytes / kKB);
      };
      return state(summary.before, regions_before) + "->" + state(summary.after, regions_after);
    };
    const RegionCounts& before = pause.regions_before;
    const uint64_t young_before = before.eden + before.survivor;
    const uint64_t young_after = pause.eden_target_regions + pause.regions_after.survivor;
    const auto rest = [&](const Usage& usage, uint64_t young) {
      return std::max(usage.committed / options_.region_bytes, young) - young;
    };
    Line(kHeap, "%s: %s Eden: %s From: %s", serial_ ? "DefNew" : "PSYoungGen",
         change({Pool::kEden, Pool::kSurvivor}, young_before, young_after),
         change({Pool::kEden}, before.eden, pause.eden_target_regions),
         change({Pool::kSurvivor}, before.survivor, pause.regions_after.survivor));
    Line(
        kHeap, "%s: %s", serial_ ? "Tenured" : "ParOldGen",
        change({Pool::kOld}, rest(summary.before, young_before), rest(summary.after, young_after)));
  }

  const bool serial_;
};

}  // namespace

std::unique_ptr<UnifiedLog> NewParallelLog(const Options& options, std::vector<Output> outputs,
                                           bool serial) {
  return std::make_unique<ParallelLog>(options, std::move(outputs), serial);
}

}  // namespace tenure::fast::logging
