// What objects look like.
//
//   | header | collector's slots | fixed slots | fixed bytes | element 0 | element 1 | ... | hash |
//
// Only reference objects have collector's slots, and only objects with a tail end in a hash. An
// element is slots and then bytes. A block of N bytes is aligned like a C struct of that size: to
// the largest power of two, up to 8, that divides N. A tail of plain bytes starts on a multiple
// of 8.

#ifndef TENURE_SPEC_LAYOUT_H_
#define TENURE_SPEC_LAYOUT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tenure/spec/arithmetic.h"
#include "tenure/spec/header.h"
#include "tenure/spec/result.h"
#include "tenure/spec/slots.h"

namespace tenure {

enum class ObjectKind : uint8_t { kPlain, kSoft, kWeak, kPhantom, kEphemeron };

// The collector's slots of a reference object. The queue slot holds a QueueId, not a value.
inline constexpr size_t kQueueSlot = 0;
inline constexpr size_t kReferentSlot = 1;  // An ephemeron's key.
inline constexpr size_t kEphemeronValueSlot = 2;

// One element of a tail. With neither slots nor bytes, there is no tail.
struct Element {
  uint32_t slots = 0;
  uint32_t bytes = 0;

  friend constexpr bool operator==(Element, Element) = default;
};
inline constexpr Element kByteTail = {.bytes = 1};
inline constexpr Element kSlotTail = {.slots = 1};

// What a runtime says about a type of object.
struct Shape {
  uint32_t slots = 0;
  uint32_t bytes = 0;
  Element tail = {};
  ObjectKind kind = ObjectKind::kPlain;
  bool immovable = false;  // Its objects keep their word and their address for life.

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

inline constexpr uint64_t kMaxFixedBytes = uint64_t{1} << 30;
inline constexpr uint64_t kMaxElementBytes = uint64_t{1} << 16;

// Says why `shape` is past the limits above, or cannot have hooks, if so.
std::optional<Error> CheckShape(const Shape& shape, SlotFormat format, bool hooks = false);

// Where the parts of a shape lie at one slot width. Slots are numbered by their position after the
// header: a plain object's fixed slots are 0, 1, 2 ..., and so are the elements of a bare slot
// tail. It is a constant expression, so offsets can be compiled into a runtime's code.
struct Geometry {
  constexpr Geometry() = default;
  constexpr Geometry(const Shape& shape, SlotFormat format, bool hooks = false)
      : first_slot(CollectorSlots(shape.kind)),
        end_slot(first_slot + shape.slots),
        element_slots(shape.tail.slots),
        slot_bytes(static_cast<uint8_t>(format.bytes)),
        kind(shape.kind),
        immovable(shape.immovable),
        has_hooks(hooks) {
    bytes_offset = AlignUp(kHeaderBytes + end_slot * format.bytes, AlignmentOf(shape.bytes));
    base_size = bytes_offset + shape.bytes;
    if (shape.tail == Element{}) return;
    const uint32_t alignment =
        std::max(AlignmentOf(shape.tail.bytes), element_slots > 0 ? format.bytes : 1);
    element_bytes_offset = AlignUp(element_slots * format.bytes, alignment);
    stride = AlignUp(element_bytes_offset + shape.tail.bytes, alignment);
    base_size = AlignUp(base_size, element_slots > 0 ? alignment : 8) + kHashBytes;
  }

  constexpr bool has_tail() const { return stride != 0; }
  constexpr uint64_t tail_offset() const { return base_size - kHashBytes; }
  constexpr uint64_t SizeOf(uint64_t length) const {
    return ObjectSize<uint64_t>(base_size, stride, length);
  }

  // Slot numbers, for Load and Store.
  constexpr size_t FixedSlot(size_t field) const { return first_slot + field; }
  constexpr size_t TailSlot(size_t element, size_t field = 0) const {
    return (tail_offset() - kHeaderBytes + element * stride) / slot_bytes + field;
  }
  // Byte offsets, for Payload.
  constexpr size_t FixedBytes() const { return bytes_offset; }
  constexpr size_t TailBytes(size_t element = 0) const {
    return tail_offset() + element * stride + element_bytes_offset;
  }

  // Whether the program may use `count` consecutive slots from `first` in an object whose tail has
  // `length` elements. They are all fixed, or all in the tail, unless nothing lies between.
  bool HasSlots(uint64_t length, size_t first, size_t count) const;

  uint32_t base_size = 0;  // With an empty tail, before rounding.
  uint32_t stride = 0;
  uint32_t first_slot = 0;
  uint32_t end_slot = 0;
  uint32_t element_slots = 0;
  uint32_t bytes_offset = 0;
  uint32_t element_bytes_offset = 0;
  uint8_t slot_bytes = 0;
  ObjectKind kind = ObjectKind::kPlain;
  bool immovable = false;
  bool has_hooks = false;  // See NativeHooks.

 private:
  static constexpr uint32_t kHeaderBytes = header::kBytes;
  static constexpr uint32_t kHashBytes = header::kTailHashBytes;

  static constexpr uint32_t CollectorSlots(ObjectKind kind) {
    if (kind == ObjectKind::kPlain) return 0;
    return (kind == ObjectKind::kEphemeron ? kEphemeronValueSlot : kReferentSlot) + 1;
  }
  static constexpr uint32_t AlignmentOf(uint32_t bytes) {
    return bytes == 0 ? 1 : std::min<uint32_t>(bytes & (~bytes + 1), kGranuleBytes);
  }
};

// Ids count up from kFirstLayoutId in order of registration, and are never reused.
using LayoutId = uint32_t;
inline constexpr LayoutId kFirstLayoutId = 2;
inline constexpr LayoutId kLastLayoutId = header::LayoutId::kMax;

// A shape registered with one heap.
struct Layout : Geometry {
  constexpr Layout() = default;
  constexpr Layout(LayoutId layout_id, const Geometry& geometry)
      : Geometry(geometry),
        empty_header(header::Make<uint64_t>(layout_id, 0)),
        empty_size(geometry.SizeOf(0)),
        inline_base_size(base_size + (immovable || has_hooks ? kFitsNoBuffer : 0)),
        inline_empty_size(InlineSizeOf(0)) {}

  constexpr LayoutId id() const { return header::LayoutId::Get(empty_header); }

  constexpr uint64_t InlineSizeOf(uint64_t length) const {
    return ObjectSize<uint64_t>(inline_base_size, stride, length);
  }

  // Of an object with an empty tail.
  uint64_t empty_header = 0;
  uint64_t empty_size = 0;
  // What the inline allocation path takes for base_size and empty_size. They are too large if the
  // collector must see each object, which spares the path a test.
  uint64_t inline_base_size = 0;
  uint64_t inline_empty_size = 0;

 private:
  static constexpr uint64_t kFitsNoBuffer = uint64_t{1} << 60;
};

}  // namespace tenure

#endif  // TENURE_SPEC_LAYOUT_H_
