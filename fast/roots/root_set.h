#ifndef TENURE_FAST_ROOTS_ROOT_SET_H_
#define TENURE_FAST_ROOTS_ROOT_SET_H_

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "tenure/fast/memory/objects.h"
#include "tenure/fast/roots/cell_table.h"
#include "tenure/fast/roots/root_sink.h"
#include "tenure/fast/sync/threads.h"
#include "tenure/fast/threads/world.h"
#include "tenure/spec/roots.h"

namespace tenure::fast::inline TENURE_BUILD {

// Objects that wait for the program to take them: cleared references by queue, and due finalizers.
class Mailboxes {
 public:
  // No reference waits under this id.
  static constexpr QueueId kFinalizers = QueueId::kNone;

  QueueId NewQueue() { return QueueId{queues_made_.FetchAdd(1, kRelaxed) + 1}; }
  // In a pause.
  void Post(QueueId queue, uint64_t word);
  // Null if none waits.
  uint64_t Take(QueueId queue);

  // In a pause.
  std::map<QueueId, std::deque<uint64_t>>& queues() { return queues_; }

 private:
  Mutex mutex_;
  std::map<QueueId, std::deque<uint64_t>> queues_;
  Atomic<uint32_t> queues_made_;
  Atomic<bool> any_waiting_;  // Lets a runtime look often, without the lock.
};

// The strong roots as one pause found them. Each cell holds a reference, and may be rewritten.
class Roots final : private RootSink {
 public:
  Roots(const Roots&) = delete;
  Roots& operator=(const Roots&) = delete;
  ~Roots() = default;

  std::span<uint64_t* const> cells() const { return cells_; }
  std::span<const Offset> pinned() const { return pinned_; }

  // Passes rewritten cells on to the root sources.
  void WriteBack() const;

 private:
  friend class RootSet;

  // A copy, so that a root that is reported twice is still moved once.
  struct Reported {
    uint64_t word;
    void* home;
  };

  Roots(class RootSet& set, const Objects& objects, const World& world);
  void AddCell(uint64_t& cell);
  void Add(void* root) override;
  void AddPinned(uint64_t word) override;

  const Objects& objects_;
  std::vector<uint64_t*> cells_;
  std::vector<Offset> pinned_;
  std::vector<Reported> reported_;
};

// Everything outside the heap that refers into it, but for the finalizer table.
class RootSet {
 public:
  RootSet(const Objects& objects, World& world) : objects_(objects), world_(world) {}

  CellTable& handles() { return handles_; }
  CellTable& weak_handles() { return weak_handles_; }
  CellTable& pins() { return pins_; }
  Mailboxes& mailboxes() { return mailboxes_; }

  RootSourceId AddSource(RootReporter source);
  void RemoveSource(RootSourceId id);

  // In a pause.
  Roots Gather() { return {*this, objects_, world_}; }

 private:
  friend class Roots;

  const Objects& objects_;
  World& world_;
  CellTable handles_;
  CellTable weak_handles_;
  CellTable pins_;
  Mailboxes mailboxes_;
  std::map<RootSourceId, RootReporter> sources_;
  uint64_t sources_added_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_ROOT_SET_H_
