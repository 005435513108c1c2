#include "props/subject/heap_tables.h"

#include <algorithm>
#include <cstring>

namespace tenure::props {
namespace {

// What a damaged header's layout reads as.
constexpr TypeId kUnknownType = UINT32_MAX;

}  // namespace

Shape HeapType::ShapeInHeap(Shape shape, Hooks hooks) {
  if (hooks != Hooks::kNone) shape.bytes += sizeof(uint32_t);
  if (hooks == Hooks::kTraced) shape.slots = 0;
  return shape;
}

uint32_t ReadSerial(const std::byte* at) {
  uint32_t serial = 0;
  std::memcpy(&serial, at, sizeof(serial));
  return serial;
}

size_t HeapType::Slot(uint64_t slot) const {
  if (slot < shape.slots) return layout.FixedSlot(slot);
  slot -= shape.slots;
  return layout.TailSlot(slot / shape.tail.slots, slot % shape.tail.slots);
}

uint64_t HeapType::Run(uint64_t slot, uint64_t count) const {
  if (slot < shape.slots) return std::min(count, shape.slots - slot);
  if (shape.tail.bytes == 0) return count;
  return std::min(count, shape.tail.slots - (slot - shape.slots) % shape.tail.slots);
}

void HeapType::VisitPayload(uint64_t length, absl::FunctionRef<std::byte*(size_t)> payload,
                            PayloadVisitor visit) const {
  if (shape.bytes > 0) visit({payload(layout.FixedBytes()), shape.bytes}, 0);
  const uint64_t each = shape.tail.bytes;
  if (each == 0 || length == 0) return;
  if (each == layout.stride) {
    visit({payload(layout.TailBytes()), length * each}, shape.bytes);
    return;
  }
  for (uint64_t i = 0; i < length; ++i) {
    visit({payload(layout.TailBytes(i)), each}, shape.bytes + i * each);
  }
}

std::vector<CopyRun> SplitCopy(const HeapType& from_type, uint64_t from, const HeapType& to_type,
                               uint64_t to, uint64_t count) {
  std::vector<CopyRun> runs;
  for (uint64_t done = 0; done < count; done += runs.back().count) {
    runs.push_back({from_type.Slot(from + done), to_type.Slot(to + done),
                    to_type.Run(to + done, from_type.Run(from + done, count - done))});
  }
  if (to > from) std::ranges::reverse(runs);
  return runs;
}

TypeId HeapTables::AddType(const Shape& shape, const Layout& layout, Hooks hooks) {
  const auto id = static_cast<TypeId>(types.size());
  types.push_back({id, shape, layout, hooks});
  if (layout.id() >= type_by_layout.size()) type_by_layout.resize(layout.id() + 1, kUnknownType);
  type_by_layout[layout.id()] = id;
  return id;
}

RawWord HeapView::PeekRoot(Root root) const {
  const RootCell& cell = tables_.roots[root];
  if (cell.in_source()) return tables_.peek_source_root(root);
  if (cell.holder == Holder::kLocal) return cell.local->word;
  return cell.handle == Handle() ? 0 : inspector_.PeekCell(cell.handle.cell);
}

RawWord HeapView::PeekPin(PinId pin) const { return inspector_.PeekCell(tables_.pins[pin].cell); }

RawWord HeapView::PeekWeak(WeakId weak) const {
  const uint64_t* cell = tables_.weak_handles[weak].cell;
  return cell == nullptr ? tables_.weak_table[weak] : inspector_.PeekCell(cell);
}

std::vector<RawWord> HeapView::DueFinalizers() const { return inspector_.DueFinalizers(); }

std::vector<RawWord> HeapView::Enqueued(QueueNumber queue) const {
  if (queue >= tables_.queues.size() || tables_.queues[queue] == QueueId::kNone) return {};
  return inspector_.Enqueued(tables_.queues[queue]);
}

Sighting HeapView::Sight(const ObjectInfo& info) const {
  const bool known = info.layout < tables_.type_by_layout.size();
  return {.word = info.word,
          .blueprint = {known ? tables_.type_by_layout[info.layout] : kUnknownType, info.length},
          .size = info.size,
          .offset = Decompress<uint64_t>(info.word, tables_.format.shift),
          .address = info.address,
          .hash = info.hash,
          .old = info.pool == Pool::kOld,
          .survivor = info.pool == Pool::kSurvivor,
          .moving = info.moving};
}

std::optional<Sighting> HeapView::Find(RawWord word) const {
  const std::optional<ObjectInfo> info = inspector_.Find(word);
  if (!info) return std::nullopt;
  return Sight(*info);
}

void HeapView::PeekSlots(const Sighting& object, std::span<RawWord> slots) const {
  const HeapType& type = tables_.types[object.blueprint.type];
  if (type.hooks == Hooks::kTraced) {
    const uint32_t serial = ReadSerial(object.address + type.SerialOffset());
    for (size_t i = 0; i < slots.size(); ++i) slots[i] = tables_.peek_native_slot(serial, i);
    return;
  }
  const size_t first = type.layout.first_slot;
  for (size_t i = 0; i < first; ++i) slots[i] = inspector_.PeekSlot(object.word, i);
  for (size_t i = first; i < slots.size();) {
    const size_t start = type.Slot(i - first);
    const size_t run = type.Run(i - first, slots.size() - i);
    for (size_t k = 0; k < run; ++k) slots[i++] = inspector_.PeekSlot(object.word, start + k);
  }
}

void HeapView::VisitPayload(const Sighting& object, PayloadVisitor visit) const {
  tables_.types[object.blueprint.type].VisitPayload(
      object.blueprint.length,
      [&](size_t offset) { return const_cast<std::byte*>(object.address) + offset; }, visit);
}

void HeapView::ForEachObject(absl::FunctionRef<void(const Sighting&)> visit) const {
  inspector_.ForEachObject([&](const ObjectInfo& info) { visit(Sight(info)); });
}

std::optional<Error> HeapView::Verify() const { return inspector_.Verify(); }

}  // namespace tenure::props
