#include "fuzz/mutate.h"

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include "fuzz/input.h"
#include "fuzz/repair.h"
#include "props/generate/author.h"
#include "props/scenario/syntax.h"
#include "tenure/spec/flags.h"

namespace tenure::fuzz {
namespace {

using props::Op;
using props::Sketch;
using props::Term;
using enum props::OpKind;

class SeededChoices final : public props::Choices {
 public:
  explicit SeededChoices(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t bound) override {
    return std::uniform_int_distribution<uint64_t>(0, bound - 1)(random_);
  }

 private:
  std::mt19937_64 random_;
};

class Mutation {
 public:
  Mutation(Budget budget, uint64_t seed) : budget_(budget), choices_(seed) {}

  void StartFrom(std::string_view text) {
    std::optional<Input> parent = Read(text);
    if (!parent) return StartAfresh();
    input_ = *std::move(parent);
  }

  void Change() {
    struct Kind {
      void (Mutation::*apply)();
      uint64_t weight;
    };
    static constexpr auto kKinds = std::to_array<Kind>({
        {&Mutation::InsertMoves, 30},
        {&Mutation::InsertAnyLine, 8},
        {&Mutation::InsertPause, 8},
        {&Mutation::EraseLines, 12},
        {&Mutation::CopyLines, 4},
        {&Mutation::MoveLines, 6},
        {&Mutation::LoopLines, 2},
        {&Mutation::ChangeOperand, 16},
        {&Mutation::ChangeOption, 10},
        {&Mutation::ChangeSetting, 3},
        {&Mutation::StartAfresh, 1},
    });
    uint64_t total = 0;
    for (const Kind& kind : kKinds) total += kind.weight;
    for (uint64_t changes = choices_.Magnitude(4); changes > 0; --changes) {
      const Kind* kind = kKinds.data();
      for (uint64_t roll = choices_.Below(total); roll >= kind->weight; ++kind)
        roll -= kind->weight;
      (this->*kind->apply)();
    }
  }

  // Takes the other input's ending, or a run of its lines, and perhaps its heap.
  void Splice(std::string_view text) {
    const std::optional<Input> other = Read(text);
    if (!other) return Change();
    const std::span<const Op> lines = other->scenario.ops;
    if (choices_.OneIn(2)) {
      const std::span<const Op> ending = lines.subspan(choices_.Below(lines.size() + 1));
      ops().erase(AnyPlace(), ops().end());
      ops().insert(ops().end(), ending.begin(), ending.end());
    } else {
      const auto [first, count] = AnyRun(lines.size());
      ops().insert(AnyPlace(), lines.begin() + first, lines.begin() + first + count);
    }
    if (choices_.OneIn(4)) SetOptions(input_, other->options);
  }

  std::string Finish(size_t most_bytes) {
    while (!FitBudget()) StartAfresh();
    // Not always: the sketch does not know what a queue gives, and would aim away from it.
    if (choices_.OneIn(2)) AimAtObjects(ops(), choices_);
    std::string text = Print(input_);
    while (text.size() > most_bytes && !ops().empty()) {
      Lighten();
      text = Print(input_);
    }
    return text.size() <= most_bytes ? text : "";
  }

 private:
  struct Run {
    ptrdiff_t first;
    ptrdiff_t count;
  };

  static std::optional<Input> Read(std::string_view text) {
    Result<Input> input = ReadInput(text);
    if (!input.ok()) return std::nullopt;
    UseGeneratorNames(input.value().scenario);
    return std::move(input).value();
  }

  std::vector<Op>& ops() { return input_.scenario.ops; }
  std::vector<Op>::iterator AnyPlace() {
    return ops().begin() + static_cast<ptrdiff_t>(choices_.Below(ops().size() + 1));
  }
  // Of so many lines; mostly short.
  Run AnyRun(size_t lines) {
    if (lines == 0) return {0, 0};
    const uint64_t count = choices_.Magnitude(choices_.Magnitude(lines));
    return {static_cast<ptrdiff_t>(choices_.Below(lines - count + 1)),
            static_cast<ptrdiff_t>(count)};
  }

