// What the workloads share with Harness.java.

#ifndef TENURE_BENCH_HARNESS_H_
#define TENURE_BENCH_HARNESS_H_

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "tenure/spec/events.h"

namespace tenure::bench {

// SplitMix64.
class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  uint32_t Below(uint32_t bound) { return ((Next() >> 32) * bound) >> 32; }

 private:
  uint64_t state_;
};

// Records the time between ticks: what the program feels, whatever the collector reports.
class Ticker {
 public:
  void Tick();

  Duration longest() const { return longest_.back(); }
  Duration tenth_longest() const { return longest_.front(); }

 private:
  std::array<Duration, 10> longest_ = {};  // Shortest first.
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

// Keeps every count within a Java int.
inline constexpr double kMaxScale = 100;

struct Job {
  uint32_t Scaled(uint32_t count) const {
    return std::max<uint32_t>(1, static_cast<uint32_t>(count * scale));
  }

  uint64_t seed;
  double scale;
  Ticker& ticker;
};

template <class Heap>
struct Workload {
  std::string_view name;
  // Gives a checksum that depends only on the seed and the scale.
  uint64_t (*run)(Heap&, typename Heap::Mutator&, Job);
};

inline uint64_t Mix(uint64_t sum, uint64_t value) { return sum * 31 + value; }

}  // namespace tenure::bench

#endif  // TENURE_BENCH_HARNESS_H_
