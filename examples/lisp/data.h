// The Lisp's values. An integer is an immediate, the empty list and false are null, and all else is
// an object. A function that allocates keeps its own arguments safe, and its caller must root any
// other Value that it needs afterwards.

#ifndef TENURE_EXAMPLES_LISP_DATA_H_
#define TENURE_EXAMPLES_LISP_DATA_H_

#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "tenure/spec/collector.h"

namespace lisp {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `Heap` has one tag bit.
template <tenure::Collector Heap>
class Data {
 public:
  using Value = typename Heap::Value;
  using Local = tenure::Local<typename Heap::Mutator>;

  explicit Data(Heap& heap) : heap_(heap), m_(heap) {}

  typename Heap::Mutator& m() { return m_; }

  bool Is(Value value, const tenure::Layout& layout) {
    return value.is_reference() && m_.LayoutOf(value) == layout.id();
  }
  Value Expect(Value value, const tenure::Layout& layout, const char* what) {
    if (!Is(value, layout)) throw Error(std::string("expected ") + what);
    return value;
  }

  // Of 31 bits, at either slot width.
  static Value Integer(int64_t number) {
    if (number < INT32_MIN / 2 || number > INT32_MAX / 2) throw Error("integer overflow");
    return Value::FromWord(static_cast<uint32_t>(number) << 1 | 1);
  }
  static int64_t IntegerOf(Value value) {
    if (!value.is_immediate()) throw Error("expected an integer");
    return static_cast<int32_t>(value.word()) >> 1;
  }

  Value New(const tenure::Layout& layout, size_t length = 0) {
    return Checked(m_.Allocate(layout, length));
  }
  // For pairs, closures and frames.
  Value Join(const tenure::Layout& layout, Value first, Value second) {
    const Local held_first(m_, first);
    const Local held_second(m_, second);
    const Value object = New(layout);
    m_.Store(object, 0, held_first);
    m_.Store(object, 1, held_second);
    return object;
  }
  Value Cons(Value first, Value rest) { return Join(pair, first, rest); }
  Value Car(Value list) { return m_.Load(Expect(list, pair, "a pair"), 0); }
  Value Cdr(Value list) { return m_.Load(Expect(list, pair, "a pair"), 1); }
  Value Nth(Value list, int n) {
    for (; n > 0; --n) list = Cdr(list);
    return Car(list);
  }

  // Symbols are immovable and never freed, so a Value that holds one needs no root.
  Value Intern(const std::string& name) {
    Value& known = symbols_[name];
    if (!known.is_null()) return known;
    known = New(symbol, name.size());
    m_.NewHandle(known);
    std::memcpy(m_.Payload(known, symbol.TailBytes()), name.data(), name.size());
    return known;
  }
  std::string NameOf(Value name) {
    return {reinterpret_cast<const char*>(m_.Payload(name, symbol.TailBytes())), m_.Length(name)};
  }

  // A weak table is a vector of chains of ephemerons. Its keys are compared by identity.
  Value NewTable() {
    constexpr size_t kBuckets = 64;
    return New(table, kBuckets);
  }
  Value Lookup(Value in, Value key) {
    for (Value at = m_.Load(in, BucketOf(in, key)); !at.is_null(); at = Next(at)) {
      if (m_.Referent(at) == key) return m_.EphemeronValue(at);
    }
    return {};
  }
  void Insert(Value in, Value key, Value value) {
    const size_t bucket = BucketOf(in, key);
    Prune(in, bucket, key);
    const Local held(m_, in);
    const Value added = Checked(m_.NewEphemeron(entry, key, value));
    m_.Store(added, entry.FixedSlot(0), m_.Exchange(held, bucket, added));
  }
  int64_t CountEntries(Value in) {
    int64_t count = 0;
    for (size_t bucket = 0; bucket < m_.Length(in); ++bucket) count += Prune(in, bucket, {});
    return count;
  }

 private:
  tenure::Layout Register(const tenure::Shape& shape) {
    return heap_.RegisterLayout(shape).value();
  }
  static Value Checked(Value object) {
    if (object.is_null()) throw Error("out of memory");
    return object;
  }

  Value Next(Value at) { return m_.Load(at, entry.FixedSlot(0)); }
  size_t BucketOf(Value in, Value key) {
    if (key.is_null()) throw Error("the empty list cannot be a key");
    return (key.is_immediate() ? key.word() >> 1 : m_.IdentityHash(key)) % m_.Length(in);
  }
  // Unlinks the entries whose keys have died or are `unwanted`, and counts the rest.
  int64_t Prune(Value in, size_t bucket, Value unwanted) {
    int64_t kept = 0;
    Value holder = in;
    size_t slot = bucket;
    for (Value at = m_.Load(in, bucket); !at.is_null(); at = Next(at)) {
      if (m_.IsCleared(at) || (!unwanted.is_null() && m_.Referent(at) == unwanted)) {
        m_.Store(holder, slot, Next(at));
      } else {
        holder = at;
        slot = entry.FixedSlot(0);
        ++kept;
      }
    }
    return kept;
  }

  Heap& heap_;
  typename Heap::Mutator m_;
  std::map<std::string, Value> symbols_;

 public:
  const tenure::Layout pair = Register({.slots = 2});
  const tenure::Layout closure = Register({.slots = 2});    // The lambda's text, and its frame.
  const tenure::Layout primitive = Register({.slots = 1});  // Its number.
  const tenure::Layout vector = Register({.tail = tenure::kSlotTail});
  const tenure::Layout table = Register({.tail = tenure::kSlotTail});
  const tenure::Layout entry = Register({.slots = 1, .kind = tenure::ObjectKind::kEphemeron});
  // Its slot is its global value, and its runtime bits say whether it has one.
  const tenure::Layout symbol =
      Register({.slots = 1, .tail = tenure::kByteTail, .immovable = true});
};

// Counts the depth of a recursion, which must not overflow the native stack.
class Depth {
 public:
  explicit Depth(int& depth) : depth_(depth) {
    if (depth_ == kMost) throw Error("nested too deeply");
    ++depth_;
  }
  ~Depth() { --depth_; }
  Depth(const Depth&) = delete;
  Depth& operator=(const Depth&) = delete;

 private:
  static constexpr int kMost = 5000;

  int& depth_;
};

}  // namespace lisp

#endif  // TENURE_EXAMPLES_LISP_DATA_H_
