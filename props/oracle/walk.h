// Safety: follows the model and a stopped heap side by side, from the roots through everything that
// the program could still obtain, and requires them to be the same graph. It also learns where each
// object now is, and which references the collector has chosen to clear.

#ifndef TENURE_PROPS_ORACLE_WALK_H_
#define TENURE_PROPS_ORACLE_WALK_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "props/oracle/model.h"
#include "props/oracle/verdict.h"

namespace tenure::props {

class Walk {
 public:
  // How the walk came to a value.
  struct Edge {
    enum class From : uint8_t { kObject, kRoot, kPin, kWeakHandle, kDueFinalizers, kQueue };

    From from = From::kRoot;
    uint32_t source = 0;  // The visit, name, weak handle or queue.
    uint64_t slot = 0;    // Of an object, counting the collector's.
  };

  struct Visit {
    Word object = 0;
    Sighting sighting;
    Edge edge;
    bool pinned = false;
  };

  Walk(Model& model, bool has_regions) : model_(model), has_regions_(has_regions) {}

  Finding Run(const View& view);

  // The rest describe the last Run, which changed nothing in the model but the objects' words.
  std::span<const Visit> visits() const { return visits_; }
  bool Reached(Word object) const;
  // Null unless the walk reached an object with this word.
  Word ObjectAt(RawWord word) const;
  // Such as "the object made on line 3, at list.0.1".
  std::string Locate(Word object) const;

  // Cleared in the heap, and not yet in the model.
  std::span<const Word> cleared_references() const { return cleared_references_; }
  std::span<const WeakId> cleared_weak_handles() const { return cleared_weak_handles_; }
  // What has joined the queues since the model last looked.
  std::span<const RawWord> newly_due() const { return newly_due_; }
  std::span<const std::pair<QueueNumber, RawWord>> newly_enqueued() const {
    return newly_enqueued_;
  }

 private:
  struct Pending {
    Word expected;
    RawWord seen;
    Edge edge;
  };

  void ReachPinned();
  void ReachRoots();
  // Gives what `seen` holds beyond `expected`.
  std::span<const RawWord> ReachQueue(const std::deque<Word>& expected,
                                      std::span<const RawWord> seen, Edge edge);
  void ReachWeakHandles(bool trackers);
  void Drain();
  void Reach(Word expected, RawWord seen, Edge edge);
  void CheckContents(const Visit& visit);
  void Scan(uint32_t visit);
  void ScanReferent(uint32_t visit, std::span<const Word> expected);
  void CheckOverlaps();

  std::string PathOf(Edge edge) const;
  std::string SourceOf(Edge edge) const;
  void Fail(std::string message);

  Model& model_;
  const bool has_regions_;
  const View* view_ = nullptr;
  Finding finding_;

  std::vector<Visit> visits_;
  uint32_t scanned_ = 0;
  // Weak edges wait for strong ones, so that a path in a message is the strongest there is.
  std::vector<Pending> weak_edges_;
  std::vector<RawWord> slots_;
  std::vector<std::pair<RawWord, uint32_t>> visit_by_word_;

  std::vector<Word> cleared_references_;
  std::vector<WeakId> cleared_weak_handles_;
  std::vector<RawWord> newly_due_;
  std::vector<std::pair<QueueNumber, RawWord>> newly_enqueued_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_WALK_H_
