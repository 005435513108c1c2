// Runs one workload on Tenure, and prints one line of JSON.

#include "bench/measure.h"
#include "tenure/fast/choose.h"

int main(int argc, char** argv) {
  using tenure::bench::Request;
  return tenure::bench::Main(argc, argv, [](const Request& request) {
    return tenure::WithChosenHeap(
        request.options, [&]<class Heap>() { return tenure::bench::Measure<Heap>(request); });
  });
}
