// How a program tells the collector what it holds: locals, handles, pins and root sources.

#ifndef TENURE_SPEC_ROOTS_H_
#define TENURE_SPEC_ROOTS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "tenure/spec/slots.h"

namespace tenure {

// One entry in a mutator's chain of locals.
struct LocalLink {
  LocalLink* previous;
  uint64_t word;
};

// A root for the length of a scope. A mutator's locals end in the reverse order of their starts.
template <class Mutator>
class Local {
 public:
  using Value = typename Mutator::Value;

// GCC 12 does not always see that the destructor unlinks it, and would warn in the program's code.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
  explicit Local(Mutator& mutator, Value value = {}) : mutator_(mutator) {
    link_.word = value.word();
    mutator_.PushLocal(link_);
  }
#pragma GCC diagnostic pop
  ~Local() { mutator_.PopLocal(link_); }
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;

  Local& operator=(Value value) {
    link_.word = value.word();
    return *this;
  }
  Value get() const { return Value::FromWord(static_cast<typename Value::Word>(link_.word)); }
  operator Value() const { return get(); }

 private:
  Mutator& mutator_;
  LocalLink link_;
};

// Names a word outside the heap, from its creation until it is released. Any mutator may use it.
// What is still held when the heap is destroyed goes with it.
template <class Strength>
struct BasicHandle {
  uint64_t* cell = nullptr;

  friend bool operator==(BasicHandle, BasicHandle) = default;
};

// Keeps its value alive.
using Handle = BasicHandle<struct StrongTag>;
// Cleared with the phantom references: once its object is unreachable even through finalizers.
using WeakHandle = BasicHandle<struct WeakTag>;
// Keeps its object alive and where it is, so that its word and its payload pointers stay good.
using Pin = BasicHandle<struct PinTag>;

// Where cleared reference objects wait, as roots, until the program takes them.
enum class QueueId : uint32_t { kNone = 0 };

template <class Slots>
class RootVisitor {
 public:
  // `root` is rewritten before the pause ends, so it must stay where it is until then. Reporting
  // it more than once is harmless.
  virtual void Visit(Value<Slots>& root) = 0;
  // Keeps `value` alive and where it is for this pause.
  virtual void VisitPinned(Value<Slots> value) = 0;
  // Does the same for each object that an aligned word in `range` seems to refer to, as a Value
  // or as a pointer to any of its bytes. The range may hold anything, and is not written.
  virtual void VisitAmbiguous(std::span<const std::byte> range) = 0;

 protected:
  ~RootVisitor() = default;
};

// Reports a runtime's own stacks and tables. It is called in pauses, before anything moves, on
// any thread, and must not use the heap.
template <class Slots>
using RootSource = std::function<void(RootVisitor<Slots>&)>;

// Gives null for an object that has died, and otherwise where it is now. Null and immediates are
// given back as they are.
template <class Slots>
using Whereabouts = std::function<Value<Slots>(Value<Slots>)>;

// Sweeps a runtime's own weak table: it asks once about each value, and keeps the answer in its
// place. It is called as a RootSource is, any number of times a pause. Objects die with the
// phantom references.
template <class Slots>
using WeakSource = std::function<void(const Whereabouts<Slots>&)>;

enum class RootSourceId : uint64_t {};

// What a layout whose objects own something outside the heap adds to its Shape. Either may be
// empty. Each is given an object's fixed bytes, which are zero until the program has set them.
template <class Slots>
struct NativeHooks {
  // Called once for each object, on a copy of the bytes: at some mutator's safepoint after the
  // pause in which not even a finalizer could reach it, or else when the heap is destroyed. It must
  // not use a mutator.
  std::function<void(std::span<const std::byte>)> destroy;
  // Reports the values that the object keeps outside the heap, as a RootSource does. They live as
  // long as it does. The program reads and writes them with no barrier, but only while it is in the
  // heap and can reach the object.
  std::function<void(std::span<const std::byte>, RootVisitor<Slots>&)> trace;
};

// While it lives, the mutator is outside the heap: pauses do not wait for it, and it must not
// touch any object but the payload of a pinned one. Both ends are safepoints.
template <class Mutator>
class Blocking {
 public:
  explicit Blocking(Mutator& mutator) : mutator_(mutator) { mutator_.Leave(); }
  ~Blocking() { mutator_.Enter(); }
  Blocking(const Blocking&) = delete;
  Blocking& operator=(const Blocking&) = delete;

 private:
  Mutator& mutator_;
};

}  // namespace tenure

#endif  // TENURE_SPEC_ROOTS_H_
