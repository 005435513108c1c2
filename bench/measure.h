// Runs one workload as Harness.java does.

#ifndef TENURE_BENCH_MEASURE_H_
#define TENURE_BENCH_MEASURE_H_

#include <algorithm>
#include <ctime>
#include <memory>
#include <mutex>
#include <vector>

#include "bench/catalogue.h"
#include "bench/command.h"

namespace tenure::bench {

inline Duration ReadClock(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

template <class Heap>
Result<Report> Measure(const Request& request) {
  const std::vector<Workload<Heap>> all = AllWorkloads<Heap>();
  const auto workload = std::ranges::find(all, request.workload, &Workload<Heap>::name);
  if (workload == all.end()) return Error{"unknown workload '" + request.workload + "'"};
  // A background thread may report a pause until the heap is gone.
  std::mutex pauses_mutex;
  std::vector<Duration> pauses;
  const Result<std::unique_ptr<Heap>> created = Heap::Create(request.options);
  if (!created.ok()) return created.error();
  Heap& heap = *created.value();
  RegisterTypes(heap);
  typename Heap::Mutator mutator(heap);
  const auto seed = static_cast<uint64_t>(request.seed);

  // HotSpot needs this to compile the workload. It is kept so that both heaps have the same past.
  for (uint64_t i = 1; i <= 3; ++i) {
    Ticker unreported;
    workload->run(heap, mutator, {seed + i, std::min(request.scale, 1.0) / 16, unreported});
  }
  mutator.Collect(Collection::kFull);
  heap.AddListener([&](const Notification& pause) {
    const std::lock_guard lock(pauses_mutex);
    pauses.push_back(pause.duration);
  });

  const Stats before = heap.stats();
  const Duration cpu_start = ReadClock(CLOCK_PROCESS_CPUTIME_ID);
  Report report;
  const Duration start = ReadClock(CLOCK_MONOTONIC);
  report.checksum = workload->run(heap, mutator, {seed, request.scale, report.ticker});
  report.wall = ReadClock(CLOCK_MONOTONIC) - start;
  report.cpu = ReadClock(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
  const Stats after = heap.stats();
  report.pause_total = after.total_pause() - before.total_pause();
  report.full_collections =
      after.collectors[CollectorKind::kFull].count - before.collectors[CollectorKind::kFull].count;
  const std::lock_guard lock(pauses_mutex);
  report.pauses = pauses;
  return report;
}

}  // namespace tenure::bench

#endif  // TENURE_BENCH_MEASURE_H_
