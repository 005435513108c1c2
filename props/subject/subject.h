// A collector as the oracle drives it: one type-erased interface, in which the oracle names roots
// by number and never holds a reference itself. Operations mean what they do in spec/collector.h,
// but an object's slots are numbered 0, 1, 2 ... through its fixed fields and then its tail, and
// its payload bytes likewise.

#ifndef TENURE_PROPS_SUBJECT_SUBJECT_H_
#define TENURE_PROPS_SUBJECT_SUBJECT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "props/scenario/features.h"
#include "props/scenario/scenario.h"
#include "tenure/spec/collector.h"

namespace tenure::props {

// A value as the collector has it: null, an immediate or a reference. An object's word changes
// only in a pause, or once after a pause that showed it as moving.
using RawWord = uint64_t;

// Root kNull is always null, and what is put there is let go.
using Root = Name;
// Pins, weak handles and queues are numbered by the oracle. Queue 0 is none.
using PinId = uint32_t;
using WeakId = uint32_t;
using QueueNumber = uint32_t;
// Shapes are numbered from 0 as they are added.
using TypeId = uint32_t;

// The subject gives an object with hooks a serial number, counting from 1. If it is traced, its
// slots are kept outside the heap.
enum class Hooks : uint8_t { kNone, kDestructor, kTraced };

struct Blueprint {
  friend bool operator==(const Blueprint&, const Blueprint&) = default;

  TypeId type = 0;
  uint64_t length = 0;
};

struct Place {
  Root object;
  uint64_t slot;
};

// Given each stretch of a payload in turn, with the number of bytes before it.
using PayloadVisitor = absl::FunctionRef<void(std::span<std::byte>, uint64_t)>;

// One object in a stopped heap.
struct Sighting {
  RawWord word = 0;
  Blueprint blueprint;
  uint64_t size = 0;
  uint64_t offset = 0;  // In the heap. Meaningful if the heap has regions.
  const std::byte* address = nullptr;
  uint32_t hash = 0;  // 0 until it is first taken.
  bool old = true;
  bool survivor = false;
  bool moving = false;
};

// A stopped heap. Looking never marks, heals or moves anything.
class View {
 public:
  virtual RawWord PeekRoot(Root root) const = 0;
  virtual RawWord PeekPin(PinId pin) const = 0;
  virtual RawWord PeekWeak(WeakId weak) const = 0;
  virtual std::vector<RawWord> DueFinalizers() const = 0;
  virtual std::vector<RawWord> Enqueued(QueueNumber queue) const = 0;

  // Safe for any word. Gives nothing for an object that has been reclaimed or found dead.
  virtual std::optional<Sighting> Find(RawWord word) const = 0;
  // A reference object's slots start with the collector's, numbered as in spec/layout.h.
  virtual void PeekSlots(const Sighting& object, std::span<RawWord> slots) const = 0;
  virtual void VisitPayload(const Sighting& object, PayloadVisitor visit) const = 0;
  virtual void ForEachObject(absl::FunctionRef<void(const Sighting&)> visit) const = 0;

  virtual Picture Draw(const std::vector<RawWord>& objects) const = 0;

  // The collector's own check of its metadata.
  virtual std::optional<Error> Verify() const = 0;

 protected:
  ~View() = default;
};

// What a mutator can ask of an object besides its slots and payload.
struct Description {
  Blueprint blueprint;
  uint32_t runtime_bits = 0;
  uint32_t serial = 0;
};

// The body of an operation that a subject need not have, unless its Target declares the feature.
[[noreturn]] inline void Undeclared() {
  Fatal("the oracle used what the collector does not declare");
}

// One attached mutator. An operation with a root `to` puts its result there and returns its word.
class Actor {
 public:
  // Detaches, from inside the heap. Roots that were its locals become handles.
  virtual ~Actor() = default;

  virtual RawWord Allocate(Root to, Blueprint blueprint) = 0;
  virtual RawWord TryAllocate(Root /*to*/, Blueprint /*blueprint*/) { Undeclared(); }
  virtual RawWord Clone(Root to, Root object) = 0;
  virtual void SampleAllocations(uint64_t every, std::function<void(RawWord, uint64_t)> sample) = 0;

  virtual RawWord Assign(Root to, Root value) = 0;
  virtual void AssignImmediate(Root /*to*/, RawWord /*immediate*/) { Undeclared(); }
  virtual void Hold(Root root, Holder holder) = 0;

  virtual RawWord Load(Root to, Place place) = 0;
  // Through the word of an object that has not moved since. It touches no root, and heals nothing,
  // so it may be called while another operation of this actor is switched out.
  virtual RawWord LoadFrom(RawWord /*object*/, uint64_t /*slot*/) { Undeclared(); }
  virtual void Store(Place place, Root value) = 0;
  virtual RawWord Exchange(Root to, Place place, Root value) = 0;
  virtual RawWord CompareExchange(Place place, Root expected, Root desired) = 0;
  virtual void Copy(Place from, Place to, uint64_t count) = 0;
  virtual void Fill(Place first, uint64_t count, Root value) = 0;
  virtual void VisitPayload(Root object, PayloadVisitor visit) = 0;
  virtual Description Describe(Root object) = 0;
  virtual uint32_t IdentityHash(Root object) = 0;
  virtual void SetRuntimeBits(Root object, uint32_t bits) = 0;

