#include "tenure/spec/proofs/memory/protocols.h"

#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace tenure::proofs {
namespace {

constexpr Order kRelaxed = std::memory_order_relaxed;
constexpr Order kAcquire = std::memory_order_acquire;

// Reference words: an old object that holds the slots, and a new one in another region.
constexpr uint64_t kRegionShift = 9;
constexpr uint64_t kOld = 0x200;
constexpr uint64_t kNew = 0x600;

constexpr uint64_t kClean = 0;
constexpr uint64_t kDirty = 1;
constexpr uint64_t kToYoung = 2;

struct Call {
  Cell target;
  Cell source;
  Cell card;
  uint64_t value = kNew;
};

// Performs a program's accesses on the litmus test's current thread.
class Runner {
 public:
  Runner(Litmus& litmus, const Call& call) : litmus_(litmus), call_(call) {
    const Inputs in;
    Bind(in.object.term(), Word(kOld).term());
    Bind(in.value.term(), Word(call.value).term());
    Bind(in.expected.term(), Word(0).term());
    Bind(in.immediate_mask.term(), Word(0).term());
    Bind(in.region_shift.term(), Word(kRegionShift).term());
  }

  // Gives the result, or null if there is none.
  Word Run(const Program& program) {
    Run(program.body);
    return program.result ? Word(Value(*program.result)) : Word(0);
  }

 private:
  using Kind = Instruction::Kind;

  void Bind(const Term& name, const Term& value) {
    names_.push_back(name);
    values_.push_back(value);
  }
  Term Value(const Term& term) const { return Substitute(term, names_, values_); }

  void Run(const Block& block) {
    for (const Instruction& instruction : block) Run(instruction);
  }

  void Run(const Instruction& i) {
    const bool source = i.slot == SlotName::kSource || i.slot == SlotName::kSourceAtIndex;
    const Cell slot = source ? call_.source : call_.target;
    const Word operand(Value(i.operand));
    switch (i.kind) {
      case Kind::kIf:
        return litmus_.If(Value(i.operand), [&] { Run(i.body); });
      case Kind::kRepeat:
      case Kind::kForEachCard:
        return Run(i.body);
      case Kind::kIsMarking:
        return Bind(i.result, Constant("marking", Bool()));
      case Kind::kLoad:
        return Bind(i.result, litmus_.Load(slot, i.order).term());
      case Kind::kStore:
        return litmus_.Store(slot, operand, i.order);
      case Kind::kExchange:
        return Bind(i.result, litmus_.Exchange(slot, operand, i.order).term());
      case Kind::kCompareExchange:
        return Bind(
            i.result,
            litmus_.CompareExchange(slot, Word(Value(i.expected)), operand, i.order).term());
      case Kind::kEnqueue:
        return;  // The buffer is the thread's own.
      case Kind::kIsClean:
        return Bind(i.result, litmus_.Load(call_.card, i.order) == kClean);
      case Kind::kMarkCard:
        return litmus_.Store(call_.card, kDirty, i.order);
    }
  }

  Litmus& litmus_;
  const Call call_;
  Terms names_;
  Terms values_;
};

}  // namespace

std::optional<std::string> Protocol::FindViolation(MemoryModel model) const {
  Executions executions(litmus, model);
  if (const std::optional<std::string> execution = executions.Find(wrong)) {
    return absl::StrCat(*execution, property, " is violated.\n");
  }
  if (const std::optional<std::string> execution = executions.FindRace()) {
    return absl::StrCat(*execution, "NoDataRace is violated.\n");
  }
  for (const Term& witness : witnesses) {
    if (!executions.Find(witness)) throw std::logic_error(property + " holds vacuously");
  }
  return std::nullopt;
}

