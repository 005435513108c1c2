// Judges lines that race on slots, inside one `together` block under the scheduler.
//
// The model cannot tell from the lines alone which write came first, so it looks. Whenever a thread
// is switched out, and when its line ends, a slot that the line may write and that has changed was
// changed by that line. This gives each slot's history, in its modification order, and:
//
//   - A line changes a slot at most once, and to its own value. A copy's is one that it could have
//     read from the source. A compare-and-set changes only the value that it expects.
//   - An exchange or compare-and-set that changed the slot gives the value that it replaced.
//   - A line that changed nothing wrote what the slot held at some moment while it ran.
//   - A load gives a value no older than the last that its thread knows of. Loads acquire and
//     stores release, so a thread knows what it has written and read, and what those whom it has
//     read from knew by then. Vector clocks keep track of that.
//
// Whenever the world has stopped, every thread knows everything, and the histories start anew.

#ifndef TENURE_PROPS_ORACLE_RACE_H_
#define TENURE_PROPS_ORACLE_RACE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "props/oracle/judge.h"
#include "props/oracle/model.h"

namespace tenure::props {

// Adjacent slots of one object.
struct SlotRange {
  Word object = 0;
  uint64_t first = 0;
  uint64_t count = 0;
};

// Threads are numbered from 0 within the block.
class Race {
 public:
  struct Writing {
    enum class Kind : uint8_t { kStore, kExchange, kCompareExchange, kCopy };

    Kind kind = Kind::kStore;
    SlotRange target;
    Word value = 0;
    Word expected = 0;
    SlotRange source = {};
  };

  Race(Model& model, Judge& judge, size_t threads);

  // Judges `call`, which does the writing and gives what an exchange found. Gives the model's value
  // for that, which the caller compares.
  Word Write(size_t thread, Actor& actor, const Op& op, const Writing& writing,
             absl::FunctionRef<RawWord()> call);
  // The model's value for a load that has given `seen`; if that was not legal, the newest. A part
  // of a bulk read has no order among the others, so it does not `acquire`.
  Word Read(size_t thread, Actor& actor, Word object, uint64_t slot, RawWord seen, bool acquire);
  void OnSwitchOut(size_t thread);

 private:
  using Time = uint64_t;
  using Clock = absl::InlinedVector<Time, 4>;  // Each thread's writes until then are known.

  struct Entry {
    Word value = 0;
    size_t thread = 0;
    Time time = 0;  // 0 for what the slot held at first.
    Clock released = {};
  };

  struct History {
    std::vector<Entry> entries;
    absl::InlinedVector<size_t, 4> last_read;  // By thread.
    // A write changed nothing, so a value does not tell which write it came from.
    bool ambiguous = false;
  };

  struct Thread {
    Clock clock;
    // Of the line that is writing, if `op` is set.
    const Op* op = nullptr;
    Actor* actor = nullptr;
    Writing writing = {};
    Time began = 0;
  };

  Word& SlotAt(Word object, uint64_t slot) const { return model_.FieldsOf(object)[slot]; }
  bool Same(Word a, Word b) const { return model_.RawOf(a) == model_.RawOf(b); }
  History* HistoryOf(Word& slot);
  void Refresh();

  // Enters what `writer`'s line has done within `range` since the last look.
  void Look(size_t writer, Actor& actor, SlotRange range);
  void LookAtOthers(size_t thread, Actor& actor, SlotRange range);
  void Enter(size_t writer, uint64_t index, RawWord seen);
  Word Conclude(size_t writer, uint64_t index, RawWord result);
  bool CouldBeUnchanged(size_t writer, uint64_t index);

  // What `writer`'s line may put in the `index`th slot of its target, if that can have this word.
  std::optional<Word> ValueToWrite(size_t writer, uint64_t index, RawWord word);
  std::span<const Entry> Readable(size_t thread, const History& history) const;
  std::span<const Entry> SinceLineBegan(size_t thread, const History& history) const;
  void Acquire(size_t thread, const History& history, const Entry& entry);
  void Violate(size_t writer, uint64_t index, const std::string& what);

  Model& model_;
  Judge& judge_;
  std::vector<Thread> threads_;
  absl::flat_hash_map<const Word*, History> histories_;  // Of the slots that have changed.
  uint64_t examinations_ = 0;
  Time now_ = 0;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_RACE_H_
