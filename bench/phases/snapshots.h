#ifndef TENURE_BENCH_PHASES_SNAPSHOTS_H_
#define TENURE_BENCH_PHASES_SNAPSHOTS_H_

#include <cstdint>

#include "bench/harness.h"
#include "bench/runtime.h"

namespace tenure::bench {

// Phases.Snapshots: a persistent trie, updated by path copying, whose history is kept for a while
// and released at once.
template <class Heap, class M = typename Heap::Mutator>
class Snapshots {
 public:
  static uint64_t Run(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(1'000'000);
    uint32_t shift = 0;
    while ((size - 1) >> shift >= kWidth) shift += kBits;
    Local root(m, Load(m, shift, 0, size, rng, job.ticker));
    const uint32_t versions = job.Scaled(80'000);
    const uint32_t hot = job.Scaled(2'000);
    uint64_t sum = 0;
    for (int epoch = 0; epoch < 4; ++epoch) {
      Local history(m, New<kObjectArray>(m, versions));
      for (uint32_t i = 0; i < versions; ++i) {
        for (int k = 0; k < 4; ++k) root = With(m, root, shift, rng.Below(size), i, rng);
        m.Store(history, i, root);
        if (i % 16 == 0) job.ticker.Tick();
      }
      for (uint32_t i = 0; i < versions; ++i) {
        sum = Mix(sum, Read(m, m.Load(history, i), shift, rng.Below(size)));
        if (i % 64 == 0) {
          m.Poll();
          job.ticker.Tick();
        }
      }
      history = V();
      const uint32_t first = rng.Below(size - hot + 1);
      for (uint32_t i = 0; i < 10 * versions; ++i) {
        root = With(m, root, shift, first + rng.Below(hot), i, rng);
        sum = Mix(sum, Read(m, root, shift, first + rng.Below(hot)));
        if (i % 64 == 0) job.ticker.Tick();
      }
    }
    return sum;
  }

 private:
  using V = typename M::Value;
  static constexpr size_t kData = 0;
  static constexpr uint32_t kBits = 4;
  static constexpr uint32_t kWidth = 1 << kBits;

  static V NewRecord(M& m, int64_t version, Rng& rng) {
    const Local record(m, New<kRecord>(m));
    SetLong<kRecord>(m, record, version);
    const V data = New<kByteArray>(m, 16 + rng.Below(64));
    m.Store(record, kData, data);
    return record;
  }

  static V Load(M& m, uint32_t shift, uint32_t first, uint32_t size, Rng& rng, Ticker& ticker) {
    const Local node(m, New<kObjectArray>(m, kWidth));
    for (uint32_t i = 0; i < kWidth && first + (i << shift) < size; ++i) {
      const uint32_t key = first + (i << shift);
      const V child =
          shift == 0 ? NewRecord(m, key, rng) : Load(m, shift - kBits, key, size, rng, ticker);
      m.Store(node, i, child);
    }
    if (shift == kBits) ticker.Tick();
    return node;
  }

  static V With(M& m, V original, uint32_t shift, uint32_t key, int64_t version, Rng& rng) {
    const Local node(m, original);
    const uint32_t at = (key >> shift) % kWidth;
    const Local child(m, shift == 0 ? NewRecord(m, version, rng)
                                    : With(m, m.Load(node, at), shift - kBits, key, version, rng));
    const V copy = New<kObjectArray>(m, kWidth);
    m.Copy(node, 0, copy, 0, kWidth);
    m.Store(copy, at, child);
    return copy;
  }

  static uint64_t Read(M& m, V node, uint32_t shift, uint32_t key) {
    for (; shift > 0; shift -= kBits) node = m.Load(node, (key >> shift) % kWidth);
    const V record = m.Load(node, key % kWidth);
    return GetLong<kRecord>(m, record) + m.Length(m.Load(record, kData));
  }
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_PHASES_SNAPSHOTS_H_
