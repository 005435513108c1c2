// What the heap under test should hold. The graph is `ref`'s: it has no limit, clears nothing by
// itself and answers how strongly each object is reachable.

#ifndef TENURE_PROPS_ORACLE_MODEL_H_
#define TENURE_PROPS_ORACLE_MODEL_H_

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "props/oracle/destructions.h"
#include "props/scenario/scenario.h"
#include "props/subject/subject.h"
#include "tenure/ref/graph.h"

namespace tenure::props {

// A value in the model: null, an immediate as the collector has it, or one of the graph's objects.
using Word = ref::Word;

// A null that the collector was free to choose, such as a refused allocation. Using it as an
// object is not the file's mistake. To the graph it is an immediate, and none that a file can make.
inline constexpr Word kChosenNull = 0xffff'0000'0000'0000;

constexpr bool IsNull(Word value) { return value == 0 || value == kChosenNull; }

// What the model knows of an object besides its slots.
struct Record {
  Blueprint blueprint;
  // The collector's, since the last pause, or since it was first seen to have moved.
  mutable RawWord word = 0;
  uint64_t pattern = 0;  // The seed of its payload.
  uint32_t number = 0;   // In the order of birth, from 1.
  uint32_t line = 0;     // That made it.
  uint32_t hash = 0;     // 0 until it is taken.
  uint32_t visit = 0;    // Its place in the last walk that reached it.
  uint32_t serial = 0;   // If it has hooks.
  uint16_t queue = 0;
  uint8_t runtime_bits = 0;
  mutable bool moving = false;

  // On an opaque heap; see opaque_references.cc.
  bool revived = false;
  bool doomed = false;
  bool must_be_cleared = false;
};

struct HeldPin {
  Word object = 0;                     // 0 unless it is held.
  const std::byte* address = nullptr;  // Null until a pause has shown it.
};

struct Model {
  explicit Model(const Scenario& scenario);

  // Null if the system has no memory for it.
  Word Add(const Record& record);
  Record& RecordOf(Word object) { return records[ref::IndexOf(object)]; }
  const Record& RecordOf(Word object) const { return records[ref::IndexOf(object)]; }
  const Shape& ShapeOf(Word object) const { return shapes[RecordOf(object).blueprint.type]; }
  Hooks HooksOf(Word object) const { return hooks[RecordOf(object).blueprint.type]; }
  // The program's slots, without the collector's.
  std::span<Word> FieldsOf(Word object) const;

  // What the collector should show for `value`.
  RawWord RawOf(Word value) const;
  std::string Describe(Word value) const;

  // A dead object can come back if it has a finalizer or a queue. A weak handle of the oracle's
  // own, its tracker, tells which object it is and checks it meanwhile.
  WeakId AddTracker(Word object);
  bool IsTracker(WeakId weak) const { return weak >= names.size(); }

  // If so, the collector may keep and pin objects that the model knows nothing of.
  bool HasAmbiguousRoots() const;

  // Finds every object's strength.
  void Trace(std::span<const Word> more_roots = {});

  const std::vector<std::string>& names;
  const Subject* subject = nullptr;
  ref::Graph graph;
  std::vector<Record> records;
  // By TypeId.
  std::vector<Shape> shapes;
  std::vector<Hooks> hooks;

  // By name.
  std::vector<Word> roots;
  std::vector<Holder> holders;
  std::vector<HeldPin> pins;
  // By name, and then the trackers. 0 unless it is held, and kChosenNull once cleared.
  std::vector<Word> weak_handles;
  std::vector<WeakId> cleared_trackers;  // Still to be released.
  std::vector<WeakId> free_trackers;

  // Of racing lines that are allocating. Such an object may exist during another thread's pause.
  std::vector<Blueprint> unborn;

  uint32_t births = 0;
  Word lost = 0;  // The object that a violation is about, if it is about one.
  Destructions destructions;
  uint64_t external_bytes = 0;
  // No lower than the count at which the collector last collected for external memory.
  uint64_t external_floor = 0;

  std::deque<Word> due_finalizers;
  std::map<QueueNumber, std::deque<Word>> queues;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_MODEL_H_