  props::Plan AnyPlan(bool threads) {
    return ChoosePlan(choices_, props::Features::All(),
                      threads ? props::Threading::kScheduled : props::Threading::kStepped);
  }

  CollectorChoice AnyCollector() {
    using enum CollectorChoice;
    return choices_.Among<CollectorChoice>(
        {kUnspecified, kUnspecified, kUnspecified, kZ, kZ, kParallel, kSerial});
  }

  void StartAfresh() {
    const props::Plan plan = AnyPlan(budget_.threads && choices_.OneIn(2));
    input_ = {.scenario = BeginScenario(plan), .wide = choices_.OneIn(2)};
    Options options = plan.configuration.options;
    options.collector = AnyCollector();
    if (const auto error = SetOptions(input_, options)) return StartAfresh();
    WriteMoves(plan, ops().begin(), choices_.Magnitude(static_cast<uint64_t>(budget_.work) / 8));
  }

  void InsertMoves() {
    props::Plan plan = AnyPlan(budget_.threads && UsesThreads(input_));
    plan.configuration.options = input_.options;
    WriteMoves(plan, AnyPlace(), choices_.Magnitude(4));
  }

  // The generators aim them at what the lines before `place` have built.
  void WriteMoves(const props::Plan& plan, std::vector<Op>::iterator place, uint64_t moves) {
    Sketch sketch;
    for (const Op& op : std::span(ops().begin(), place)) sketch.Apply(op);
    std::vector<Op> written;
    for (; moves > 0; --moves) {
      for (const Op& op : props::Author(plan, sketch, choices_).WriteMove()) {
        sketch.Apply(op);
        written.push_back(op);
      }
    }
    ops().insert(place, written.begin(), written.end());
  }

  // From the language's table, so also what no generator writes.
  void InsertAnyLine() {
    const props::Syntax& syntax = props::AllSyntax()[choices_.Below(props::AllSyntax().size())];
    Op op = {syntax.kind};
    for (const Term& term : syntax.terms) {
      if (term.has_name()) op.names[term.name] = choices_.Between(1, Sketch::kNames);
      if (!term.has_number() || term.optional) continue;
      op.numbers[term.number] = term.type == Term::Type::kWord ? choices_.Below(term.words.size())
                                                               : choices_.Magnitude(4);
    }
    ops().insert(AnyPlace(), op);
  }

  Op AnyPause() {
    const props::OpKind kind = choices_.OneIn(3) ? kMark : kGc;
    const std::vector<Term>& terms = SyntaxOf(kind).terms;
    return {kind, {}, {choices_.Below(terms.back().words.size())}};
  }

  void InsertPause() { ops().insert(AnyPlace(), AnyPause()); }

  void EraseLines() {
    const auto [first, count] = AnyRun(ops().size());
    ops().erase(ops().begin() + first, ops().begin() + first + count);
  }

  void CopyLines() {
    const auto [first, count] = AnyRun(ops().size());
    const std::vector<Op> lines(ops().begin() + first, ops().begin() + first + count);
    ops().insert(AnyPlace(), lines.begin(), lines.end());
  }

  void MoveLines() {
    std::array places = {AnyPlace(), AnyPlace(), AnyPlace()};
    std::ranges::sort(places);
    std::rotate(places[0], places[1], places[2]);
  }

  void LoopLines() {
    const auto [first, count] = AnyRun(ops().size());
    ops().insert(ops().begin() + first + count, {kEnd});
    ops().insert(ops().begin() + first, {kRepeat, {}, {1 + choices_.Magnitude(32)}});
  }

