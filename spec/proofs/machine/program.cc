// The only file of the proofs that includes spec/barriers.h.

#include "tenure/spec/proofs/machine/program.h"

#include <stdexcept>
#include <utility>

#include "tenure/spec/barriers.h"

namespace tenure::proofs {
namespace {

// A barrier machine that writes down what it is asked to do.
class Recorder {
 public:
  using Word = proofs::Word;
  using Slot = SlotName;
  // Both the length of the range and a loop's place in it. It has no arithmetic, so a barrier that
  // computes an index does not compile here until the proofs can follow it.
  struct Index {};
  struct Card {
    Slot slot;
  };

  template <class Body>
  void If(const Term& condition, Body body) {
    Nest({.kind = Kind::kIf, .operand = condition}, body);
  }
  template <class Body>
  void Repeat(Index /*count*/, Body body) {
    Nest({.kind = Kind::kRepeat}, [&] { body(Index()); });
  }
  template <class Body>
  void ForEachCard(Slot first, Index count, Body body) {
    Nest({.kind = Kind::kForEachCard}, [&] { body(CardOf(SlotAt(first, count))); });
  }

  Term IsReference(const Word& word) const { return IsReferenceWord(word, inputs_.immediate_mask); }
  Word RegionWords() const { return Word(1) << inputs_.region_shift; }
  static Card CardOf(Slot slot) { return {slot}; }
  static Slot SlotAt(Slot first, Index /*index*/) {
    if (first == Slot::kTarget) return Slot::kTargetAtIndex;
    if (first == Slot::kSource) return Slot::kSourceAtIndex;
    throw std::logic_error("the proofs cannot follow a slot that is indexed twice");
  }

  Term IsMarking() { return Test({.kind = Kind::kIsMarking}); }
  Term IsClean(Card card, std::memory_order order) {
    return Test({.kind = Kind::kIsClean, .slot = card.slot, .order = order});
  }
  Word Load(Slot slot, std::memory_order order) { return Read({Kind::kLoad, slot, order}); }
  Word Exchange(Slot slot, const Word& word, std::memory_order order) {
    return Read({Kind::kExchange, slot, order, word.term()});
  }
  Word CompareExchange(Slot slot, const Word& expected, const Word& word, std::memory_order order) {
    return Read({Kind::kCompareExchange, slot, order, word.term(), expected.term()});
  }
  void Store(Slot slot, const Word& word, std::memory_order order) {
    block_.push_back({Kind::kStore, slot, order, word.term()});
  }
  void Enqueue(const Word& word) {
    block_.push_back({.kind = Kind::kEnqueue, .operand = word.term()});
  }
  void MarkCard(Card card, std::memory_order order) {
    block_.push_back({Kind::kMarkCard, card.slot, order});
  }

  // Ends one program and begins the next.
  Program Take(Operation operation, const std::string& name, std::optional<Term> result = {}) {
    words_ = flags_ = 0;
    return {operation, name, std::exchange(block_, {}), std::move(result)};
  }

 private:
  using Kind = Instruction::Kind;

  template <class Body>
  void Nest(Instruction instruction, Body body) {
    Block outer = std::exchange(block_, {});
    body();
    instruction.body = std::exchange(block_, std::move(outer));
    block_.push_back(std::move(instruction));
  }
  Word Read(Instruction instruction) {
    instruction.result = Word::Unknown("word" + std::to_string(words_++)).term();
    return Word(block_.emplace_back(std::move(instruction)).result);
  }
  Term Test(Instruction instruction) {
    instruction.result = Constant("flag" + std::to_string(flags_++), Bool());
    return block_.emplace_back(std::move(instruction)).result;
  }

  Inputs inputs_;
  Block block_;
  int words_ = 0;
  int flags_ = 0;
};

std::vector<Program> Record() {
  using enum Operation;
  constexpr SlotName kSlot = SlotName::kTarget;
  const Inputs in;
  const Recorder::Index count;
  Recorder m;
  std::vector<Program> programs;
  programs.push_back(m.Take(kLoad, "Load", barrier::Load(m, kSlot).term()));
  programs.push_back(m.Take(kLoadWeak, "LoadWeak", barrier::LoadWeak(m, kSlot).term()));
  barrier::Store(m, in.object, kSlot, in.value);
  programs.push_back(m.Take(kStore, "Store"));
  const Word previous = barrier::Exchange(m, in.object, kSlot, in.value);
  programs.push_back(m.Take(kExchange, "Exchange", previous.term()));
  const Word found = barrier::CompareExchange(m, in.object, kSlot, in.expected, in.value);
  programs.push_back(m.Take(kCompareExchange, "CompareExchange", found.term()));
  // The proofs let a loop visit its range in any order.
  barrier::Copy(m, SlotName::kSource, kSlot, count, [](Recorder::Index step) { return step; });
  programs.push_back(m.Take(kCopy, "Copy"));
  barrier::Fill(m, kSlot, count, in.value);
  programs.push_back(m.Take(kFill, "Fill"));
  return programs;
}

}  // namespace

const std::vector<Program>& ShippedPrograms() {
  static const std::vector<Program> kPrograms = Record();
  return kPrograms;
}

}  // namespace tenure::proofs
