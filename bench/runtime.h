// The object model of the workloads: what a compiler for the Java programs would know.

#ifndef TENURE_BENCH_RUNTIME_H_
#define TENURE_BENCH_RUNTIME_H_

#include <array>
#include <cstdint>
#include <cstring>

#include "tenure/spec/collector.h"

namespace tenure::bench {

// In the order of kShapes. None has more than one long field.
enum Type : uint8_t {
  kByteArray,
  kObjectArray,
  kTreeNode,
  kCacheEntry,
  kSplayTree,
  kSplayPayload,
  kSplayNode,
  kGraphNode,
  kCell,
  kItem,
  kLine,
  kWeakValue,
  kWeakReference,
  kUnit,
  kToken,
  kExpression,
  kInstruction,
  kRow,
  kResult,
  kRecord,
};

inline constexpr auto kShapes = std::to_array<Shape>({
    {.tail = kByteTail},
    {.tail = kSlotTail},
    {.slots = 2},
    {.slots = 1, .bytes = 8},
    {.slots = 2},
    {.slots = 2, .bytes = 8},
    {.slots = 3, .bytes = 8},
    {.slots = 3, .bytes = 8},
    {.bytes = 8},
    {.slots = 1, .bytes = 8},
    {.slots = 3},
    {.slots = 1, .bytes = 8},
    {.kind = ObjectKind::kWeak},
    {.slots = 5},
    {.slots = 2, .bytes = 8},
    {.slots = 3, .bytes = 8},
    {.slots = 3, .bytes = 8},
    {.slots = 2, .bytes = 8},
    {.slots = 2},
    {.slots = 1, .bytes = 8},
});

template <class Slots>
constexpr SlotFormat FormatOf(Value<Slots> /*value*/) {
  return Slots::kFormat;
}

// Layout ids follow the order of registration, so each header and size is compiled in.
template <class M>
inline constexpr auto kLayouts = [] {
  std::array<Layout, kShapes.size()> layouts;
  for (LayoutId type = 0; type < layouts.size(); ++type) {
    layouts[type] = {kFirstLayoutId + type, Geometry(kShapes[type], FormatOf(typename M::Value()))};
  }
  return layouts;
}();

// Before any other layout.
template <class Heap>
void RegisterTypes(Heap& heap) {
  LayoutId expected = kFirstLayoutId;
  for (const Shape& shape : kShapes) {
    if (heap.RegisterLayout(shape).value().id() != expected++) Fatal("the heap is not new");
  }
}

// Says so and ends the process, as an uncaught OutOfMemoryError would.
[[noreturn]] void OutOfMemory();

template <class V>
V Allocated(V object) {
  if (object.is_null()) [[unlikely]] {
    OutOfMemory();
  }
  return object;
}

template <Type kType, class M>
auto New(M& m) {
  return Allocated(m.Allocate(kLayouts<M>[kType]));
}
template <Type kType, class M>
auto New(M& m, size_t length) {
  return Allocated(m.Allocate(kLayouts<M>[kType], length));
}

template <Type kType, class M>
int64_t GetLong(M& m, typename M::Value object) {
  int64_t value = 0;
  std::memcpy(&value, m.Payload(object, kLayouts<M>[kType].FixedBytes()), sizeof(value));
  return value;
}
template <Type kType, class M>
void SetLong(M& m, typename M::Value object, int64_t value) {
  std::memcpy(m.Payload(object, kLayouts<M>[kType].FixedBytes()), &value, sizeof(value));
}

// Signed, as Java's are.
template <class M>
int8_t* Bytes(M& m, typename M::Value array) {
  return reinterpret_cast<int8_t*>(m.Payload(array, kLayouts<M>[kByteArray].TailBytes()));
}

}  // namespace tenure::bench

#endif  // TENURE_BENCH_RUNTIME_H_