  void ChangeOperand() {
    if (ops().empty()) return;
    Op& op = ops()[choices_.Below(ops().size())];
    const std::vector<Term>& terms = SyntaxOf(op.kind).terms;
    const Term& term = terms[terms.size() == 1 ? 0 : choices_.Between(1, terms.size() - 1)];
    if (term.has_name() && (!term.has_number() || choices_.OneIn(2))) {
      op.names[term.name] = choices_.Between(term.nullable ? 0 : 1, Sketch::kNames);
    } else if (term.has_number()) {
      uint64_t& number = op.numbers[term.number];
      number = term.type == Term::Type::kWord      ? choices_.Below(term.words.size())
               : term.is_size && choices_.OneIn(2) ? NearABoundary()
                                                   : Near(number);
    }
  }

  uint64_t Near(uint64_t number) {
    const uint64_t step = choices_.Magnitude(8);
    return choices_.Among({number + step, number - std::min(number, step), number * 2, number / 2,
                           choices_.Magnitude(1024)});
  }

  uint64_t NearABoundary() {
    const uint64_t region = input_.options.region_bytes;
    return choices_.Among({kCardBytes, region / 2, region, 2 * region}) + 8 - choices_.Below(41);
  }

  // To what a generator would choose, or to any value in the flag's range.
  void ChangeOption() {
    constexpr int kTries = 4;
    for (int i = 0; i < kTries; ++i) {
      Options options = input_.options;
      if (choices_.OneIn(5)) {
        bool& on = options.*flags::kSwitches[choices_.Below(flags::kSwitches.size())].field;
        on = !on;
      } else if (choices_.OneIn(5)) {
        options = AnyPlan(budget_.threads && choices_.OneIn(2)).configuration.options;
      } else {
        const flags::Number& flag = flags::kNumbers[choices_.Below(flags::kNumbers.size())];
        uint64_t& value = options.*flag.field;
        value = choices_.Among({Near(value), Near(value), flag.min, flag.max,
                                AnyPlan(false).configuration.options.*flag.field});
      }
      if (options != input_.options && !SetOptions(input_, options)) return;
    }
  }

  void ChangeSetting() {
    if (UsesThreads(input_) && !choices_.OneIn(4)) {
      input_.scenario.schedule_seed = choices_.Below(1 << 24);
      if (choices_.OneIn(4)) input_.scenario.schedule_style = ChooseScheduleStyle(choices_);
    } else if (choices_.OneIn(3)) {
      Options options = input_.options;
      options.collector = AnyCollector();
      SetOptions(input_, options);
    } else {
      input_.wide = !input_.wide;
    }
  }

  void RemoveThreads() {
    if (!UsesThreads(input_)) return;
    std::erase_if(ops(), [](const Op& op) { return op.kind == kTogether; });
    Options options = input_.options;
    options.parallel_threads = options.concurrent_threads = 1;
    options.background_threads = false;
    SetOptions(input_, options);
  }

  // False if its heap is too large for even one pause.
  bool FitBudget() {
    if (!budget_.threads) RemoveThreads();
    BalanceBlocks(ops());
    const auto collects = [](const Op& op) { return op.kind == kGc || op.kind == kMark; };
    for (;; Lighten()) {
      // An input that never collects checks little.
      if (std::ranges::none_of(ops(), collects)) ops().push_back(AnyPause());
      if (EstimateWork(input_) <= budget_.work) return true;
      if (ops().size() == 1) return false;
    }
  }

  void Lighten() {
    EraseLines();
    BalanceBlocks(ops());
  }

  const Budget budget_;
  SeededChoices choices_;
  Input input_;
};

}  // namespace

std::string Mutate(std::string_view text, Budget budget, size_t most_bytes, uint64_t seed) {
  Mutation mutation(budget, seed);
  mutation.StartFrom(text);
  mutation.Change();
  return mutation.Finish(most_bytes);
}

std::string CrossOver(std::string_view first, std::string_view second, Budget budget,
                      size_t most_bytes, uint64_t seed) {
  Mutation mutation(budget, seed);
  mutation.StartFrom(first);
  mutation.Splice(second);
  return mutation.Finish(most_bytes);
}

}  // namespace tenure::fuzz
