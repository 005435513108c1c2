// Does one line to the collector and to the model, and compares what the two give back.
//
// A pause may come inside any call that is a safepoint, so the model changes only after the call.
// Inside `together`, other lines may run during any call at all, so nothing here keeps a reference
// into the model's tables across one.

#ifndef TENURE_PROPS_ORACLE_INTERPRETER_H_
#define TENURE_PROPS_ORACLE_INTERPRETER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "props/oracle/claims.h"
#include "props/oracle/judge.h"
#include "props/oracle/model.h"
#include "props/oracle/race.h"

namespace tenure::props {

// What the interpreters of one run share.
struct Stage {
  using ShapeKey = std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, ObjectKind, bool, Hooks>;

  const Scenario& scenario;
  const Target& target;
  Subject& subject;
  Model& model;
  Judge& judge;
  Tally& tally;
  absl::flat_hash_map<ShapeKey, TypeId> types = {};
  uint64_t patterns = 0;

  // On an opaque heap.
  bool verify = true;
  bool cycle_held = false;
  bool finalizer_owed = false;
  std::vector<Blueprint> allocated_since_probe = {};
};

// Beyond the scenario's names, the roots with which an opaque heap is walked.
inline constexpr Root kProbeRoots = 256;

// One thread's part in a `together` block under the scheduler.
struct Lane {
  Race& race;
  Claims& claims;
  size_t thread;
};

// One for each attached mutator.
class Interpreter {
 public:
  explicit Interpreter(Stage& stage);

  Actor& actor() { return *actor_; }

  // Any line but those that change thread or listen.
  void Execute(const Op& op, const Lane* lane = nullptr);
  // Stops the world and judges the heap.
  void Inspect();

 private:
  // Another thread's pause may move the object before the allocation returns it.
  struct Sampled {
    RawWord word;
    uint64_t size;
    uint64_t examinations;
  };

  // allocation.cc
  struct Request;
  void New(const Op& op);
  void Make(const Op& op);
  void Allocate(Name name, const Request& request, bool may_collect);
  void ExpectOom(const Op& op);
  void Clone(Name to, Name from);
  void NewReference(ObjectKind kind, const Op& op);
  void Churn(uint64_t bytes);
  void Sample(uint64_t every);
  std::optional<TypeId> TypeOf(const Shape& shape, Hooks hooks = Hooks::kNone);
  // Runs `allocate` and judges the result. Gives the new object's word, or null.
  RawWord Attempt(Blueprint blueprint, absl::FunctionRef<RawWord()> allocate,
                  bool may_collect = true);
  // Enters what Attempt gave in the model, as the value of `name`.
  Word Adopt(Name name, Record record);

  // objects.cc
  bool AccessObject(const Op& op);
  void Load(Name to, Place place);
  void Store(Place place, Name value);
  void Swap(Name to, Place place, Name value);
  void Cas(Place place, Name expected, Name desired);
  void Copy(Place from, Place to, uint64_t count);
  void Fill(Place first, uint64_t count, Name value);
  void Read(Name name);
  void CheckPayload(Name name);
  void Rewrite(Name name);
  void Hash(Name name);
  void SetBits(Name name, uint64_t bits);
  void SetImmediate(Name to, RawWord bits, uint64_t tag);

  // The model's value for a load that has given `seen`.
  Word ValueLoaded(Word object, uint64_t slot, RawWord seen);

  // racing.cc
  bool WriteInRace(const Op& op);
  void CloneInRace(Word original, Word copy);

  // services.cc
  void Walk();
  void AddExternal(uint64_t bytes);
  void RemoveExternal(uint64_t bytes);

  // opaque.cc
  class Probe;
  bool ExecuteOnOpaque(const Op& op);
  void ChurnOpaque(uint64_t bytes);
  void ProbeHeap(bool after_full_collection);

  // opaque_references.cc
  struct Standing;
  Standing TakeStanding();
  void GetFromOpaque(Name to, Name reference, bool key);
  void ReviveFromOpaque(Name to);
  // The collector has said whether `reference` is cleared.
  void Observe(Word reference, bool cleared, const Standing* standing = nullptr);
  void NoteRevival();
  bool ClearsLate(Word reference) const;

  // references.cc
  bool AccessReference(const Op& op);
  void Get(Name to, Name reference);
  void Key(Name to, Name ephemeron);
  void ExpectCleared(Name reference, bool cleared);
  size_t CountRivals() const;
  void Take(Name to, std::deque<Word>& queue, RawWord taken);
  void RegisterFinalizer(Name name);
  void NewPin(Name pin, Name object);
  bool HoldsPin(Name pin);
  void Unpin(Name pin);
  void NewWeak(Name weak, Name value, bool in_table);
  bool HoldsWeak(Name weak);
  void ReleaseWeak(WeakId weak);
  void Track(Name name);
  void ReleaseClearedTrackers();

  // interpreter.cc
  bool Steer(const Op& op);
  void Collect(Collection collection);
  bool Expect(const Op& op);
  void ExpectUsedBelow(uint64_t limit);
  void Require(bool holds, absl::FunctionRef<std::string()> otherwise);

  void Violate(Property property, std::string message);

  // Each of these gives nothing if the line cannot go on, having dealt with it.
  Word ObjectIn(Name name);
  std::optional<std::span<Word>> SlotsAt(Place first, uint64_t count);
  // Native storage has no atomic operations, so threads do not share it.
  bool RacesOnNativeSlots(Word object) const {
    return lane_ != nullptr && model_.HooksOf(object) == Hooks::kTraced;
  }
  void Invalid(const std::string& cause);
  void Skip();

  // The collector gave `seen` where the model has `expected`.
  void Compare(RawWord seen, Word expected);
  // The same, for a value that the collector has put in `to`.
  void Receive(Name to, RawWord seen, Word expected);
  const std::string& Spelling(Name name) const { return stage_.scenario.names[name]; }

  Stage& stage_;
  Model& model_;
  Judge& judge_;
  const Op* op_ = nullptr;
  const Lane* lane_ = nullptr;
  std::optional<Sampled> sample_;
  std::unique_ptr<Actor> actor_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_INTERPRETER_H_
