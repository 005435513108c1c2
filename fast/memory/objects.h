#ifndef TENURE_FAST_MEMORY_OBJECTS_H_
#define TENURE_FAST_MEMORY_OBJECTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tenure/fast/memory/layout_table.h"
#include "tenure/fast/memory/offset.h"
#include "tenure/fast/sync/atomic.h"
#include "tenure/spec/arithmetic.h"
#include "tenure/spec/colours.h"
#include "tenure/spec/header.h"

namespace tenure::fast::inline TENURE_BUILD {

// The part of an object that a scan is limited to.
struct Window {
  Offset begin = 0;
  Offset end = std::numeric_limits<Offset>::max();
};

// Reads and writes objects, with no barrier. Small, so that a hot loop keeps its own copy.
// `Word` is the slot's type, which only such loops know at compile time.
class Objects {
 public:
  Objects(std::byte* base, const Geometry* layouts, SlotFormat format, bool coloured)
      : base_(base),
        layouts_(layouts),
        format_(format),
        offset_mask_(~(coloured ? colour::kBoth : 0)) {}

  SlotFormat format() const { return format_; }
  std::byte* Address(Offset offset) const { return base_ + offset; }
  template <class T>
  AtomicRef<T> At(Offset offset) const {
    return AtomicRef<T>(*reinterpret_cast<T*>(Address(offset)));
  }
  void Prefetch(Offset offset) const { __builtin_prefetch(Address(offset)); }

  // Calls body.operator()<Word>() for this heap's slots.
  template <class Body>
  decltype(auto) WithWord(Body body) const {
    if (format_.wide()) return body.template operator()<uint64_t>();
    return body.template operator()<uint32_t>();
  }

  // The object that `word` refers to, or did if its colour is stale; 0 for null or an immediate.
  template <class Word>
  Offset Decode(Word word) const {
    const uint64_t plain = sizeof(Word) == sizeof(uint64_t) ? word & offset_mask_ : word;
    return (word & format_.immediate_mask) == 0 ? Decompress<uint64_t>(plain, format_.shift) : 0;
  }
  uint64_t Encode(Offset object) const { return Compress<uint64_t>(object, format_.shift); }

  template <class Word>
  Offset Target(Offset slot, std::memory_order order = kRelaxed) const {
    return Decode(At<Word>(slot).Load(order));
  }
  template <class Word>
  void SetTarget(Offset slot, Offset target) const {
    At<Word>(slot).Store(static_cast<Word>(Encode(target)), kRelaxed);
  }
  // Keeps the colour of a slot that refers to `from`.
  template <class Word>
  void Retarget(Offset slot, Offset from, Offset to) const {
    At<Word>(slot).Store(At<Word>(slot).Load(kRelaxed) ^ static_cast<Word>(Encode(from ^ to)),
                         kRelaxed);
  }
  uint64_t ReadSlot(Offset slot) const {
    return WithWord([&]<class Word>() -> uint64_t { return At<Word>(slot).Load(kRelaxed); });
  }
  Offset SlotOf(Offset object, size_t slot) const {
    return object + header::kBytes + slot * format_.bytes;
  }

  uint64_t Header(Offset object) const { return At<uint64_t>(object).Load(kRelaxed); }
  void SetHeader(Offset object, uint64_t word) const { At<uint64_t>(object).Store(word, kRelaxed); }

  const Geometry& GeometryOf(uint64_t word) const { return layouts_[header::LayoutId::Get(word)]; }
  // Without a tail the length bits hold the hash, but then the stride is 0.
  uint64_t SizeOf(uint64_t word) const {
    return GeometryOf(word).SizeOf(header::Length::Get(word));
  }
  uint64_t LengthOf(uint64_t word) const {
    return GeometryOf(word).has_tail() ? header::Length::Get(word) : 0;
  }
  static bool IsFiller(uint64_t word) { return header::LayoutId::Get(word) == kFillerLayout; }
  static bool HasSlots(const Geometry& geometry) {
    return (geometry.end_slot | geometry.element_slots) != 0;
  }
  AtomicRef<uint32_t> TailHash(Offset object, uint64_t word) const {
    return At<uint32_t>(object + SizeOf(word) - header::kTailHashBytes);
  }

  void WriteFiller(Offset begin, Offset end) const {
    if (begin == end) return;
    SetHeader(begin, header::Make<uint64_t>(kFillerLayout, (end - begin) / kGranuleBytes - 1));
  }

  // Where a scan starts if it treats a referent as strong; the program's slots start at first_slot.
  static uint32_t FirstTracedSlot(const Geometry& geometry) {
    return geometry.kind == ObjectKind::kPlain ? 0 : kReferentSlot;
  }

  // Calls visit(begin, end) for each run of adjacent slots inside `window`, from slot `first` on.
  // A run may be empty, with `begin` beyond `end`.
  template <class Word, class Visit>
  [[gnu::always_inline]] void ForEachSlotRun(Offset object, uint64_t word, uint32_t first,
                                             Window window, Visit visit) const {
    const auto visit_part = [&](Offset begin, Offset end) __attribute__((always_inline)) {
      visit(std::max(begin, window.begin), std::min(end, window.end));
    };
    const Geometry& geometry = GeometryOf(word);
    const Offset slots = object + header::kBytes;
    visit_part(slots + first * sizeof(Word), slots + geometry.end_slot * sizeof(Word));
    if (geometry.element_slots == 0) [[likely]] {
      return;
    }
    const uint64_t stride = geometry.stride;
    const uint64_t run = geometry.element_slots * sizeof(Word);
    Offset element = object + geometry.tail_offset();
    const Offset end = std::min(element + header::Length::Get(word) * stride, window.end);
    if (run == stride) return visit_part(element, end);
    if (window.begin > element) element += (window.begin - element) / stride * stride;
    for (; element < end; element += stride) visit_part(element, element + run);
  }

  template <class Word, class Visit>
  [[gnu::always_inline]] void ForEachSlot(Offset object, uint64_t word, uint32_t first,
                                          Window window, Visit visit) const {
    ForEachSlotRun<Word>(object, word, first, window,
                         [&](Offset begin, Offset end) __attribute__((always_inline)) {
                           for (Offset slot = begin; slot < end; slot += sizeof(Word)) visit(slot);
                         });
  }

  // Every slot that can hold a reference, weak ones included.
  template <class Word, class Visit>
  [[gnu::always_inline]] void ForEachSlot(Offset object, uint64_t word, Window window,
                                          Visit visit) const {
    ForEachSlot<Word>(object, word, FirstTracedSlot(GeometryOf(word)), window, visit);
  }

  // In the checked build, or if `always`, makes dead memory read as no valid header or payload.
  void Poison(Offset begin, Offset end, bool always = false) const {
    if (kChecked || always) std::fill(Address(begin), Address(end), std::byte{0xde});
  }

 private:
  std::byte* base_;
  const Geometry* layouts_;
  SlotFormat format_;
  uint64_t offset_mask_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MEMORY_OBJECTS_H_
