// Gives the nodes of a Graph their layouts, headers and payloads.
//
// An object's slots are its node's 64-bit words, whatever the slot format. Its extra bytes are an
// image of the object as layout.h draws it, in which the slots' places stay unused. So sizes, slot
// numbers and payload offsets are those of any other collector. An object with native hooks has one
// more slot, its last, through which a collection links it to what it holds outside the heap.

#ifndef TENURE_REF_OBJECTS_H_
#define TENURE_REF_OBJECTS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "tenure/ref/graph.h"
#include "tenure/ref/natives.h"
#include "tenure/spec/inspector.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/result.h"

namespace tenure::ref {

// Any thread may call Register. The rest is for the thread whose turn it is.
class Objects {
 public:
  explicit Objects(SlotFormat format) : format_(format) {}

  Result<Layout> Register(const Shape& shape, WordHooks hooks = {});
  const Layout& FindLayout(LayoutId id);

  // Null if the system has no memory for it.
  Word New(const Layout& layout, uint64_t length);
  // All but the header and the hash. Both have the same layout and length.
  void CopyContents(Word from, Word to);
  // Frees them, and gives how many had native hooks.
  uint64_t Sweep(const std::function<bool(Word)>& is_dead);
  // Of an object with native hooks.
  Reported HeldBy(Word object) {
    return natives_.Trace(LayoutOf(object).id(), FixedBytesOf(object));
  }
  Natives& natives() { return natives_; }
  SlotFormat format() const { return format_; }

  Graph& graph() { return graph_; }
  // The sum of the objects' sizes.
  uint64_t used() const { return used_; }

  // Whether `word` is null, an immediate, or an object that has not been freed.
  bool IsValue(Word word) const {
    return !IsReferenceWord(word, format_.immediate_mask) || graph_.Contains(word);
  }
  void RequireValue(Word word) const;
  void RequireObject(Word word) const;

  uint64_t& HeaderOf(Word object) {
    return *reinterpret_cast<uint64_t*>(graph_.ExtraBytesOf(object));
  }
  const Layout& LayoutOf(Word object) {
    return FindLayout(header::LayoutId::Get(HeaderOf(object)));
  }
  uint64_t LengthOf(Word object);
  uint64_t SizeOf(Word object) { return LayoutOf(object).SizeOf(LengthOf(object)); }
  uint32_t TakeHash(Word object);
  ObjectInfo Describe(Word object);

 private:
  const std::byte* FixedBytesOf(Word object) {
    return graph_.ExtraBytesOf(object) + LayoutOf(object).FixedBytes();
  }
  uint32_t PeekHash(Word object);
  uint32_t& TailHashOf(Word object);

  const SlotFormat format_;
  Graph graph_;
  Natives natives_;
  uint64_t used_ = 0;
  uint32_t last_hash_ = 0;
  std::vector<const Layout*> known_;  // A prefix of registered_, read without its lock.

  std::mutex mutex_;
  std::deque<Layout> registered_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_OBJECTS_H_
