#include "tenure/spec/layout.h"

#include "absl/strings/str_format.h"

namespace tenure {

std::optional<Error> CheckShape(const Shape& shape, SlotFormat format, bool hooks) {
  if (shape.kind != ObjectKind::kPlain && (hooks || shape.immovable)) {
    return Error{"a reference object can neither be immovable nor have native hooks"};
  }
  const uint64_t fixed = uint64_t{shape.slots} * format.bytes + shape.bytes;
  if (fixed > kMaxFixedBytes) {
    return Error{absl::StrFormat("the fixed fields take %d bytes; the limit is %d, so use a tail",
                                 fixed, kMaxFixedBytes)};
  }
  const uint64_t element = uint64_t{shape.tail.slots} * format.bytes + shape.tail.bytes;
  if (element > kMaxElementBytes) {
    return Error{absl::StrFormat("a tail element takes %d bytes; the limit is %d", element,
                                 kMaxElementBytes)};
  }
  return std::nullopt;
}

bool Geometry::HasSlots(uint64_t length, size_t first, size_t count) const {
  if (count == 0) return true;
  if (first < first_slot) return false;
  if (first < end_slot) {
    const size_t fixed = end_slot - first;
    return count <= fixed || HasSlots(length, end_slot, count - fixed);
  }
  if (element_slots == 0 || first < TailSlot(0) || first >= TailSlot(length)) return false;
  const size_t pitch = stride / slot_bytes;
  if (pitch == element_slots) return count <= TailSlot(length) - first;
  const size_t field = (first - TailSlot(0)) % pitch;
  return field < element_slots && count <= element_slots - field;
}

}  // namespace tenure
