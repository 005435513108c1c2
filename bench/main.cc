// Runs one workload as Harness.java does, and prints one line of JSON.

#include <ctime>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "bench/workloads.h"
#include "tenure/fast/g1/heap.h"

namespace tenure::bench {
namespace {

constexpr int kBadInput = 2;
constexpr const char* kUsage =
    "usage: workloads [HEAP FLAGS] WORKLOAD SEED SCALE\n"
    "  HEAP FLAGS  such as -Xmx512m; see docs/options.md\n"
    "  WORKLOAD    trees, cache, window, splay, graph, large, server or weak\n"
    "  SEED        a whole number\n"
    "  SCALE       multiplies live data and work; above 0 and at most 100\n";

struct Request {
  Options options;
  std::string workload;
  int64_t seed = 0;
  double scale = 0;
};

Result<Request> ParseRequest(std::span<const std::string> arguments) {
  if (arguments.size() < 3) return Error{"a workload, a seed and a scale are needed"};
  const auto job = arguments.last<3>();
  Result<Options> options = Options::Parse(arguments.first(arguments.size() - job.size()));
  if (!options.ok()) return options.error();
  Request request = {.options = std::move(options).value(), .workload = job[0]};
  if (!absl::SimpleAtoi(job[1], &request.seed)) return Error{"bad seed '" + job[1] + "'"};
  if (!absl::SimpleAtod(job[2], &request.scale) ||
      !(request.scale > 0 && request.scale <= kMaxScale)) {
    return Error{"bad scale '" + job[2] + "'"};
  }
  return request;
}

double Millis(Duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

Duration ReadClock(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// Gives the report only once the heap is gone, so that no line of its log comes after.
template <Collector Heap>
Result<std::string> Measure(const Request& request) {
  constexpr auto kAll = Workloads<Heap>::All();
  const auto workload = std::ranges::find(kAll, request.workload, &Workloads<Heap>::Workload::name);
  if (workload == kAll.end()) return Error{"unknown workload '" + request.workload + "'"};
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

  const Stats before = heap.stats();
  const Duration cpu_start = ReadClock(CLOCK_PROCESS_CPUTIME_ID);
  Ticker ticker;
  const Duration start = ReadClock(CLOCK_MONOTONIC);
  const uint64_t checksum = workload->run(heap, mutator, {seed, request.scale, ticker});
  const Duration wall = ReadClock(CLOCK_MONOTONIC) - start;
  const Duration cpu = ReadClock(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
  const Stats after = heap.stats();
  return absl::StrFormat(
      R"({"checksum":"%016x","wall_ms":%.1f,"cpu_ms":%.1f,"pause_total_ms":%.2f,)"
      R"("stall_10th_ms":%.2f,"stall_max_ms":%.2f,"full_collections":%d})",
      checksum, Millis(wall), Millis(cpu), Millis(after.total_pause() - before.total_pause()),
      Millis(ticker.tenth_longest()), Millis(ticker.longest()),
      after.collectors[CollectorKind::kFull].count - before.collectors[CollectorKind::kFull].count);
}

Result<std::string> Run(std::span<const std::string> arguments) {
  const Result<Request> request = ParseRequest(arguments);
  if (!request.ok()) return request.error();
  const CollectorChoice collector = request.value().options.collector;
  if (collector != CollectorChoice::kUnspecified && collector != CollectorChoice::kG1) {
    return Error{"the only collector is G1 (-XX:+UseG1GC)"};
  }
  return Measure<G1Heap<>>(request.value());
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") > 0) {
    std::cout << tenure::bench::kUsage;
    return 0;
  }
  const tenure::Result<std::string> report = tenure::bench::Run(arguments);
  if (!report.ok()) {
    std::cerr << "workloads: " << report.error().message << "\n" << tenure::bench::kUsage;
    return tenure::bench::kBadInput;
  }
  std::cout << report.value() << "\n";
}
