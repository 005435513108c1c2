#ifndef TENURE_FAST_ROOTS_ROOT_SET_H_
#define TENURE_FAST_ROOTS_ROOT_SET_H_

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "tenure/fast/memory/objects.h"
#include "tenure/fast/roots/ambiguous.h"
#include "tenure/fast/roots/cell_table.h"
#include "tenure/fast/roots/holdings.h"
#include "tenure/fast/roots/native_objects.h"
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

// The roots as one pause found them. Each cell holds a reference, and may be rewritten.
class Roots final : private RootSink {
 public:
  Roots(const Roots&) = delete;
  Roots& operator=(const Roots&) = delete;
  ~Roots() = default;

  // The strong ones; and those followed by what traced objects hold, whether or not they live.
  std::span<uint64_t* const> cells() const { return all_cells().first(strong_cells_); }
  std::span<uint64_t* const> all_cells() const { return cells_; }
  std::span<const Offset> pinned() const { return pinned_; }

  Holdings CopyHoldings() const;
  // Rewrites their cells from a copy.
  void SetHoldings(const Holdings& holdings) const;
  // Passes rewritten cells on to the root sources and traced objects.
  void WriteBack() const;

 private:
  friend class RootSet;

  // A copy, so that a root that is reported twice is still moved once.
  struct Reported {
    uint64_t word;
    uint64_t original;
    void* home;
    Offset holder;  // 0 for a strong root.
  };

  Roots(class RootSet& set, bool precise_only);
  void AddCell(uint64_t& cell);
  void Add(void* root) override;
  void AddPinned(uint64_t word) override;
  void AddAmbiguous(std::span<const std::byte> range) override { ambiguous_.Add(range, holder_); }
  void PinAmbiguous();

  const Objects& objects_;
  AmbiguousWords ambiguous_;
  Offset holder_ = 0;  // Of what is being reported.
  std::vector<uint64_t*> cells_;
  size_t strong_cells_ = 0;
  std::vector<Offset> pinned_;
  std::vector<Reported> reported_;
};

// Everything outside the heap that refers into it, but for the finalizer table.
class RootSet {
 public:
  RootSet(Space& space, World& world) : space_(space), world_(world), natives_(space) {}

  CellTable& handles() { return handles_; }
  CellTable& weak_handles() { return weak_handles_; }
  CellTable& pins() { return pins_; }
  Mailboxes& mailboxes() { return mailboxes_; }
  NativeObjects& natives() { return natives_; }

  RootSourceId AddSource(RootReporter source) { return Add(sources_, std::move(source)); }
  RootSourceId AddWeakSource(WeakSweeper source) { return Add(weak_sources_, std::move(source)); }
  void RemoveSource(RootSourceId id);
  // Runs every destructor. No callback comes after that has begun, though a cycle may still pause.
  void Close();

  // In a pause.
  Roots Gather() { return {*this, /*precise_only=*/false}; }
  // Without what ambiguous ranges seem to hold, of which the program may hold nothing.
  Roots GatherPrecise() { return {*this, /*precise_only=*/true}; }
  // Replaces the object in each weak handle and weak table with what `resolve` gives.
  void SweepWeak(const std::function<Offset(Offset)>& resolve);

 private:
  friend class Roots;

  template <class Source>
  RootSourceId Add(std::map<RootSourceId, Source>& sources, Source source) {
    RootSourceId id{};
    world_.BetweenPauses([&] {
      id = RootSourceId{++sources_added_};
      sources.emplace(id, std::move(source));
    });
    return id;
  }

  Space& space_;
  World& world_;
  NativeObjects natives_;
  CellTable handles_;
  CellTable weak_handles_;
  CellTable pins_;
  Mailboxes mailboxes_;
  std::map<RootSourceId, RootReporter> sources_;
  std::map<RootSourceId, WeakSweeper> weak_sources_;
  uint64_t sources_added_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_ROOT_SET_H_
