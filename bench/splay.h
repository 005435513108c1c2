#ifndef TENURE_BENCH_SPLAY_H_
#define TENURE_BENCH_SPLAY_H_

#include <cstdint>
#include <limits>

#include "bench/runtime.h"

namespace tenure::bench {

// Workloads.Splay: a top-down splay tree whose nodes carry small trees as payloads.
template <class M>
class SplayTree {
 public:
  explicit SplayTree(M& m) : m_(m), tree_(m, New<kSplayTree>(m)) {
    const V scratch = New<kSplayNode>(m);
    m.Store(tree_, kScratch, scratch);
  }

  void Insert(int64_t key) {
    M& m = m_;
    const Local held(m, New<kSplayNode>(m));
    SetLong<kSplayNode>(m, held, key);
    const V payload = NewPayload(m, 4, key);
    const V node = held;
    m.Store(node, kPayload, payload);
    if (!m.Load(tree_, kRoot).is_null()) {
      const V root = Splay(key);
      if (key < Key(m, root)) {
        Split<kLeft, kRight>(m, root, node);
      } else {
        Split<kRight, kLeft>(m, root, node);
      }
    }
    m.Store(tree_, kRoot, node);
  }

  int64_t RemoveNear(int64_t key) {
    M& m = m_;
    const V removed = Splay(key);
    const V left = m.Load(removed, kLeft);
    if (left.is_null()) {
      m.Store(tree_, kRoot, m.Load(removed, kRight));
    } else {
      m.Store(tree_, kRoot, left);
      const V root = Splay(std::numeric_limits<int64_t>::max());
      m.Store(root, kRight, m.Load(removed, kRight));
    }
    return GetLong<kSplayPayload>(m, m.Load(m.Load(m.Load(removed, kPayload), kLeft), kRight));
  }

 private:
  using V = typename M::Value;
  enum TreeSlot : size_t { kScratch, kRoot };
  enum NodeSlot : size_t { kLeft, kRight, kPayload };

  static int64_t Key(M& m, V node) { return GetLong<kSplayNode>(m, node); }

  static V NewPayload(M& m, int depth, int64_t tag) {
    const V fresh = New<kSplayPayload>(m);
    SetLong<kSplayPayload>(m, fresh, tag);
    if (depth == 0) return fresh;
    const Local payload(m, fresh);
    const V left = NewPayload(m, depth - 1, tag + 1);
    m.Store(payload, kLeft, left);
    const V right = NewPayload(m, depth - 1, tag + 2);
    m.Store(payload, kRight, right);
    return payload;
  }

  // Puts `node` above `root`, whose kNear side it takes over.
  template <NodeSlot kNear, NodeSlot kFar>
  static void Split(M& m, V root, V node) {
    m.Store(node, kNear, m.Load(root, kNear));
    m.Store(node, kFar, root);
    m.Store(root, kNear, V());
  }

  // One step towards `key`, which lies on the kNear side of `at`. False at the end of the path.
  template <NodeSlot kNear, NodeSlot kFar>
  [[gnu::always_inline]] static bool Descend(M& m, int64_t key, V& at, V& passed) {
    V next = m.Load(at, kNear);
    if (!next.is_null() && (kNear == kLeft ? key < Key(m, next) : key > Key(m, next))) {
      m.Store(at, kNear, m.Load(next, kFar));
      m.Store(next, kFar, at);
      at = next;
      next = m.Load(at, kNear);
    }
    if (next.is_null()) return false;
    m.Store(passed, kNear, at);
    passed = at;
    at = next;
    return true;
  }

  // Gives the new root.
  V Splay(int64_t key) {
    M& m = m_;
    const V tree = tree_;
    const V scratch = m.Load(tree, kScratch);
    V low = scratch;
    V high = scratch;
    V at = m.Load(tree, kRoot);
    m.Store(scratch, kLeft, V());
    m.Store(scratch, kRight, V());
    for (bool more = true; more && key != Key(m, at);) {
      more = key < Key(m, at) ? Descend<kLeft, kRight>(m, key, at, high)
                              : Descend<kRight, kLeft>(m, key, at, low);
    }
    m.Store(low, kRight, m.Load(at, kLeft));
    m.Store(high, kLeft, m.Load(at, kRight));
    m.Store(at, kLeft, m.Load(scratch, kRight));
    m.Store(at, kRight, m.Load(scratch, kLeft));
    m.Store(tree, kRoot, at);
    return at;
  }

  M& m_;
  const Local<M> tree_;
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_SPLAY_H_
