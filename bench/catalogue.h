#ifndef TENURE_BENCH_CATALOGUE_H_
#define TENURE_BENCH_CATALOGUE_H_

#include <vector>

#include "bench/harness.h"
#include "bench/phases/compiler.h"
#include "bench/phases/join.h"
#include "bench/phases/snapshots.h"
#include "bench/workloads.h"

namespace tenure::bench {

// The programs of Workloads.java, and then those of Phases.java.
template <class Heap>
std::vector<Workload<Heap>> AllWorkloads() {
  constexpr auto kSteady = Workloads<Heap>::All();
  std::vector<Workload<Heap>> all(kSteady.begin(), kSteady.end());
  all.insert(all.end(), {{"compiler", Compiler<Heap>::Run},
                         {"join", Join<Heap>::Run},
                         {"snapshots", Snapshots<Heap>::Run}});
  return all;
}

}  // namespace tenure::bench

#endif  // TENURE_BENCH_CATALOGUE_H_
