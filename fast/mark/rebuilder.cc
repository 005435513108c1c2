#include "tenure/fast/mark/rebuilder.h"

#include <algorithm>
#include <bit>

#include "tenure/fast/regions/walk.h"
#include "tenure/fast/remember/refiner.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// Small enough to stay in the cache between scrubbing and scanning, and to yield in time.
constexpr uint64_t kChunkBytes = 32 * kKB;
constexpr uint64_t kBytesPerUnit = 256;

// Walking would meet these misses one at a time. A byte of the bitmap stands for a cache line, and
// where there are no marks, the block offsets give a header for each card.
void PrefetchHeaders(const Space& space, const Region& region, Window window) {
  if (region.humongous_object != 0) return;
  static_assert(kLineBytes == 8 * kGranuleBytes);
  for (Offset card = window.begin; card < window.end; card += kCardBytes) {
    if (card >= region.top_at_mark_start) {
      space.objects().Prefetch(space.block_offsets().ObjectCovering(card));
      continue;
    }
    for (uint64_t bits = space.bitmap()[BitmapWordOf(card)].Load(kRelaxed); bits != 0;) {
      const uint64_t line = std::countr_zero(bits) / 8;
      space.objects().Prefetch(card + line * kLineBytes);
      bits &= ~(uint64_t{0xff} << (8 * line));
    }
  }
}

}  // namespace

void Rebuilder::StartRebuild(bool scan) {
  scan_ = scan;
  clearing_ = false;
  for (Region& region : space_.regions()) {
    if (!region.IsTenured()) continue;
    if (region.dead_bytes != 0) region.parsable_bottom.Store(region.top_at_mark_start, kRelaxed);
    region.top_at_rebuild = region.top;
    tasks_.push_back({&region, region.bottom, region.bottom});
  }
}

void Rebuilder::StartClearing() {
  clearing_ = true;
  for (Region& region : space_.regions()) {
    if (region.top_at_mark_start != region.bottom) tasks_.push_back({.region = &region});
  }
}

std::optional<Rebuilder::Task> Rebuilder::Take() {
  const Lock lock(mutex_);
  if (tasks_.empty()) return std::nullopt;
  const Task task = tasks_.back();
  tasks_.pop_back();
  return task;
}

bool Rebuilder::Run(Gang& gang, uint32_t workers, Budget& budget) {
  gang.Run(workers, [&](uint32_t worker) {
    while (!budget.Exhausted()) {
      std::optional<Task> task = Take();
      if (!task) return;
      if (clearing_) {
        ClearMarks(*task->region, budget);
      } else if (!Rebuild(worker, *task, budget)) {
        const Lock lock(mutex_);
        tasks_.push_back(*task);
      }
    }
  });
  return tasks_.empty();
}

// A pause may reclaim a humongous region between two calls. That resets `top_at_rebuild`, and so
// ends its task before anything that the region now holds is read.
bool Rebuilder::Rebuild(uint32_t worker, Task& task, Budget& budget) {
  Region& region = *task.region;
  const Offset unparsable_end = region.parsable_bottom.Load(kRelaxed);
  const Offset end = scan_ ? region.top_at_rebuild : unparsable_end;
  while (task.scanned < end) {
    if (budget.Exhausted()) return false;
    const uint64_t units = std::min(kChunkBytes / kBytesPerUnit, budget.left());
    const Window chunk = {task.scanned,
                          std::min(end, task.scanned + AlignUp(units * kBytesPerUnit, kCardBytes))};
    PrefetchHeaders(space_, region, chunk);
    task.scrubbed =
        Scrub(space_, task.scrubbed, chunk.end, unparsable_end, [](Offset, uint64_t) {});
    if (scan_) {
      const Objects objects = space_.objects();
      const uint64_t region_bytes = space_.region_bytes();
      objects.WithWord([&]<class Word>() {
        ForEachSlotIn<Word>(space_, region, chunk, [&](Offset slot) __attribute__((always_inline)) {
          // Acquire: pairs with barrier::Publish, so that a new humongous object's set is seen.
          const Offset target = objects.Target<Word>(slot, kAcquire);
          if (target == 0 || !InDifferentRegions(slot, target, region_bytes)) return;
          RememberIfTracked(worker, region, slot, space_.RegionOf(target));
        });
      });
    }
    task.scanned = chunk.end;
    Spend(chunk.end - chunk.begin, budget);
  }
  // Release: pairs with the acquire in ForEachObjectIn.
  region.parsable_bottom.Store(0, kRelease);
  return true;
}

void Rebuilder::ClearMarks(Region& region, Budget& budget) {
  const Offset end = AlignUp(region.top_at_mark_start, kCardBytes);
  space_.bitmap().Clear(region.bottom, end);
  region.top_at_mark_start = region.bottom;
  Spend((end - region.bottom) / 64, budget);
}

void Rebuilder::Spend(uint64_t bytes, Budget& budget) {
  budget.Spend(1 + bytes / kBytesPerUnit);
  space_.clock().Charge(bytes / 4);
}

}  // namespace tenure::fast::inline TENURE_BUILD
