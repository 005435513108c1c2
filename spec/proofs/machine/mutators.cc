#include "tenure/spec/proofs/machine/mutators.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "tenure/spec/proofs/machine/condition.h"

namespace tenure::proofs {

Scope Scope::Only(const std::vector<Operation>& operations) const {
  Scope scope = *this;
  std::erase_if(scope.programs, [&](const Program& program) {
    return std::ranges::count(operations, program.operation) == 0;
  });
  return scope;
}

// Turns one program into steps, from its end to its beginning. Tests of registers are no steps of
// their own, since no other thread can affect them: they become the branches of the step before.
class MutatorModel::Compiler {
 public:
  Compiler(MutatorModel& model, const Program& program)
      : m_(model),
        program_(program),
        registers_{Slot(program.has_range() ? SlotName::kTargetAtIndex : SlotName::kTarget),
                   Meaning(in_.value.term()),
                   {},
                   {}} {
    DeclareRegisters(program.body, false);
    facts_ = m_.CandidateFacts(program, registers_);
    AddRegisterFacts();
  }

  void Run() {
    const Next first = Compile(program_.body, {{True(), kIdle}});
    Step& step = m_.NewThreadStep("calls " + program_.name, kIdle);
    step.Require(m_.attached(m_.self));
    Load(step, "slot", Slot(SlotName::kTarget));
    if (Is(Operation::kCopy)) Load(step, "source", Slot(SlotName::kSource));
    if (program_.writes() && !Is(Operation::kCopy)) Load(step, "value", registers_.value);
    if (Is(Operation::kCompareExchange)) Load(step, "expected", Meaning(in_.expected.term()));
    if (program_.has_range()) PickRange(step);
    step.Require(Arguments(&MutatorModel::CanName));
    Finish(step, first);
  }

 private:
  using Kind = Instruction::Kind;
  using Next = std::vector<Branch>;

  bool Is(Operation operation) const { return program_.operation == operation; }

  Term Slot(SlotName name) const {
    static constexpr std::array kNames = {"target", "source", "target at i", "source at i"};
    return m_.Register(kNames.at(static_cast<size_t>(name)), {m_.thread}, m_.slot)(m_.self);
  }

  Term Meaning(const Term& term) const {
    if (z3::eq(term, in_.object.term())) return m_.owner(Slot(SlotName::kTarget));
    if (!IsUninterpreted(term)) {
      throw std::logic_error("the proofs cannot follow a computed word: " + term.to_string());
    }
    return m_.Register(term.to_string(), {m_.thread}, term.is_bool() ? Bool() : m_.value)(m_.self);
  }

  void DeclareRegisters(const Block& block, bool in_loop) {
    for (const Instruction& instruction : block) {
      const bool loop = instruction.kind == Kind::kRepeat || instruction.kind == Kind::kForEachCard;
      if (loop && (in_loop || !program_.has_range())) {
        throw std::logic_error("the proofs cannot follow this loop in " + program_.name);
      }
      if (loop) {
        const std::string name = absl::StrCat("visited", registers_.visited.size());
        registers_.visited.push_back(m_.Register(name, {m_.thread, m_.slot}, Bool()));
        visited_.emplace(&instruction, registers_.visited.back());
      }
      if (instruction.result.is_bv()) registers_.words.push_back(Meaning(instruction.result));
      DeclareRegisters(instruction.body, in_loop || loop);
    }
  }

  Term IsStrongSlotBeside(const Term& s, SlotName first) const {
    return m_.owner(s) == m_.owner(Slot(first)) && !m_.is_weak(s);
  }

  // That the arguments fit the operation, and each value among them is `good`.
  Term Arguments(Term (MutatorModel::*good)(const Term&) const) const {
    const Term target = Slot(SlotName::kTarget);
    Terms all = {(m_.*good)(m_.owner(target)),
                 Is(Operation::kLoadWeak) ? m_.is_weak(target) : !m_.is_weak(target)};
    if (Is(Operation::kCopy)) {
      all.push_back((m_.*good)(m_.owner(Slot(SlotName::kSource))));
    } else if (program_.writes()) {
      all.push_back((m_.*good)(registers_.value));
    }
    if (Is(Operation::kCompareExchange)) all.push_back((m_.*good)(Meaning(in_.expected.term())));
    if (program_.has_range()) {
      all.push_back(ForAll({m_.slot}, [&](const Term& s) {
        return implies(m_.in_range_(m_.self, s), IsStrongSlotBeside(s, SlotName::kTarget));
      }));
    }
    return All(all);
  }

