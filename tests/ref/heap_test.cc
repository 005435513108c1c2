// What `ref` checks beyond the conformance suite.

#include "tenure/ref/heap.h"

#include <gmock/gmock.h>

namespace tenure {
namespace {

using Heap = RefHeap<>;

class RefDeathTest : public testing::Test {
 protected:
  const std::unique_ptr<Heap> heap_ = Heap::Create({}).value();
  const Layout pair_ = heap_->RegisterLayout({.slots = 2}).value();
  Heap::Mutator m_{*heap_};
};

TEST_F(RefDeathTest, AReleasedHandleCannotBeUsed) {
  const Handle handle = m_.NewHandle(m_.Allocate(pair_));
  m_.Release(handle);
  EXPECT_DEATH(m_.Get(handle), "has been released");
  EXPECT_DEATH(m_.Release(handle), "has been released");
  EXPECT_DEATH(m_.Get(Pin()), "is empty");
}

TEST_F(RefDeathTest, AQueueMustBeTheHeapsOwn) {
  const Layout weak = heap_->RegisterLayout({.kind = ObjectKind::kWeak}).value();
  EXPECT_DEATH(m_.NewReference(weak, {}, QueueId{1}), "queue");
  EXPECT_DEATH(m_.TakeCleared(QueueId{1}), "queue");
}

TEST_F(RefDeathTest, RuntimeBitsMustFit) {
  EXPECT_DEATH(m_.SetRuntimeBits(m_.Allocate(pair_), 8), "runtime bits");
}

TEST_F(RefDeathTest, AStaleRootIsFoundByTheNextCollection) {
  Local local(m_);
  const Heap::Value object = m_.Allocate(pair_);
  m_.Collect(Collection::kFull);
  m_.Allocate(pair_);
  local = object;
  EXPECT_DEATH(m_.Collect(Collection::kFull), std::string(misuse::kStale));
}

TEST(Verify, NamesTheInvariantThatIsBroken) {
  ref::Objects objects(Narrow<>::kFormat);
  ref::RootSet roots;
  const auto verdict = [&] {
    return ref::HeapInspector(objects, roots).Verify().value_or(Error()).message;
  };
  const Layout pair = objects.Register({.slots = 2}).value();
  const ref::Word holder = objects.New(pair, 0);
  const ref::Word held = objects.New(pair, 0);
  objects.graph().SlotsOf(holder)[1] = held;
  EXPECT_EQ(verdict(), "");
  objects.graph().Sweep([&](ref::Word object) { return object == held; });
  EXPECT_THAT(verdict(), testing::StartsWith("NoDanglingSlot"));
  objects.graph().SlotsOf(holder)[1] = 0;
  EXPECT_THAT(verdict(), testing::StartsWith("UsedBytes"));
}

}  // namespace
}  // namespace tenure
