// Runs one workload on Tenure, and prints one line of JSON.

#include "bench/measure.h"
#include "tenure/fast/g1/heap.h"

namespace tenure::bench {
namespace {

Result<Report> MeasureChosenCollector(const Request& request) {
  const CollectorChoice collector = request.options.collector;
  if (collector != CollectorChoice::kUnspecified && collector != CollectorChoice::kG1) {
    return Error{"the only collector is G1 (-XX:+UseG1GC)"};
  }
  return Measure<G1Heap<>>(request);
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  return tenure::bench::Main(argc, argv, tenure::bench::MeasureChosenCollector);
}
