#ifndef TENURE_SPEC_INSPECTOR_H_
#define TENURE_SPEC_INSPECTOR_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "tenure/spec/events.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/result.h"
#include "tenure/spec/roots.h"

namespace tenure {

struct ObjectInfo {
  uint64_t word = 0;
  LayoutId layout = 0;
  uint64_t length = 0;  // 0 without a tail.
  uint64_t size = 0;
  uint32_t hash = 0;                   // 0 until it is first taken.
  const std::byte* address = nullptr;  // Geometry's byte offsets count from here.
  Pool pool = Pool::kOld;
  bool moving =
      false;  // It may move before the next pause, though the program sees only its new place.
};

// What a marking cycle has made of an object. One that is newer than the cycle counts as marked.
enum class Mark : uint8_t { kNoCycle, kWhite, kGrey, kBlack, kNew };

// The state of a heap's memory, for drawing. Empty if it has no regions.
struct Picture {
  struct Region {
    uint64_t index = 0;  // Times region_bytes, its offset.
    std::string_view type;
    uint64_t used = 0;
    uint64_t in_snapshot = 0;
    bool has_remembered_set = false;
    std::vector<uint64_t> dirty_cards = {};  // Counted from its start.
  };

  uint64_t region_bytes = 0;
  uint64_t region_count = 0;
  std::vector<Region> regions;  // Those in use.
  bool marking = false;
  std::vector<Mark> marks;  // Of the objects that were asked about.
};

// A view of a stopped heap that never marks, heals or moves anything, so that looking cannot
// repair a fault. Values appear as their words.
class Inspector {
 public:
  // Visits each object not yet reclaimed. One that marking has found dead counts as reclaimed.
  virtual void ForEachObject(const std::function<void(const ObjectInfo&)>& visit) const = 0;

  // Safe for any word. Gives nothing unless the word points into memory that is in use, at what
  // reads as the header of an object that is not known to be dead.
  virtual std::optional<ObjectInfo> Find(uint64_t word) const = 0;

  // Any slot of an object that Find knows, the collector's included.
  virtual uint64_t PeekSlot(uint64_t object, size_t slot) const = 0;
  // The `cell` of a handle, weak handle or pin.
  virtual uint64_t PeekCell(const uint64_t* cell) const = 0;
  // In the order in which the program will get them.
  virtual std::vector<uint64_t> DueFinalizers() const = 0;
  virtual std::vector<uint64_t> Enqueued(QueueId queue) const = 0;

  // Find knows each of `objects`.
  virtual Picture Draw(const std::vector<uint64_t>& /*objects*/) const { return {}; }

  // The collector's own check of its metadata. The error starts with the invariant's name.
  virtual std::optional<Error> Verify() const = 0;

 protected:
  ~Inspector() = default;
};

// A heap that moves objects between pauses also lets a checker look while it runs, from a thread
// that is in the heap. Neither heals or moves anything.
template <class Heap>
concept MovesConcurrently = requires(const Heap heap, uint64_t word, size_t slot) {
  // Where an object is now that the last pause showed as `moving`.
  { heap.PeekForwardee(word) } -> std::same_as<uint64_t>;
  { heap.PeekSlot(word, slot) } -> std::same_as<uint64_t>;
};

// A heap may also be looked at without being stopped, which leaves its course unchanged, while no
// other thread runs. ForEachObject and Verify cannot be used then.
template <class Heap>
concept CanBeGlimpsed =
    requires(Heap heap, std::function<void(const Inspector&)> look) { heap.Glimpse(look); };

// Called at the end of each pause, with the world still stopped, on the thread that ran it. The
// object whose allocation caused the pause does not exist yet.
using PauseObserver = std::function<void(PauseKind, Cause, const Inspector&)>;

}  // namespace tenure

#endif  // TENURE_SPEC_INSPECTOR_H_
