// The programs of Workloads.java, with the same objects, allocations, stores and ticks, in the
// same order.
//
// A value is in a Local only if it must outlive a safepoint. An allocation is always a statement of
// its own, since C++ may read a Local among a call's arguments before it evaluates the others.

#ifndef TENURE_BENCH_WORKLOADS_H_
#define TENURE_BENCH_WORKLOADS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <thread>

#include "bench/harness.h"
#include "bench/runtime.h"
#include "bench/splay.h"

namespace tenure::bench {

template <class Heap>
class Workloads {
 public:
  using M = typename Heap::Mutator;

  static constexpr std::array<Workload<Heap>, 8> All() {
    return {{{"trees", Trees},
             {"cache", Cache},
             {"window", Window},
             {"splay", Splay},
             {"graph", Graph},
             {"large", Large},
             {"server", Server},
             {"weak", Weak}}};
  }

 private:
  using V = typename Heap::Value;
  enum TreeSlot : size_t { kLeft, kRight };
  enum GraphSlot : size_t { kA, kB, kC };
  enum LineSlot : size_t { kNext, kLineItem, kText };
  // Of a cache entry, an item and a weak value, whose only reference is to a byte array.
  static constexpr size_t kData = 0;

  static V BuildTree(M& m, uint32_t depth) {
    return depth == 0 ? New<kTreeNode>(m) : BuildBranch(m, depth);
  }
  static V BuildBranch(M& m, uint32_t depth) {
    const Local node(m, New<kTreeNode>(m));
    const V left = BuildTree(m, depth - 1);
    m.Store(node, kLeft, left);
    const V right = BuildTree(m, depth - 1);
    m.Store(node, kRight, right);
    return node;
  }

  static uint64_t CountTree(M& m, V node) {
    const V left = m.Load(node, kLeft);
    return left.is_null() ? 1 : 1 + CountTree(m, left) + CountTree(m, m.Load(node, kRight));
  }

  static uint64_t Trees(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(2048);
    const Local forest(m, New<kObjectArray>(m, size));
    const auto plant = [&](uint32_t slot) {
      const V tree = BuildTree(m, 10);
      m.Store(forest, slot, tree);
    };
    for (uint32_t i = 0; i < size; ++i) {
      plant(i);
      job.ticker.Tick();
    }
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(60'000); i < n; ++i) {
      sum = Mix(sum, CountTree(m, BuildTree(m, 4 + rng.Below(11))));
      if (rng.Below(8) == 0) plant(rng.Below(size));
      job.ticker.Tick();
    }
    for (uint32_t i = 0; i < size; ++i) {
      sum = Mix(sum, CountTree(m, m.Load(forest, i)));
      m.Poll();
      job.ticker.Tick();
    }
    return sum;
  }

  [[gnu::always_inline]] static V CacheValue(M& m, Rng& rng) {
    const uint32_t length = 32 + rng.Below(256);
    const V value = New<kByteArray>(m, length);
    Bytes(m, value)[length - 1] = static_cast<int8_t>(rng.Next());
    return value;
  }

  static uint64_t Cache(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(1'000'000);
    const Local table(m, New<kObjectArray>(m, size));
    Local held(m);
    for (uint32_t i = 0; i < size; ++i) {
      held = New<kCacheEntry>(m);
      const V value = CacheValue(m, rng);
      m.Store(held, kData, value);
      m.Store(table, i, held);
      if (i % 256 == 0) job.ticker.Tick();
    }
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(12'000'000); i < n; ++i) {
      held = m.Load(table, rng.Below(size));
      const V fresh = CacheValue(m, rng);
      const V entry = held;
      if (rng.Below(2) == 0) {
        m.Store(entry, kData, fresh);
        SetLong<kCacheEntry>(m, entry, GetLong<kCacheEntry>(m, entry) + 1);
      }
      const V value = m.Load(entry, kData);
      sum = Mix(sum, GetLong<kCacheEntry>(m, entry) + Bytes(m, value)[m.Length(value) - 1] +
                         m.Length(fresh));
      if (i % 256 == 0) job.ticker.Tick();
    }
    return sum;
  }

