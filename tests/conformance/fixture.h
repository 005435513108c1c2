#ifndef TENURE_TESTS_CONFORMANCE_FIXTURE_H_
#define TENURE_TESTS_CONFORMANCE_FIXTURE_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <string_view>
#include <vector>

#include "tests/conformance/any_heap.h"

namespace tenure {

template <class Slots>
void PrintTo(Value<Slots> value, std::ostream* out) {
  *out << "word " << value.word();
}

}  // namespace tenure

namespace tenure::test {

// Such as "G1Checked_Wide".
void PrintTo(const HeapType& type, std::ostream* out);

std::vector<HeapType> HeapTypesWhere(bool (*wanted)(const HeapType&));

// A heap, and the layouts that most tests need.
struct Runtime {
  Runtime(const HeapType& type, std::string_view flags);

  Layout Register(const Shape& shape) const { return heap->RegisterLayout(shape).value(); }
  uint64_t Count(Event event) const { return heap->stats().events[event]; }
  uint64_t Pauses() const;

  const std::unique_ptr<AnyHeap> heap;
  const Layout cell = Register({.slots = 2, .bytes = 8});  // The bytes hold a number.
  const Layout array = Register({.tail = kSlotTail});
  const Layout bytes = Register({.tail = kByteTail});
  const Layout link = Register({.slots = 1, .tail = kByteTail});
  const Layout soft = Register({.kind = ObjectKind::kSoft});
  const Layout weak = Register({.kind = ObjectKind::kWeak});
  const Layout phantom = Register({.kind = ObjectKind::kPhantom});
  const Layout ephemeron = Register({.kind = ObjectKind::kEphemeron});
};

// One mutator of a Runtime. Every helper that makes an object is a safepoint, so its result goes
// into a variable before it is passed along with another reference.
class Program {
 public:
  explicit Program(const Runtime& runtime) : runtime_(runtime), m_(runtime.heap->Attach()) {}

  AnyMutator* operator->() const { return m_.get(); }
  AnyMutator& operator*() const { return *m_; }

  Value NewCell(uint64_t number) const;
  uint64_t NumberOf(Value cell) const;
  uint64_t NumberAt(Value holder, size_t slot) const { return NumberOf(m_->Load(holder, slot)); }
  void StoreNewCell(Value holder, size_t slot, uint64_t number) const;

  // Allocates garbage whose bytes are not zero.
  void Churn(uint64_t bytes) const;
  // Runs each kind of collection in turn, and `check` after each.
  void CollectEveryWay(const std::function<void()>& check) const;
  // How many objects a full collection leaves.
  size_t CountSurvivors() const;
  // Prepends links of `bytes` to `list` until one is refused, and gives their number.
  size_t FillHeap(Local<AnyMutator>& list, size_t bytes) const;

  // Runs `body` on that many new threads, each with its own mutator, and waits outside the heap.
  void RunThreads(size_t count, const std::function<void(const Program&, size_t)>& body) const;

 private:
  const Runtime& runtime_;
  const std::unique_ptr<AnyMutator> m_;
};

// Small regions, so that small tests cross them.
inline constexpr std::string_view kSmallHeap =
    "-Xmx4m -XX:G1HeapRegionSize=32k -XX:ParallelGCThreads=2 -XX:+VerifyHeap";

// For tests that make their own heaps.
using AnyCollector = testing::TestWithParam<HeapType>;

// For tests that need one small heap and one mutator.
class SmallHeap : public AnyCollector {
 protected:
  const Runtime rt_{GetParam(), kSmallHeap};
  const Program m_{rt_};
};

// Each immediate of the format that differs from `reference` in one bit, and the one with all set.
std::vector<Value> ImmediatesLike(Value reference, SlotFormat format);

}  // namespace tenure::test

#endif  // TENURE_TESTS_CONFORMANCE_FIXTURE_H_
