// Runs one workload on Boehm's collector, and prints one line of JSON.

#include "bench/boehm/heap.h"
#include "bench/measure.h"

int main(int argc, char** argv) {
  return tenure::bench::Main(argc, argv, tenure::bench::Measure<tenure::bench::BoehmHeap>);
}
