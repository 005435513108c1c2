// Checks the memory models on litmus tests whose outcomes are well known, and that each planted
// mistake in a protocol shows under just the models that allow it to.

#include <gtest/gtest.h>

#include <iostream>
#include <set>

#include "tenure/spec/proofs/memory/protocols.h"

namespace tenure::proofs {
namespace {

using enum MemoryModel;
using Models = std::set<MemoryModel>;

constexpr Order kRelaxed = std::memory_order_relaxed;
constexpr Order kAcquire = std::memory_order_acquire;
constexpr Order kRelease = std::memory_order_release;

Models Violating(const Protocol& protocol) {
  Models models;
  for (const MemoryModel model : {kSequential, kTso, kCpp}) {
    if (const std::optional<std::string> execution = protocol.FindViolation(model)) {
      if (models.empty()) std::cout << *execution;
      models.insert(model);
    }
  }
  return models;
}

class KnownOutcome : public testing::Test {
 protected:
  Models Allowing(const Term& outcome) {
    return Violating({"The expectation", l_, outcome, {!outcome}});
  }

  // Writes x, then y. The reader, and any thread in between, come after.
  void Send(Order data, Order flag) {
    l_.BeginThread("sender");
    l_.Store(x_, 1, data);
    l_.Store(y_, 1, flag);
  }
  Term MissesData(uint64_t flag_value, Order flag) {
    l_.BeginThread("receiver");
    const Term saw_flag = l_.Load(y_, flag) == flag_value;
    return saw_flag && l_.Load(x_, kRelaxed) == 0;
  }

  Litmus l_;
  const Cell x_ = l_.NewCell("x", 0);
  const Cell y_ = l_.NewCell("y", 0);
};

TEST_F(KnownOutcome, StoreBuffering) {
  l_.BeginThread("a");
  l_.Store(x_, 1, kRelease);
  const Word y = l_.Load(y_, kAcquire);
  l_.BeginThread("b");
  l_.Store(y_, 1, kRelease);
  EXPECT_EQ(Allowing(y == 0 && l_.Load(x_, kAcquire) == 0), Models({kTso, kCpp}));
}

TEST_F(KnownOutcome, LoadBuffering) {
  l_.BeginThread("a");
  const Word x = l_.Load(x_, kRelaxed);
  l_.Store(y_, 1, kRelaxed);
  l_.BeginThread("b");
  const Word y = l_.Load(y_, kRelaxed);
  l_.Store(x_, 1, kRelaxed);
  EXPECT_EQ(Allowing(x == 1 && y == 1), Models({kCpp}));
}

TEST_F(KnownOutcome, MessageWithReleaseAndAcquire) {
  Send(kRelaxed, kRelease);
  EXPECT_EQ(Allowing(MissesData(1, kAcquire)), Models());
}

TEST_F(KnownOutcome, MessageWithoutRelease) {
  Send(kRelaxed, kRelaxed);
  EXPECT_EQ(Allowing(MissesData(1, kAcquire)), Models({kCpp}));
}

TEST_F(KnownOutcome, MessageWithoutAcquire) {
  Send(kRelaxed, kRelease);
  EXPECT_EQ(Allowing(MissesData(1, kRelaxed)), Models({kCpp}));
}

TEST_F(KnownOutcome, ReadModifyWriteContinuesARelease) {
  Send(kRelaxed, kRelease);
  l_.BeginThread("between");
  l_.CompareExchange(y_, 1, 2, kRelaxed);
  EXPECT_EQ(Allowing(MissesData(2, kAcquire)), Models());
}

TEST_F(KnownOutcome, LoadAndStoreDoNotContinueARelease) {
  Send(kRelaxed, kRelease);
  l_.BeginThread("between");
  l_.If(l_.Load(y_, kRelaxed) == 1, [&] { l_.Store(y_, 2, kRelaxed); });
  EXPECT_EQ(Allowing(MissesData(2, kAcquire)), Models({kCpp}));
}

TEST_F(KnownOutcome, ReadsOfOneCellDoNotGoBack) {
  Send(kRelaxed, kRelaxed);
  l_.BeginThread("reader");
  const Word first = l_.Load(x_, kRelaxed);
  EXPECT_EQ(Allowing(first == 1 && l_.Load(x_, kRelaxed) == 0), Models());
}

TEST_F(KnownOutcome, OneExchangeWins) {
  l_.BeginThread("a");
  const Word first = l_.Exchange(x_, 1, kRelaxed);
  l_.BeginThread("b");
  EXPECT_EQ(Allowing(first == 0 && l_.Exchange(x_, 2, kRelaxed) == 0), Models());
}

TEST_F(KnownOutcome, UnorderedPlainAccessIsARace) {
  Send(kPlain, kRelease);
  EXPECT_EQ(Allowing(MissesData(1, kAcquire)), Models({kCpp}));
}

const Program& Store() { return ShippedProgram(Operation::kStore); }
const Program& Load() { return ShippedProgram(Operation::kLoad); }

// The barrier reads a dirty card while its store is still buffered, and the refiner cleans the card
// and reads the old value. This is what a fence is for in collectors that have one table.
TEST(ProtocolFault, SweepWithoutHandshake) {
  EXPECT_EQ(Violating(TableSwap(Store(), Handshake::kNone)), Models({kTso, kCpp}));
}

TEST(ProtocolFault, RelaxedHandshake) {
  EXPECT_EQ(Violating(TableSwap(Store(), Handshake::kRelaxed)), Models({kCpp}));
}

TEST(ProtocolFault, RefinerLoadsRelaxed) {
  EXPECT_EQ(Violating(Publication(Store(), Load(), Collectors::kRefinerLoadsRelaxed)),
            Models({kCpp}));
}

TEST(ProtocolFault, MarkerIgnoresTams) {
  EXPECT_EQ(Violating(Publication(Store(), Load(), Collectors::kMarkerIgnoresTams)),
            Models({kCpp}));
}

}  // namespace
}  // namespace tenure::proofs
