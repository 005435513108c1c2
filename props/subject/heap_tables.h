// The part of the adapter for Tenure's heaps that does not depend on the heap's type.

#ifndef TENURE_PROPS_SUBJECT_HEAP_TABLES_H_
#define TENURE_PROPS_SUBJECT_HEAP_TABLES_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "props/subject/subject.h"

namespace tenure::props {

// A layout, and the way from the oracle's numbering of slots and bytes to the heap's.
struct HeapType {
  size_t Slot(uint64_t slot) const;
  // How many of `count` slots from `slot` lie side by side.
  uint64_t Run(uint64_t slot, uint64_t count) const;
  // `payload` gives the address at one of the layout's byte offsets.
  void VisitPayload(uint64_t length, absl::FunctionRef<std::byte*(size_t)> payload,
                    PayloadVisitor visit) const;

  // With hooks, the serial number follows the shape's fixed bytes.
  static Shape ShapeInHeap(Shape shape, Hooks hooks);
  size_t SerialOffset() const { return layout.FixedBytes() + shape.bytes; }

  TypeId id = 0;
  Shape shape;
  Layout layout;
  Hooks hooks = Hooks::kNone;
};

uint32_t ReadSerial(const std::byte* at);

// Slots that lie side by side at both ends of a copy, in the heap's numbering.
struct CopyRun {
  size_t from;
  size_t to;
  size_t count;
};

// In an order that is right when the two ranges overlap.
std::vector<CopyRun> SplitCopy(const HeapType& from_type, uint64_t from, const HeapType& to_type,
                               uint64_t to, uint64_t count);

// Where one root is kept.
struct RootCell {
  bool in_source() const { return holder >= Holder::kSource; }

  Holder holder = Holder::kHandle;
  Handle handle;  // Made on first use.
  LocalLink* local = nullptr;
  const Actor* local_owner = nullptr;
  uint64_t range = 0;  // The object's word, or an address inside it.
};

struct HeapTables {
  const HeapType& TypeOf(LayoutId layout) const { return types[type_by_layout.at(layout)]; }
  TypeId AddType(const Shape& shape, const Layout& layout, Hooks hooks);

  SlotFormat format;
  std::deque<HeapType> types;
  std::vector<TypeId> type_by_layout;
  std::vector<RootCell> roots;
  std::vector<Pin> pins;
  std::vector<WeakHandle> weak_handles;  // Empty for an entry of the weak table.
  std::vector<RawWord> weak_table;
  std::vector<QueueId> queues;
  std::function<RawWord(Root)> peek_source_root;
  std::function<RawWord(uint32_t serial, size_t slot)> peek_native_slot;
};

class HeapView final : public View {
 public:
  HeapView(const HeapTables& tables, const Inspector& inspector)
      : tables_(tables), inspector_(inspector) {}

  RawWord PeekRoot(Root root) const override;
  RawWord PeekPin(PinId pin) const override;
  RawWord PeekWeak(WeakId weak) const override;
  std::vector<RawWord> DueFinalizers() const override;
  std::vector<RawWord> Enqueued(QueueNumber queue) const override;
  std::optional<Sighting> Find(RawWord word) const override;
  void PeekSlots(const Sighting& object, std::span<RawWord> slots) const override;
  void VisitPayload(const Sighting& object, PayloadVisitor visit) const override;
  void ForEachObject(absl::FunctionRef<void(const Sighting&)> visit) const override;
  Picture Draw(const std::vector<RawWord>& objects) const override {
    return inspector_.Draw(objects);
  }
  std::optional<Error> Verify() const override;

 private:
  Sighting Sight(const ObjectInfo& info) const;

  const HeapTables& tables_;
  const Inspector& inspector_;
};

// Element `index`, which comes into being if need be.
template <class T>
T& Grown(std::vector<T>& table, size_t index) {
  if (index >= table.size()) table.resize(index + 1);
  return table[index];
}

}  // namespace tenure::props

#endif  // TENURE_PROPS_SUBJECT_HEAP_TABLES_H_
