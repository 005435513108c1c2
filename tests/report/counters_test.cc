// The report of a heap's log against that heap's own counters.

#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include "tenure/fast/choose.h"
#include "tools/report/report.h"

namespace tenure {
namespace {

// The counters are read when no more pauses can come: nothing runs but the mutator, which is gone.
template <class Heap>
Stats Churn(const Options& options) {
  constexpr size_t kKept = 20'000;
  const auto heap = Heap::Create(options).value();
  const Layout node = heap->RegisterLayout({.slots = 16}).value();
  const Layout array = heap->RegisterLayout({.tail = kSlotTail}).value();
  {
    typename Heap::Mutator mutator(*heap);
    const Local kept(mutator, mutator.Allocate(array, kKept));
    for (size_t i = 0; i < 100 * kKept; ++i) {
      const auto made = mutator.Allocate(node);
      if (i % 5 == 0) mutator.Store(kept, i / 5 % kKept, made);
      if (i == 90 * kKept) mutator.Collect(Collection::kFull);
    }
  }
  return heap->stats();
}

double FigureOf(const std::string& summary, const std::string& name) {
  return std::stod(summary.substr(summary.find("\n" + name + "  ") + 1 + name.size()));
}

class CountersTest : public testing::TestWithParam<std::string> {};

TEST_P(CountersTest, EqualTheReport) {
  const std::string log = testing::TempDir() + GetParam() + ".log";
  const Options options = Options::Parse("-Xmx12m -XX:-UseBackgroundThreads -XX:+Use" + GetParam() +
                                         "GC -Xlog:gc*,gc+phases=debug:file=" + log)
                              .value();
  const Stats stats = WithChosenHeap(options, [&]<class Heap>() { return Churn<Heap>(options); });
  uint64_t count = 0;
  for (const CollectorStats& collector : stats.collectors.values) count += collector.count;
  const double ms = std::chrono::duration<double, std::milli>(stats.total_pause()).count();

  const std::string summary = report::Report({.logs = {log}}).value();
  std::cout << "Counters: " << count << " pauses in " << ms << " ms\n" << summary;
  EXPECT_GT(count, 10);
  EXPECT_EQ(FigureOf(summary, "Pauses"), count);
  EXPECT_EQ(FigureOf(summary, "Full collections"), stats.collectors[CollectorKind::kFull].count);
  // The log rounds each pause to a microsecond.
  EXPECT_NEAR(FigureOf(summary, "Total pause"), ms, 0.0005 * (count + 1));
}

INSTANTIATE_TEST_SUITE_P(, CountersTest, testing::Values("G1", "Parallel", "Serial", "Z"),
                         [](const auto& collector) { return collector.param; });

}  // namespace
}  // namespace tenure
