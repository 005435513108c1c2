#include "props/generate/configuration.h"

#include <algorithm>

namespace tenure::props {
namespace {

void ChooseSizes(Choices& c, Options& o) {
  o.region_bytes = c.Among({4, 4, 4, 4, 4, 8, 8, 32}) * kKB;
  uint64_t regions = c.Among({16, 16, 19, 24, 32, 32, 64, 70});
  // Work that is done in chunks takes several for such a region.
  if (c.OneIn(64)) {
    o.region_bytes = 128 * kKB;
    regions = std::min<uint64_t>(regions, 19);
  }
  o.max_heap_bytes = regions * o.region_bytes;
  o.initial_heap_bytes = o.min_heap_bytes = o.max_heap_bytes;
  if (c.OneIn(4)) {
    o.initial_heap_bytes = c.Between(2, regions) * o.region_bytes;
    o.min_heap_bytes = std::min(o.initial_heap_bytes, c.Between(1, 8) * o.region_bytes);
    if (c.OneIn(2)) o.min_heap_free_percent = o.max_heap_free_percent = c.Among({0, 10, 50});
    if (c.OneIn(6)) o.commit_failure_from = c.Between(4, 24);
  }
  o.external_step_bytes = c.Among({kKB, kMB});
  o.pre_touch = c.OneIn(64);
  o.use_tlab = !c.OneIn(8);
  if (c.OneIn(2)) o.tlab_bytes = c.Among({64, 256, 520, 2048});
  if (c.OneIn(4)) o.tlab_refill_waste_fraction = c.Among({1, 4, 1000});
}

void ChoosePolicy(Choices& c, Options& o) {
  o.max_tenuring_threshold = c.Among({0, 0, 1, 1, 2, 3, 15});
  if (c.OneIn(4)) o.max_pause_ms = 1;
  if (c.OneIn(16)) o.pause_interval_ms = 2 * o.max_pause_ms;
  if (c.OneIn(3)) o.max_young_percent = c.Among({10, 25, 100});
  if (c.OneIn(4)) o.min_young_percent = c.Below(o.max_young_percent + 1);
  if (c.OneIn(4)) o.survivor_ratio = c.Among({1, 2, 100});
  if (c.OneIn(4)) o.target_survivor_percent = c.Among({0, 100});
  if (c.OneIn(2)) {
    o.adaptive_ihop = false;
    o.initiating_occupancy_percent = c.Among({100, 0, 10, 30});
  }
  if (c.OneIn(4)) o.reserve_percent = c.Among({0, 50});
  if (!c.OneIn(4)) {
    o.heap_waste_percent = 0;
    o.mixed_live_threshold_percent = c.Among({100, 100, 85, 50});
  }
  if (c.OneIn(2)) o.fragmentation_percent = 0;
  if (c.OneIn(2)) o.mixed_count_target = c.Between(1, 3);
}

void ChooseTables(Choices& c, Options& o) {
  o.satb_buffer_entries = c.Among({2, 2, 3, 16});
  o.mark_stack_entries = c.Among({2, 2, 8, 1024});
  o.scan_chunk_slots = c.Among({512, 1, 7, 64});
  o.remset_array_cards = c.Among({2, 2, 3, 16});
  o.remset_max_bitmaps = c.Among({1, 1, 2, 1024});
  o.remset_buffer_cards = c.Among({2, 2, 5, 32});
  o.concurrent_refinement = !c.OneIn(6);
  if (c.OneIn(3)) o.refinement_pause_percent = 0;
}

void ChooseThreads(Choices& c, Options& o) {
  o.parallel_threads = c.Between(1, 4);
  o.concurrent_threads = c.Between(1, 2);
  o.dynamic_threads = c.OneIn(4);
  o.background_threads = c.OneIn(2);
  // The background threads start first, and there is no heap without them.
  if (c.OneIn(16)) o.thread_failure_from = (o.background_threads ? 2 : 0) + c.Between(1, 3);
}

}  // namespace

Configuration ChooseConfiguration(Choices& choices, Threading threading) {
  Configuration chosen = {{.parallel_threads = 1,
                           .concurrent_threads = 1,
                           .background_threads = false,
                           .fake_clock = true}};
  ChooseSizes(choices, chosen.options);
  ChoosePolicy(choices, chosen.options);
  ChooseTables(choices, chosen.options);
  if (choices.OneIn(12)) chosen.options.copy_failure_every = choices.Magnitude(50);
  if (choices.OneIn(32)) {
    chosen.options.logs = {{choices.Among<LogLevel>({LogLevel::kPauses, LogLevel::kDetails}),
                            /*phases=*/choices.OneIn(2), "/dev/null"}};
  }
  chosen.options.stress = threading == Threading::kStepped && choices.OneIn(100);
  if (threading != Threading::kStepped) {
    ChooseThreads(choices, chosen.options);
    chosen.free_schedule = threading == Threading::kFree;
  }
  if (threading == Threading::kScheduled) {
    chosen.schedule_seed = choices.Between(1, 1 << 24);
    chosen.schedule_style = ChooseScheduleStyle(choices);
  }
  return chosen;
}

ScheduleStyle ChooseScheduleStyle(Choices& choices) {
  using enum Buffering;
  return {.strategy = choices.OneIn(3) ? Strategy::kRandom : Strategy::kPriorities,
          .longest_turn = choices.Among({256, 32, 32, 256, 4096}),
          .buffering = choices.Among<Buffering>({kNone, kNone, kTotalOrder, kPartialOrder}),
          .longest_delay = choices.Among({256, 4096})};
}

Options ChooseVastHeap(Choices& choices, Options options) {
  options.region_bytes = choices.Among({4, 32}) * kMB;
  options.max_heap_bytes = 4 * kGB + choices.Between(2, 8) * options.region_bytes;
  options.initial_heap_bytes = options.min_heap_bytes = options.max_heap_bytes;
  options.pre_touch = options.huge_pages = options.stress = false;
  // What is not copied becomes old where it lies.
  if (choices.OneIn(2)) options.copy_failure_every = choices.Magnitude(4);
  return options;
}

}  // namespace tenure::props
