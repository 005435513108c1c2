// The command line and the report of a program that runs one workload.

#ifndef TENURE_BENCH_COMMAND_H_
#define TENURE_BENCH_COMMAND_H_

#include <cstdint>
#include <string>
#include <vector>

#include "bench/harness.h"
#include "tenure/spec/options.h"

namespace tenure::bench {

struct Request {
  Options options;
  std::string workload;
  int64_t seed = 0;
  double scale = 0;
};

// Of the timed run.
struct Report {
  uint64_t checksum = 0;
  Duration wall = {};
  Duration cpu = {};
  Duration pause_total = {};
  Ticker ticker;
  uint64_t full_collections = 0;
  std::vector<Duration> pauses;
};

// One line. Pauses of at most `goal` count as within it.
std::string ToJson(Report report, Duration goal);

// Prints the report only once `measure` has returned, so that no line of a heap's log comes after.
int Main(int argc, char** argv, Result<Report> (*measure)(const Request&));

}  // namespace tenure::bench

#endif  // TENURE_BENCH_COMMAND_H_