  static uint64_t Window(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(200'000);
    const Local ring(m, New<kObjectArray>(m, size));
    uint64_t sum = 0;
    uint32_t head = 0;
    for (uint32_t i = 0, n = job.Scaled(16'000'000); i < n; ++i) {
      const V buffer = New<kByteArray>(m, 768 + rng.Below(512));
      Bytes(m, buffer)[0] = static_cast<int8_t>(i);
      if (i % 4 == 0) {
        const V oldest = m.Load(ring, head);
        if (!oldest.is_null()) sum = Mix(sum, Bytes(m, oldest)[0] + m.Length(oldest));
        m.Store(ring, head, buffer);
        if (++head == size) head = 0;
      }
      if (i % 256 == 0) job.ticker.Tick();
    }
    return sum;
  }

  static uint64_t Splay(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    SplayTree<M> tree(m);
    for (uint32_t i = 0, n = job.Scaled(160'000); i < n; ++i) {
      tree.Insert(rng.Next() >> 2);
      if (i % 32 == 0) job.ticker.Tick();
    }
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(1'000'000); i < n; ++i) {
      tree.Insert(rng.Next() >> 2);
      sum = Mix(sum, tree.RemoveNear(rng.Next() >> 2));
      if (i % 32 == 0) job.ticker.Tick();
    }
    return sum;
  }

  static uint64_t Graph(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(2'000'000);
    const Local nodes(m, New<kObjectArray>(m, size));
    for (uint32_t i = 0; i < size; ++i) {
      const V node = New<kGraphNode>(m);
      SetLong<kGraphNode>(m, node, i);
      m.Store(nodes, i, node);
      if (i % 256 == 0) job.ticker.Tick();
    }
    Local held_node(m);
    Local held_other(m);
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(20'000'000); i < n; ++i) {
      const uint32_t at = rng.Below(size);
      V node = m.Load(nodes, at);
      V other = m.Load(nodes, rng.Below(size));
      if (rng.Below(2) == 0) {
        m.Store(node, kC, m.Load(node, kB));
        m.Store(node, kB, other);
      } else {
        held_node = node;
        held_other = other;
        const V fresh = New<kGraphNode>(m);
        node = held_node;
        other = held_other;
        SetLong<kGraphNode>(m, fresh, i);
        m.Store(fresh, kA, other);
        m.Store(fresh, kB, m.Load(node, kB));
        m.Store(nodes, at, fresh);
        m.Store(node, kA, V());
        m.Store(node, kB, V());
        m.Store(node, kC, V());
      }
      if (const V a = m.Load(other, kA); !a.is_null()) sum = Mix(sum, GetLong<kGraphNode>(m, a));
      if (i % 256 == 0) job.ticker.Tick();
    }
    return sum;
  }

  static uint64_t Large(Heap& /*heap*/, M& m, Job job) {
    constexpr uint32_t kRows = 200'000;
    Rng rng(job.seed);
    const uint32_t blob_count = job.Scaled(48);
    const uint32_t column_count = job.Scaled(16);
    const Local blobs(m, New<kObjectArray>(m, blob_count));
    const Local columns(m, New<kObjectArray>(m, column_count));
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(2'500); i < n; ++i) {
      const uint32_t length = 600'000 + rng.Below(3'000'000);
      const V blob = New<kByteArray>(m, length);
      int8_t* const bytes = Bytes(m, blob);
      for (uint32_t at = 0; at < length; at += 4096) bytes[at] = static_cast<int8_t>(i + at / 4096);
      uint32_t slot = rng.Below(blob_count);
      const V oldest = m.Load(blobs, slot);
      if (!oldest.is_null()) sum = Mix(sum, Bytes(m, oldest)[8192] + m.Length(oldest));
      m.Store(blobs, slot, blob);
      job.ticker.Tick();

      slot = rng.Below(column_count);
      const Local column(m, New<kObjectArray>(m, kRows));
      const V previous = m.Load(columns, slot);
      if (!previous.is_null()) m.Copy(previous, 0, column, 0, kRows);
      for (int64_t k = 0; k < 4'000; ++k) {
        const uint32_t at = rng.Below(kRows);
        const V cell = New<kCell>(m);
        const V replaced = m.Load(column, at);
        const int64_t value = replaced.is_null() ? k : GetLong<kCell>(m, replaced) + 1;
        SetLong<kCell>(m, cell, value);
        m.Store(column, at, cell);
        sum = Mix(sum, value);
      }
      m.Store(columns, slot, column);
      job.ticker.Tick();
    }
    return sum;
  }