  // `value` is for an ephemeron.
  virtual RawWord NewReference(Root to, TypeId type, Root referent, Root value,
                               QueueNumber queue) = 0;
  virtual RawWord Referent(Root to, Root reference) = 0;
  virtual RawWord EphemeronValue(Root to, Root ephemeron) = 0;
  virtual bool IsCleared(Root reference) = 0;
  virtual RawWord TakeCleared(Root /*to*/, QueueNumber /*queue*/) { Undeclared(); }
  virtual bool RegisterFinalizer(Root object) = 0;
  virtual RawWord TakeFinalizable(Root to) = 0;

  virtual void NewPin(PinId pin, Root object) = 0;
  virtual RawWord LoadPin(Root to, PinId pin) = 0;
  virtual void ReleasePin(PinId pin) = 0;
  virtual void NewWeak(WeakId /*weak*/, Root /*value*/) { Undeclared(); }
  // The same, but in a weak table.
  virtual void NewWeakEntry(WeakId /*weak*/, Root /*value*/) { Undeclared(); }
  virtual RawWord LoadWeak(Root /*to*/, WeakId /*weak*/) { Undeclared(); }
  virtual void ReleaseWeak(WeakId /*weak*/) { Undeclared(); }

  virtual void Poll() = 0;
  virtual void Leave() { Undeclared(); }
  virtual void Enter() { Undeclared(); }
  virtual void Collect(Collection collection) = 0;
  virtual void ForEachLiveObject(absl::FunctionRef<void(RawWord)> /*visit*/) { Undeclared(); }
  virtual void AddExternalBytes(uint64_t /*bytes*/) { Undeclared(); }
  virtual void RunCycleTo(CyclePoint point) = 0;
  virtual void StepCycle(uint64_t objects) = 0;
  virtual void ReleaseCycle() = 0;
  virtual void StepRefinement(uint64_t cards) = 0;
  virtual void InjectCopyFailure(uint64_t every) = 0;
  virtual void Inspect(absl::FunctionRef<void(const View&)> /*look*/) { Undeclared(); }
};

// One heap. Its actors are destroyed first.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual std::unique_ptr<Actor> Attach() = 0;
  virtual Result<TypeId> AddType(const Shape& shape, Hooks hooks) = 0;
  // Of an object whose length is at most header::kMaxLength.
  virtual uint64_t SizeOf(Blueprint blueprint) const = 0;
  virtual void AddListener(Listener listener) = 0;
  virtual void SetOldThreshold(uint64_t bytes) = 0;
  virtual void RemoveExternalBytes(uint64_t /*bytes*/) { Undeclared(); }
  // The check that a heap without a View makes of its own metadata.
  virtual std::optional<Error> Verify() { return std::nullopt; }

  // Calls `look` if the heap CanBeGlimpsed.
  virtual void Glimpse(absl::FunctionRef<void(const View&)> /*look*/) const {}

  // Where an object is by now that the last pause showed as moving. It moves nothing.
  virtual RawWord ForwardeeOf(RawWord word) const = 0;

  // As resolved.
  virtual const Options& options() const = 0;
  virtual Stats stats() const = 0;
};

struct Setup {
  Options options;
  size_t roots = 0;
  // Called at the end of each pause, with the world stopped.
  std::function<void(PauseKind, Cause, const View&)> on_pause;
  // Called on any thread, with the serial number of each object whose destructor runs.
  std::function<void(uint32_t)> on_destroy = {};
  // For a fault that the subject sees for itself.
  std::function<void(std::string)> on_fault = {};
  std::string plugin_options = {};
};

// What is declared of a collector that shows no pauses and has no View. An object's word is then
// its identity, and the oracle sees the heap only as a program does.
struct Opaque {
  uint64_t heap_bytes = 0;
  bool conservative = false;
  // By ObjectKind: a reference of that kind is cleared only once no finalizer reaches its referent.
  std::array<bool, 5> clears_late = {};
  bool has_phases = false;
  // Without it, a process has one heap, which later runs use again with the first one's options.
  bool has_teardown = false;
  std::vector<std::string> option_sets = {""};
};

// A kind of heap that can be checked, and what it declares that it can do.
struct Target {
  // Such as "g1, checked, narrow".
  std::string Name() const { return opaque ? collector : collector + ", " + build + ", " + slots; }

  std::string collector;
  std::string build;
  std::string slots;

  Features features;
  uint64_t immediate_mask = 0;
  bool has_regions = false;  // Decides how tight a refusal must be.
  bool has_verifier = false;
  bool schedulable = false;  // All its synchronisation goes through a fast::Scheduler.
  std::optional<Opaque> opaque = {};
  std::string plugin_file = {};
  // Those that generated scenarios should reach.
  EnumArray<Event, bool> events;

  std::function<Result<std::unique_ptr<Subject>>(Setup)> create;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SUBJECT_SUBJECT_H_
