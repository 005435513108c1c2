// Writes one move of a generated scenario: an operation, or a few that together set up a situation
// in which collectors have gone wrong.

#ifndef TENURE_PROPS_GENERATE_AUTHOR_H_
#define TENURE_PROPS_GENERATE_AUTHOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "props/generate/choices.h"
#include "props/generate/configuration.h"
#include "props/generate/sketch.h"
#include "props/scenario/features.h"

namespace tenure::props {

// What stays the same through one scenario.
struct Plan {
  Configuration configuration;
  Features features;
  // Of each move. Every scenario leaves out many, since some hide what others would find: a full
  // collection repairs most faults in a barrier.
  std::vector<uint32_t> weights = {};
  uint64_t large_one_in = 0;  // Of the new objects that might have any size.
  bool has_ranges = false;    // While an ambiguous root is held, less can be demanded.
  // The heap's options, if it is far larger than the configuration by which moves are sized.
  std::optional<Options> vast_heap = {};
};

Plan ChoosePlan(Choices& choices, Features features, Threading threading);
// With no operations yet.
Scenario BeginScenario(const Plan& plan);
// Until the scenario is saved, an operation's line is its place among the operations.
void Append(Scenario& scenario, Op op);

class Author {
 public:
  Author(const Plan& plan, const Sketch& sketch, Choices& choices)
      : plan_(plan), options_(plan.configuration.options), sketch_(sketch), choices_(choices) {}

  // Its blocks are balanced.
  std::vector<Op> WriteMove() &&;

  struct Move {
    void (Author::*write)();
    uint32_t weight;
    Feature needs = Feature::kObjects;
    uint32_t plans_in_ten = 6;  // That have it.
    bool races = false;         // Only for plans with threads.
  };
  static std::span<const Move> Moves();
  // Too slow where each allocation is a pause.
  static bool AllocatesInBulk(const Move& move);

 private:
  struct Slot {
    Name holder;
    uint64_t index;
  };

  // graph_moves.cc
  void NewSmall();
  void NewLarge();
  void Attach();
  void Link();
  void Unlink();
  void Follow();
  void Hide();
  void Abandon();
  void Flood();
  void Drop();
  void CopyRange();
  void FillRange();
  void Clone();
  void Touch();
  void Disguise();
  void GrowList();
  void FanOut();
  void FanIn();
  void Exhaust();
  void AskTooMuch();

  // reference_moves.cc
  void NewReference();
  void NewEphemerons();
  void ChainEphemerons();
  void ReadReference();
  void Crowd();
  void Finalize();
  void Revive();
  void UsePin();
  void UseWeakHandle();
  void ChangeHolder();

  // service_moves.cc
  void MakeSpecial();
  void HideInNative();
  void PerforateImmovables();
  void UseExternalMemory();
  void WalkHeap();
  void EmitMake(Name name, Trait trait);

  // collector_moves.cc
  void CollectYoung();
  void Age();
  void CollectMixed();
  void CollectFully();
  void AdvanceCycle();
  void StepCycle();
  void SettleDown();
  void Refine();
  void Churn();
  void Inject();
  void Observe();
  void ChangeThread();

  // race_moves.cc
  void RaceAnyMoves();
  void RaceOnSlot();
  void RaceOnHeader();
  void RaceWithCollector();
  // Gives each thread's section a name of its own.
  void Race(absl::FunctionRef<void(Name)> section);
  void Meddle();
  void UseSlot(Slot slot, Slot other, Name own);

  // author.cc
  const Move& PickMove();
  void Emit(OpKind kind, std::array<Name, 3> names = {}, std::array<uint64_t, 5> numbers = {});
  void Repeat(uint64_t rounds, absl::FunctionRef<void()> body);
  Name AnyName();
  // kNull if there is none.
  Name PickName(absl::FunctionRef<bool(Name)> fits);
  Name AnyObject();
  Name AnyHolder();
  // An object, or a new small one in the scratch name, which Release lets go.
  Name Victim();
  void Release(Name victim);
  std::optional<Slot> AnySlot();
  std::optional<Slot> AnyEdge();
  void EmitNew(Name name);
  void EmitLarge(Name name);
  void EmitHumongous(Name name, bool with_slots);
  // For a reference object's own fields.
  uint64_t AnyFieldBytes();
  // By any of the operations that write a slot.
  void EmitWrite(Slot slot, Name value);
  // Leaves `name`'s object to be found through the heap, or stays as it is.
  void MaybeBury(Name name);

  const Plan& plan_;
  const Options& options_;
  const Sketch& sketch_;
  Choices& choices_;
  std::vector<Op> ops_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_AUTHOR_H_
