#include "props/generate/author.h"

#include <algorithm>
#include <numeric>

namespace tenure::props {

using enum OpKind;

std::span<const Author::Move> Author::Moves() {
  using enum Feature;
  static constexpr auto kMoves = std::to_array<Move>({
      {&Author::NewSmall, 40, kObjects, 10},
      {&Author::Attach, 60, kObjects, 10},
      {&Author::NewLarge, 10, kObjects, 5},
      {&Author::Link, 50},
      {&Author::Unlink, 20},
      {&Author::Follow, 40},
      {&Author::Hide, 50},
      {&Author::Abandon, 6, kObjects, 4},
      {&Author::Flood, 2, kObjects, 2},
      {&Author::Drop, 20},
      {&Author::CopyRange, 16},
      {&Author::FillRange, 16},
      {&Author::Clone, 10},
      {&Author::Touch, 24},
      {&Author::Disguise, 24, kImmediates},
      {&Author::GrowList, 4, kObjects, 4},
      {&Author::FanOut, 3, kObjects, 4},
      {&Author::FanIn, 3, kObjects, 2},
      {&Author::Exhaust, 2, kObjects, 2},
      {&Author::AskTooMuch, 3, kLimits, 2},
      {&Author::NewReference, 24, kReferences},
      {&Author::NewEphemerons, 12, kEphemerons},
      {&Author::ChainEphemerons, 3, kEphemerons, 3},
      {&Author::ReadReference, 24, kReferences},
      {&Author::Crowd, 1, kReferences, 1},
      {&Author::Finalize, 12, kFinalizers},
      {&Author::Revive, 12, kFinalizers},
      {&Author::UsePin, 12, kPins, 4},
      {&Author::UseWeakHandle, 12, kWeakHandles},
      {&Author::ChangeHolder, 8},
      {&Author::MakeSpecial, 30, kRuntimeServices, 3},
      {&Author::HideInNative, 3, kRuntimeServices, 2},
      {&Author::PerforateImmovables, 3, kRuntimeServices, 2},
      {&Author::UseExternalMemory, 6, kRuntimeServices, 1},
      {&Author::WalkHeap, 2, kRuntimeServices, 1},
      {&Author::CollectYoung, 8, kObjects, 10},
      {&Author::Age, 1, kObjects, 3},
      {&Author::CollectMixed, 4},
      {&Author::CollectFully, 3, kObjects, 4},
      {&Author::AdvanceCycle, 16, kObjects, 7},
      {&Author::StepCycle, 10},
      {&Author::SettleDown, 1, kObjects, 4},
      {&Author::Refine, 16},
      {&Author::Churn, 4},
      {&Author::Inject, 4, kObjects, 4},
      {&Author::Observe, 3},
      {&Author::ChangeThread, 16, kThreads},
      {&Author::RaceAnyMoves, 10, kThreads, 6, true},
      {&Author::RaceOnSlot, 40, kThreads, 6, true},
      {&Author::RaceOnHeader, 20, kThreads, 4, true},
      {&Author::RaceWithCollector, 30, kThreads, 6, true},
  });
  return kMoves;
}

bool Author::AllocatesInBulk(const Move& move) {
  return move.write == &Author::Churn || move.write == &Author::Crowd;
}

Plan ChoosePlan(Choices& choices, Features features, Threading threading) {
  Plan plan = {ChooseConfiguration(choices, threading), features};
  plan.large_one_in = choices.Among({200, 200, 40, 12});
  plan.has_ranges = features.has(Feature::kRuntimeServices) && choices.OneIn(4);
  for (const Author::Move& move : Author::Moves()) {
    const bool included = choices.Below(10) < move.plans_in_ten && features.has(move.needs) &&
                          !(plan.configuration.options.stress && Author::AllocatesInBulk(move)) &&
                          (!move.races || threading != Threading::kStepped);
    plan.weights.push_back(included ? move.weight * choices.Among<uint32_t>({1, 1, 3}) : 0);
  }
  return plan;
}

Scenario BeginScenario(const Plan& plan) {
  Scenario scenario = {.flags = FlagsOf(plan.vast_heap.value_or(plan.configuration.options)),
                       .lenient = true,
                       .free_schedule = plan.configuration.free_schedule,
                       .schedule_seed = plan.configuration.schedule_seed,
                       .schedule_style = plan.configuration.schedule_style};
  for (Name name = 0; name < Sketch::kNames; ++name) scenario.names.emplace_back(1, 'a' + name);
  return scenario;
}

void Append(Scenario& scenario, Op op) {
  op.line = scenario.ops.size() + 1;
  scenario.ops.push_back(op);
}

std::vector<Op> Author::WriteMove() && {
  (this->*PickMove().write)();
  // The move found nothing to work on.
  if (ops_.empty()) NewSmall();
  return std::move(ops_);
}

const Author::Move& Author::PickMove() {
  uint64_t roll = choices_.Below(std::reduce(plan_.weights.begin(), plan_.weights.end()));
  size_t index = 0;
  for (; roll >= plan_.weights[index]; ++index) roll -= plan_.weights[index];
  return Moves()[index];
}

void Author::Emit(OpKind kind, std::array<Name, 3> names, std::array<uint64_t, 5> numbers) {
  ops_.push_back({kind, names, numbers});
}

void Author::Repeat(uint64_t rounds, absl::FunctionRef<void()> body) {
  Emit(kRepeat, {}, {rounds});
  body();
  Emit(kEnd);
}

// Low names change often and high ones seldom, so that some objects live to be old.
Name Author::AnyName() { return choices_.Magnitude(Sketch::kScratch - 1); }

Name Author::PickName(absl::FunctionRef<bool(Name)> fits) {
  std::array<Name, Sketch::kNames> fitting;
  size_t count = 0;
  for (Name name = 1; name < Sketch::kScratch; ++name) {
    if (fits(name)) fitting[count++] = name;
  }
  return count == 0 ? kNull : fitting[choices_.Below(count)];
}

Name Author::AnyObject() {
  return PickName([&](Name name) { return sketch_.At(name) != nullptr; });
}

Name Author::AnyHolder() {
  return PickName([&](Name name) { return sketch_.At(name) && sketch_.At(name)->slots > 0; });
}

Name Author::Victim() {
  const Name existing = choices_.OneIn(3) ? kNull : AnyObject();
  if (existing != kNull) return existing;
  EmitNew(Sketch::kScratch);
  return Sketch::kScratch;
}

void Author::Release(Name victim) {
  if (victim == Sketch::kScratch || choices_.OneIn(3)) Emit(kDrop, {victim});
}

std::optional<Author::Slot> Author::AnySlot() {
  const Name holder = AnyHolder();
  if (holder == kNull) return std::nullopt;
  const uint64_t slots = sketch_.At(holder)->slots;
  return Slot{holder, choices_.OneIn(8) ? slots - 1 : choices_.Below(slots)};
}

std::optional<Author::Slot> Author::AnyEdge() {
  const Name holder =
      PickName([&](Name name) { return sketch_.At(name) && !sketch_.At(name)->edges.empty(); });
  if (holder == kNull) return std::nullopt;
  const std::vector<Sketch::Edge>& edges = sketch_.At(holder)->edges;
  return Slot{holder, edges[choices_.Below(edges.size())].slot};
}

void Author::EmitNew(Name name) {
  if (choices_.OneIn(plan_.large_one_in)) {
    EmitLarge(name);
  } else if (choices_.OneIn(8)) {
    const uint64_t record_refs = choices_.Below(3);
    Emit(kNew, {name},
         {choices_.Below(3), choices_.Below(6), choices_.Below(12), record_refs,
          choices_.Between(record_refs == 0 ? 1 : 0, 12)});
  } else {
    Emit(kNew, {name}, {choices_.Among({1, 2, 0, 3, 5}), choices_.Among({0, 8, 0, 3, 20, 100})});
  }
}

// Sizes lie near the boundaries of cards and regions, and near the humongous threshold.
void Author::EmitLarge(Name name) {
  const uint64_t region = options_.region_bytes;
  const uint64_t boundary = choices_.Among(
      {kCardBytes, kCardBytes, 3 * kCardBytes, region / 2, region / 2, region, 2 * region});
  const uint64_t bytes = choices_.OneIn(3) ? choices_.Between(boundary / 2, 2 * boundary)
                                           : boundary - choices_.Below(33);
  switch (choices_.Below(4)) {
    case 0:
      return Emit(kNew, {name}, {choices_.Below(3), bytes});
    case 1:
      return Emit(kNew, {name}, {0, 0, bytes / 16, 1, choices_.Among({8, 4, 12})});
    default:
      // One or the other is near the boundary, at either slot width.
      return Emit(kNew, {name}, {bytes / choices_.Among({4, 8})});
  }
}

void Author::EmitHumongous(Name name, bool with_slots) {
  const uint64_t bytes = choices_.Between(options_.region_bytes / 2, 3 * options_.region_bytes / 2);
  Emit(kNew, {name}, {with_slots ? bytes / 4 : 0, with_slots ? 0 : bytes});
}

void Author::EmitWrite(Slot slot, Name value) {
  const Name spare = AnyName();
  const bool spare_is_free = spare != slot.holder && spare != value;
  switch (choices_.Below(spare_is_free ? 8 : 5)) {
    case 4:
      return Emit(kFill, {slot.holder, value}, {slot.index, 1});
    case 5:
      return Emit(kSwap, {spare, slot.holder, value}, {slot.index});
    case 6:
      Emit(kLoad, {spare, slot.holder}, {slot.index});
      return Emit(kCas, {slot.holder, spare, value}, {slot.index});
    case 7:
      Emit(kNew, {spare}, {1});
      if (value != kNull) Emit(kStore, {spare, value});
      Emit(kCopy, {spare, slot.holder}, {0, slot.index, 1});
      return Emit(kDrop, {spare});
    default:
      return Emit(kStore, {slot.holder, value}, {slot.index});
  }
}

void Author::MaybeBury(Name name) {
  const std::optional<Slot> slot = choices_.OneIn(3) ? AnySlot() : std::nullopt;
  if (!slot || slot->holder == name) return;
  EmitWrite(*slot, name);
  Emit(kDrop, {name});
}

}  // namespace tenure::props
