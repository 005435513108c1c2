// Each inline path as a function of its own, to be read in the disassembly of //bench:operations.

#include "tenure/fast/g1/heap.h"

namespace tenure::bench {

template <class Slots>
struct InlinePaths {
  using M = typename G1Heap<Slots>::Mutator;
  using V = Value<Slots>;
  static constexpr Layout kPair = {kFirstLayoutId, Geometry({.slots = 2}, Slots::kFormat)};
  static constexpr Layout kArray = {kFirstLayoutId, Geometry({.tail = kSlotTail}, Slots::kFormat)};

  [[gnu::used, gnu::retain]] static V Allocate(M& m) { return m.Allocate(kPair); }
  [[gnu::used, gnu::retain]] static V AllocateArray(M& m, uint32_t length) {
    return m.Allocate(kArray, length);
  }
  [[gnu::used, gnu::retain]] static V Load(M& m, V object) { return m.Load(object, 1); }
  [[gnu::used, gnu::retain]] static void Store(M& m, V object, V value) {
    m.Store(object, 1, value);
  }
  [[gnu::used, gnu::retain]] static void Poll(M& m) { m.Poll(); }
};

template struct InlinePaths<Narrow<>>;
template struct InlinePaths<Wide<>>;

}  // namespace tenure::bench
