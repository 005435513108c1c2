// The verifier can fail: each test damages the heap by writing around the interface.

#include <cstring>

#include "gmock/gmock.h"
#include "tests/g1/fixture.h"

namespace tenure {
namespace {

using ::testing::StartsWith;
using Value = G1World::Value;

class VerifierTest : public testing::Test, protected G1World {
 protected:
  // `holder_` and its child are old, and nothing else refers to the child.
  VerifierTest() : G1World("-Xms8m -Xmx8m -XX:G1HeapRegionSize=64k" + kRepeatable) {
    const Value child = mutator.Allocate(pair);
    mutator.Store(holder_, 0, child);
    mutator.Collect(Collection::kFull);
    EXPECT_EQ(Verify(), "");
  }

  template <class T>
  void Overwrite(Value object, size_t offset, T word) {
    std::memcpy(mutator.Payload(object, offset), &word, sizeof(word));
  }
  void StoreWithoutBarriers(Value value) { Overwrite(holder_, header::kBytes, value.word()); }

  Local<Heap::Mutator> holder_{mutator, mutator.Allocate(pair)};
};

TEST_F(VerifierTest, FindsAMissingCardForAYoungObject) {
  StoreWithoutBarriers(mutator.Allocate(pair));
  EXPECT_THAT(Verify(), StartsWith("CrossRegionReferenceIsRemembered"));
}

TEST_F(VerifierTest, FindsAMissingCardForAHumongousObject) {
  StoreWithoutBarriers(mutator.Allocate(bytes, 64 * kKB));
  EXPECT_THAT(Verify(), StartsWith("CrossRegionReferenceIsRemembered"));
}

TEST_F(VerifierTest, FindsAMissingLogEntryBeforeAndAfterRemark) {
  mutator.RunCycleTo(CyclePoint::kStarted);
  const Local hidden(mutator, mutator.Load(holder_, 0));
  StoreWithoutBarriers({});
  EXPECT_THAT(Verify(), StartsWith("SnapshotIsCovered"));
  mutator.RunCycleTo(CyclePoint::kRemarked);
  EXPECT_THAT(Verify(), StartsWith("RemarkMarksAllLive"));
}

TEST_F(VerifierTest, FindsAReferenceIntoAFreeRegion) {
  const Value stale = mutator.Allocate(pair);
  mutator.Collect(Collection::kYoung);
  StoreWithoutBarriers(stale);
  EXPECT_THAT(Verify(), StartsWith("NoReferenceIntoFreeRegion"));
}

TEST_F(VerifierTest, FindsAReferenceIntoTheMiddleOfAnObject) {
  StoreWithoutBarriers(Value::FromWord(holder_.get().word() + 1));
  EXPECT_THAT(Verify(), StartsWith("ReferencesAreObjects"));
}

TEST_F(VerifierTest, FindsAHeaderThatIsStillClaimed) {
  Overwrite(holder_, 0, header::Kept::Set<uint64_t>(pair.empty_header, 1));
  EXPECT_THAT(Verify(), StartsWith("OneVersionOfEachObject"));
}

TEST_F(VerifierTest, FindsAnObjectThatOverrunsItsRegion) {
  Overwrite(holder_, 0, header::Make<uint64_t>(bytes.id(), kMB));
  EXPECT_THAT(Verify(), StartsWith("RegionIsWalkable"));
}

}  // namespace
}  // namespace tenure
