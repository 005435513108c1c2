#ifndef TENURE_BENCH_PHASES_JOIN_H_
#define TENURE_BENCH_PHASES_JOIN_H_

#include <cstdint>
#include <cstring>

#include "bench/harness.h"
#include "bench/runtime.h"

namespace tenure::bench {

// Phases.Join: a hash table grows and rehashes while all survives, is probed while nothing does,
// and is dropped.
template <class Heap, class M = typename Heap::Mutator>
class Join {
 public:
  static uint64_t Run(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    uint64_t sum = 0;
    for (const uint32_t rows : {1'400'000, 50'000, 200'000, 2'000'000, 50'000, 700'000}) {
      sum = Mix(sum, Query(m, job.Scaled(rows), rng, job.ticker));
    }
    return sum;
  }

 private:
  using V = typename M::Value;
  // Of a row and of a result.
  enum Slot : size_t { kNext, kColumns };

  static size_t Bucket(M& m, V table, uint64_t key) {
    return ((key * 0x9e3779b97f4a7c15) >> 33) & (m.Length(table) - 1);
  }

  static void Link(M& m, V table, V row) {
    const size_t at = Bucket(m, table, GetLong<kRow>(m, row));
    m.Store(row, kNext, m.Load(table, at));
    m.Store(table, at, row);
  }

  static V Rehash(M& m, const Local<M>& table, Ticker& ticker) {
    const size_t buckets = m.Length(table);
    const Local larger(m, New<kObjectArray>(m, 2 * buckets));
    for (size_t i = 0; i < buckets; ++i) {
      for (V row = m.Load(table, i); !row.is_null();) {
        const V next = m.Load(row, kNext);
        Link(m, larger, row);
        row = next;
      }
      if (i % 256 == 0) {
        m.Poll();
        ticker.Tick();
      }
    }
    return larger;
  }

  // Puts a result on `batch` for each row that has `key`.
  static void Probe(M& m, V table, int64_t key, Local<M>& batch) {
    for (V row = m.Load(table, Bucket(m, table, key)); !row.is_null(); row = m.Load(row, kNext)) {
      if (GetLong<kRow>(m, row) != key) continue;
      const Local held(m, row);
      const V result = New<kResult>(m);
      m.Store(result, kNext, batch);
      batch = result;
      const size_t length = m.Length(m.Load(held, kColumns));
      const V columns = New<kByteArray>(m, length + 160);
      m.Store(batch, kColumns, columns);
      row = held;
      std::memcpy(Bytes(m, columns), Bytes(m, m.Load(row, kColumns)), length);
    }
  }

  static uint64_t Query(M& m, uint32_t rows, Rng& rng, Ticker& ticker) {
    Local table(m, New<kObjectArray>(m, 16));
    for (uint32_t i = 0; i < rows; ++i) {
      if (i == m.Length(table) / 4 * 3) table = Rehash(m, table, ticker);
      const Local row(m, New<kRow>(m));
      SetLong<kRow>(m, row, rng.Below(rows));
      const V columns = New<kByteArray>(m, 16 + rng.Below(64));
      m.Store(row, kColumns, columns);
      Bytes(m, columns)[0] = static_cast<int8_t>(i);
      Link(m, table, row);
      if (i % 256 == 0) ticker.Tick();
    }
    uint64_t sum = 0;
    for (uint32_t done = 0; done < rows; done += 256) {
      Local batch(m);
      for (int k = 0; k < 256; ++k) Probe(m, table, rng.Below(rows), batch);
      for (V result = batch; !result.is_null(); result = m.Load(result, kNext)) {
        const V columns = m.Load(result, kColumns);
        sum = Mix(sum, Bytes(m, columns)[0] + m.Length(columns));
      }
      ticker.Tick();
    }
    return sum;
  }
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_PHASES_JOIN_H_
