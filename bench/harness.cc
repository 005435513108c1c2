#include "bench/harness.h"

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "bench/runtime.h"

namespace tenure::bench {

void Ticker::Tick() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ > longest_.front()) {
    longest_.front() = now - last_;
    std::ranges::sort(longest_);
  }
  last_ = now;
}

void OutOfMemory() {
  std::cerr << "workloads: out of memory; raise -Xmx or lower the scale\n";
  std::_Exit(1);
}

}  // namespace tenure::bench