Protocol TableSwap(const Program& write, Handshake handshake) {
  Protocol protocol = {"CrossRegionReferenceIsRemembered"};
  Litmus& l = protocol.litmus;
  const Cell first = l.NewCell("first slot", 0);
  const Cell second = l.NewCell("second slot", 0);
  const Cell source = l.NewCell("source slot", kNew);
  const Cell old_card = l.NewCell("card on the old table", Word::Any() & kDirty);
  const Cell new_card = l.NewCell("card on the new table", kClean);
  const Cell poll = l.NewCell("poll word", 0);
  const Cell mutex = l.NewCell("mutex", 0);
  const Cell primary = l.NewCell("primary table", 0);
  const Cell mine = l.NewCell("mutator's table", 0);

  // What the shipped handshake protects is read and written plainly.
  const Order guarded = handshake == Handshake::kMutex ? kPlain : kRelaxed;
  const auto exclusively = [&](const std::function<void()>& body) {
    handshake == Handshake::kMutex ? l.WithLock(mutex, body) : body();
  };

  l.BeginThread("mutator");
  Runner(l, {first, source, old_card}).Run(write);
  Term switched = False();
  l.If(l.Load(poll, kRelaxed) != 0, [&] {
    exclusively([&] {
      const Word table = l.Load(primary, guarded);
      l.Store(mine, table, guarded);
      switched = l.reached() && table == 1;
    });
  });
  // Optional, since by marking the card it could hide the loss of the first.
  const Term again = Fresh(Bool());
  l.If(again && switched, [&] { Runner(l, {second, source, new_card}).Run(write); });
  l.If(again && !switched, [&] { Runner(l, {second, source, old_card}).Run(write); });

  l.BeginThread("refiner");
  exclusively([&] {
    l.Store(primary, 1, guarded);
    l.Store(poll, 1, kRelaxed);
  });
  Term may_sweep = True();
  if (handshake != Handshake::kNone) exclusively([&] { may_sweep = l.Load(mine, guarded) == 1; });
  l.If(may_sweep, [&] {
    l.If(l.Load(old_card, guarded) != kClean, [&] {
      l.Store(old_card, kClean, guarded);
      const Word a = l.Load(first, kAcquire);
      const Word b = l.Load(second, kAcquire);
      l.If(a == kNew || b == kNew, [&] { l.Store(new_card, kToYoung, kRelaxed); });
      protocol.witnesses = {l.reached() && a == kNew && b == 0, l.reached() && b == kNew};
    });
  });

  protocol.witnesses.push_back(!switched);
  protocol.wrong = l.Final(old_card) == kClean && l.Final(new_card) == kClean;
  return protocol;
}

Protocol Publication(const Program& write, const Program& read, Collectors collectors) {
  constexpr uint64_t kStale = 0xdead;
  Protocol protocol = {"NewObjectIsSeenInitialised"};
  Litmus& l = protocol.litmus;
  const Cell slot = l.NewCell("slot", 0);
  const Cell staging = l.NewCell("staging slot", 0);
  const Cell relay = l.NewCell("relay slot", 0);
  const Cell card = l.NewCell("card", kClean);
  const Cell region = l.NewCell("new region's entry", kStale);
  const Cell header = l.NewCell("new object's header", kStale);
  const Cell body = l.NewCell("new object's body", kStale);
  const Cell tams = l.NewCell("new region's TAMS", kNew);

  const auto use = [&](Cell cell, Order order) {
    protocol.wrong = protocol.wrong || (l.reached() && l.Load(cell, order) == kStale);
  };
  const auto if_new = [&](const Word& word, const std::function<void()>& then) {
    protocol.witnesses.push_back(word == kNew);
    l.If(word == kNew, then);
  };
  const auto use_object = [&] {
    use(header, kRelaxed);
    use(body, kPlain);
  };

  l.BeginThread("allocating mutator");
  l.Store(region, 1, kPlain);
  l.Store(body, 0, kPlain);
  l.Store(header, 1, kRelaxed);
  l.Store(staging, kNew, kRelaxed);
  Runner(l, {slot, staging, card}).Run(write);

  l.BeginThread("second mutator");
  if (read.operation == Operation::kCopy) {
    Runner(l, {relay, slot, card}).Run(read);
    l.BeginThread("third mutator");
    if_new(Runner(l, {relay, relay, card}).Run(ShippedProgram(Operation::kLoad)), use_object);
  } else {
    if_new(Runner(l, {slot, slot, card, kOld}).Run(read), use_object);
  }

  l.BeginThread("refiner");
  const Order refiner = collectors == Collectors::kRefinerLoadsRelaxed ? kRelaxed : kAcquire;
  if_new(l.Load(slot, refiner), [&] { use(region, kPlain); });

  l.BeginThread("marker");
  if_new(l.Load(slot, kRelaxed), [&] {
    const Term below_tams = Word(kNew) < l.Load(tams, kPlain);
    l.If(collectors == Collectors::kMarkerIgnoresTams ? True() : below_tams, use_object);
  });
  return protocol;
}

}  // namespace tenure::proofs
