// One round of stress on any collector.

#ifndef TENURE_PROPS_STRESS_RUN_H_
#define TENURE_PROPS_STRESS_RUN_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "props/scheduler/scheduler.h"
#include "props/stress/graph.h"
#include "props/stress/round.h"
#include "props/stress/worker.h"

namespace tenure::props::stress {

// Its atomics are relaxed, so that they give the threads no order that could hide a race from TSan.
class Outcome {
 public:
  // Keeps the first violation.
  void Guard(const std::function<void()>& body) {
    try {
      body();
    } catch (const Violation& violation) {
      if (!failed_.exchange(true, std::memory_order_relaxed)) violation_ = {violation.what()};
    }
  }
  void Count(uint64_t operations) { operations_.fetch_add(operations, std::memory_order_relaxed); }
  bool failed() const { return failed_.load(std::memory_order_relaxed); }

  // Once the threads have ended.
  StressReport Report(const Stats& stats) const {
    StressReport report = {violation_, 1, operations_.load(), 0, stats.events};
    for (const CollectorStats& collector : stats.collectors.values)
      report.pauses += collector.count;
    return report;
  }

 private:
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> operations_ = 0;
  std::optional<Error> violation_;
};

template <Collector Heap>
void RunThread(const Graph<Heap>& graph, const StressRound& round, uint64_t index,
               Outcome& outcome) {
  Worker<Heap> worker(graph, Scramble(round.seed) + index);
  uint64_t left = (round.operations + index) / round.threads;
  while (left > 0 && !outcome.failed() &&
         !(round.deadline && std::chrono::steady_clock::now() >= *round.deadline)) {
    const uint64_t done = worker.RunAttached(left);
    outcome.Count(done);
    left -= done;
  }
}

template <Collector Heap>
void CheckAtRest(const Graph<Heap>& graph) {
  typename Heap::Mutator m(graph.heap);
  for (size_t slot = 0; slot < graph.table_slots; ++slot) {
    const auto node = graph.Load(m, m.Get(graph.table), slot);
    for (size_t edge = 0; edge < kColours && !node.is_null(); ++edge) graph.Load(m, node, edge);
    m.Poll();
  }
  std::optional<Error> fault;
  m.Inspect([&](const Inspector& inspector) { fault = inspector.Verify(); });
  if (fault) throw Violation(fault->message);
}

template <Collector Heap>
Result<StressReport> RunRound(const StressRound& round) {
  const Result<std::unique_ptr<Heap>> heap = Heap::Create(round.options);
  if (!heap.ok()) return heap.error();
  Graph<Heap> graph(*heap.value(), round.threads);
  {
    typename Heap::Mutator m(graph.heap);
    for (const auto& [handle, length] :
         {std::pair(&graph.table, graph.table_slots), std::pair(&graph.shelf, kShelfSlots),
          std::pair(&graph.watchers, graph.watcher_slots)}) {
      const auto array = m.Allocate(graph.array, length);
      if (array.is_null()) return Error{"the heap has no room for the graph's first arrays"};
      *handle = m.NewHandle(array);
    }
  }

  Outcome outcome;
  std::vector<std::function<void()>> threads(round.threads);
  for (uint64_t i = 0; i < round.threads; ++i) {
    threads[i] = [&, i] { outcome.Guard([&] { RunThread(graph, round, i, outcome); }); };
  }
  RunTogether(threads);
  if (!outcome.failed()) outcome.Guard([&] { CheckAtRest(graph); });
  return outcome.Report(graph.heap.stats());
}

}  // namespace tenure::props::stress

#endif  // TENURE_PROPS_STRESS_RUN_H_