  Term IndexIsInRange() const {
    Term inside = m_.in_range_(m_.self, registers_.target);
    if (!Is(Operation::kCopy)) return inside;
    return inside && IsStrongSlotBeside(Slot(SlotName::kSourceAtIndex), SlotName::kSource);
  }

  void AddRegisterFacts() {
    facts_.push_back({"the arguments are usable", Arguments(&MutatorModel::IsUsable)});
    if (program_.has_range()) facts_.push_back({"the index is in range", IndexIsInRange()});
    for (const Term& word : registers_.words) {
      facts_.push_back({"what was read is usable", m_.IsUsable(word)});
    }
  }

  static void Load(Step& step, const std::string& name, const Term& reg) {
    step.Set(reg, step.Pick(name, reg.get_sort()));
  }

  void PickRange(Step& step) const {
    const Symbol range = step.Pick("range", {m_.slot}, Bool());
    step.Show(range);
    step.SetAll(m_.in_range_, [&](const Term& t, const Term& s) {
      return ite(t == m_.self, range(s), m_.in_range_(t, s));
    });
    for (const Symbol& visited : registers_.visited) {
      step.SetAll(visited,
                  [&](const Term& t, const Term& s) { return t != m_.self && visited(t, s); });
    }
  }

  void Finish(Step& step, const Next& next) const {
    m_.operations_.emplace(&step, program_.operation);
    m_.Go(step, next);
    if (program_.result) m_.Return(step, Meaning(*program_.result), Returns(step));
  }

  static Next Either(const Term& if_first, const Next& first, const Term& if_second,
                     const Next& second) {
    Next next;
    for (const Branch& branch : first) next.push_back({if_first && branch.condition, branch.to});
    for (const Branch& branch : second) next.push_back({if_second && branch.condition, branch.to});
    return next;
  }

  Next Compile(const Block& block, Next next) {
    for (size_t i = block.size(); i-- > 0;) {
      const Instruction& instruction = block[i];
      if (instruction.kind == Kind::kIf) {
        next = CompileIf(instruction, next);
      } else if (visited_.contains(&instruction)) {
        next = CompileLoop(instruction, next);
      } else {
        const Location here = m_.NewLocation(facts_);
        Finish(CompileAccess(instruction, here), next);
        next = {{True(), here}};
      }
    }
    return next;
  }

  Next CompileIf(const Instruction& instruction, const Next& next) {
    const Vocabulary vocabulary = {
        .meaning = [&](const Term& term) { return Meaning(term); },
        .is_reference = [&](const Term& v) { return m_.is_reference(v); },
        .same_region = [&](const Term& a, const Term& b) { return m_.SameRegion(a, b); },
    };
    return Either(WhenPossible(instruction.operand, vocabulary), Compile(instruction.body, next),
                  WhenPossible(!instruction.operand, vocabulary), next);
  }

  // A loop visits the slots of the range, or their cards, once each and in any order.
  Next CompileLoop(const Instruction& loop, const Next& next) {
    const Symbol visited = visited_.at(&loop);
    const bool by_card = loop.kind == Kind::kForEachCard;
    const Term more = Exists(
        {m_.slot}, [&](const Term& s) { return m_.in_range_(m_.self, s) && !visited(m_.self, s); });
    const Location head = m_.NewLocation(facts_);
    Next again = Either(more, {{True(), head}}, !more, next);
    const Next body = Compile(loop.body, again);

    Step& step = NewStep(by_card ? "goes to the next card" : "goes to the next slot", head);
    const Term& target = registers_.target;
    Load(step, "slot", target);
    if (Is(Operation::kCopy)) Load(step, "source", Slot(SlotName::kSourceAtIndex));
    step.Require(IndexIsInRange() && !visited(m_.self, target));
    step.SetAll(visited, [&](const Term& t, const Term& s) {
      return visited(t, s) || (t == m_.self && (by_card ? m_.SameCard(s, target) : s == target));
    });
    Finish(step, body);
    return again;
  }

  Step& NewStep(const std::string& action, Location from) const {
    return m_.NewThreadStep(absl::StrCat("in ", program_.name, ": ", action), from);
  }