  static int64_t Price(M& m, V line) { return GetLong<kItem>(m, m.Load(line, kLineItem)); }

  static uint64_t Serve(M& m, V items, Job job) {
    Rng rng(job.seed);
    const Local catalogue(m, items);
    const auto item_count = static_cast<uint32_t>(m.Length(items));
    const uint32_t session_count = job.Scaled(40'000);
    const Local sessions(m, New<kObjectArray>(m, session_count));
    Local lines(m);
    Local held(m);
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(3'000'000); i < n; ++i) {
      lines = V();
      held = V();
      const uint32_t first = rng.Below(item_count);
      for (uint32_t k = 0, count = 4 + rng.Below(24); k < count; ++k) {
        V line = New<kLine>(m);
        const V item = m.Load(catalogue, (first + k) % item_count);
        m.Store(line, kLineItem, item);
        held = line;
        const V text = New<kByteArray>(m, m.Length(m.Load(item, kData)) + 16);
        line = held;
        m.Store(line, kText, text);
        m.Store(line, kNext, lines);
        lines = line;
      }
      for (V line = lines; !line.is_null(); line = m.Load(line, kNext)) {
        sum = Mix(sum, Price(m, line) + m.Length(m.Load(line, kText)));
      }
      if (rng.Below(8) == 0) {
        const uint32_t slot = rng.Below(session_count);
        if (const V old = m.Load(sessions, slot); !old.is_null()) sum = Mix(sum, Price(m, old));
        m.Store(sessions, slot, lines);
      }
      if (i % 32 == 0) job.ticker.Tick();
    }
    return sum;
  }

  static uint64_t Server(Heap& heap, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t size = job.Scaled(500'000);
    const Local catalogue(m, New<kObjectArray>(m, size));
    Local item(m);
    for (uint32_t i = 0; i < size; ++i) {
      item = New<kItem>(m);
      SetLong<kItem>(m, item, rng.Below(10'000));
      const V name = New<kByteArray>(m, 8 + rng.Below(64));
      m.Store(item, kData, name);
      m.Store(catalogue, i, item);
      if (i % 256 == 0) job.ticker.Tick();
    }
    const Handle shared = m.NewHandle(catalogue);
    uint64_t second = 0;
    std::thread thread([&] {
      M mutator(heap);
      Ticker unreported;
      second = Serve(mutator, mutator.Get(shared), {job.seed + 2, job.scale, unreported});
    });
    const uint64_t first = Serve(m, catalogue, {job.seed + 1, job.scale, job.ticker});
    {
      const Blocking blocking(m);
      thread.join();
    }
    m.Release(shared);
    return Mix(first, second);
  }

  static uint64_t Weak(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    const uint32_t held_count = job.Scaled(250'000);
    const uint32_t index_count = held_count * 4;
    const Local held(m, New<kObjectArray>(m, held_count));
    const Local index(m, New<kObjectArray>(m, index_count));
    Local value(m);
    uint64_t sum = 0;
    for (uint32_t i = 0, n = job.Scaled(8'000'000); i < n; ++i) {
      value = New<kWeakValue>(m);
      SetLong<kWeakValue>(m, value, i);
      const V data = New<kByteArray>(m, 64 + rng.Below(128));
      m.Store(value, kData, data);
      m.Store(held, i % held_count, value);
      const V reference = Allocated(m.NewReference(kLayouts<M>[kWeakReference], value));
      m.Store(index, i % index_count, reference);
      const uint32_t recent = i - rng.Below(std::min(i + 1, held_count));
      sum = Mix(sum, GetLong<kWeakValue>(m, m.Referent(m.Load(index, recent % index_count))));
      if (i % 256 == 0) job.ticker.Tick();
    }
    return Mix(sum, GetLong<kWeakValue>(m, m.Load(held, 0)));
  }
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_WORKLOADS_H_
