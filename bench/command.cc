#include "bench/command.h"

#include <algorithm>
#include <iostream>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace tenure::bench {
namespace {

constexpr const char* kUsage =
    "usage: workloads [HEAP FLAGS] WORKLOAD SEED SCALE\n"
    "  HEAP FLAGS  such as -Xmx512m; see docs/options.md\n"
    "  WORKLOAD    trees, cache, window, splay, graph, large, server, weak,\n"
    "              compiler, join or snapshots\n"
    "  SEED        a whole number\n"
    "  SCALE       multiplies live data and work; above 0 and at most 100\n";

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

int Refuse(const Error& error) {
  std::cerr << "workloads: " << error.message << "\n" << kUsage;
  return 2;
}

double Millis(Duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

// By nearest rank.
Duration Percentile(std::span<const Duration> sorted, size_t percent) {
  return sorted.empty() ? Duration() : sorted[(sorted.size() * percent + 99) / 100 - 1];
}

}  // namespace

std::string ToJson(Report report, Duration goal) {
  std::vector<Duration>& pauses = report.pauses;
  std::ranges::sort(pauses);
  return absl::StrFormat(
      R"({"checksum":"%016x","wall_ms":%.1f,"cpu_ms":%.1f,"pause_total_ms":%.2f,)"
      R"("stall_10th_ms":%.2f,"stall_max_ms":%.2f,"full_collections":%d,)"
      R"("pauses":%d,"pauses_within_goal":%d,"pause_p99_ms":%.2f,"pause_max_ms":%.2f})",
      report.checksum, Millis(report.wall), Millis(report.cpu), Millis(report.pause_total),
      Millis(report.ticker.tenth_longest()), Millis(report.ticker.longest()),
      report.full_collections, pauses.size(),
      std::ranges::upper_bound(pauses, goal) - pauses.begin(), Millis(Percentile(pauses, 99)),
      Millis(Percentile(pauses, 100)));
}

int Main(int argc, char** argv, Result<Report> (*measure)(const Request&)) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") > 0) {
    std::cout << kUsage;
    return 0;
  }
  const Result<Request> request = ParseRequest(arguments);
  if (!request.ok()) return Refuse(request.error());
  const Result<Report> report = measure(request.value());
  if (!report.ok()) return Refuse(report.error());
  const std::chrono::milliseconds goal(request.value().options.max_pause_ms);
  std::cout << ToJson(report.value(), goal) << "\n";
  return 0;
}

}  // namespace tenure::bench