  Step& CompileAccess(const Instruction& instruction, Location here) const {
    static const std::map<Kind, std::string> kActions = {
        {Kind::kIsMarking, "tests marking"},
        {Kind::kLoad, "loads"},
        {Kind::kStore, "stores"},
        {Kind::kExchange, "exchanges"},
        {Kind::kEnqueue, "logs"},
        {Kind::kCompareExchange, "compares and exchanges"},
        {Kind::kIsClean, "tests the card"},
        {Kind::kMarkCard, "dirties the card"},
    };
    Step& step = NewStep(kActions.at(instruction.kind), here);
    const Term s = Slot(instruction.slot);
    if (instruction.kind == Kind::kIsMarking) {
      Read(step, "marking", instruction, m_.IsMarking(step));
    } else if (instruction.kind == Kind::kEnqueue) {
      step.Show("value", Meaning(instruction.operand));
      m_.Enqueue(step, Meaning(instruction.operand));
    } else {
      step.Show("slot", s);
      if (instruction.kind == Kind::kIsClean) {
        Read(step, "clean", instruction, m_.IsClean(step, s));
      } else if (instruction.kind == Kind::kMarkCard) {
        m_.MarkCard(step, s);
      } else {
        AccessSlot(step, instruction, s);
      }
    }
    return step;
  }

  void Read(Step& step, const std::string& label, const Instruction& instruction,
            const Term& answer) const {
    step.Show(label, answer);
    step.Set(Meaning(instruction.result), answer);
  }

  void AccessSlot(Step& step, const Instruction& instruction, const Term& s) const {
    if (instruction.kind != Kind::kStore) Read(step, "found", instruction, m_.contents(s));
    if (instruction.kind == Kind::kLoad) {
      if (Is(Operation::kLoadWeak)) m_.AfterWeakLoad(step, m_.contents(s));
      return;
    }
    const Term v = Meaning(instruction.operand);
    const Term happens = instruction.kind == Kind::kCompareExchange
                             ? m_.contents(s) == Meaning(instruction.expected)
                             : True();
    step.Show("value", v);
    m_.BeforeWrite(step, s, v, happens);
    step.Set(m_.contents(s), ite(happens, v, m_.contents(s)));
  }

  MutatorModel& m_;
  const Program& program_;
  const Inputs in_;
  Registers registers_;
  std::map<const Instruction*, Symbol> visited_;
  std::vector<Named> facts_;
};

MutatorModel::MutatorModel(const Scope& scope)
    : Model("mutator", scope.mutators),
      value(NewSort("v", scope.objects + 1)),
      slot(NewSort("s", scope.slots)) {
  Axiom(!is_reference(null));
  Axiom(ForAll({slot}, [&](const Term& s) { return is_reference(owner(s)); }));
  const Term objects =
      ForAll({value}, [&](const Term& v) { return implies(allocated(v), is_reference(v)); });
  Initially(objects && NoSlotDangles());
  Invariant("ObjectsHaveAddresses", objects);
  Invariant("RunningMutatorsAreAttached",
            ForAll({thread}, [&](const Term& t) { return implies(busy(t), attached(t)); }));

  SearchHint(null == Element(value, 0));
  SearchHint(ForAll({value}, [&](const Term& v) { return is_reference(v) || v == null; }));
  for (size_t i = 0; i < scope.slots; ++i) {
    SearchHint(owner(Element(slot, i)) == Element(value, 1 + (i % scope.objects)));
  }
}

void MutatorModel::AddOperations(const std::vector<Program>& programs) {
  for (const Program& program : programs) Compiler(*this, program).Run();
}

std::optional<Operation> MutatorModel::OperationOf(const Step* step) const {
  const auto found = operations_.find(step);
  return found == operations_.end() ? std::nullopt : std::optional(found->second);
}

Term MutatorModel::NoSlotDangles() const {
  return ForAll({slot}, [&](const Term& s) {
    return implies(allocated(owner(s)) && is_reference(contents(s)), allocated(contents(s)));
  });
}

Symbol MutatorModel::Register(const std::string& name, const std::vector<Sort>& domain,
                              const Sort& range) {
  if (!registers_.contains(name)) registers_.emplace(name, State("%" + name, domain, range));
  return registers_.at(name);
}

}  // namespace tenure::proofs
