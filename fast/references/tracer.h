#ifndef TENURE_FAST_REFERENCES_TRACER_H_
#define TENURE_FAST_REFERENCES_TRACER_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenure/fast/memory/offset.h"
#include "tenure/fast/roots/holdings.h"
#include "tenure/fast/sync/build.h"
#include "tenure/spec/layout.h"

namespace tenure::fast::inline TENURE_BUILD {

// Grows by batches, so that it never holds much more memory than its entries need.
class ReferenceList {
 public:
  using Batch = std::vector<Offset>;

  void Add(Offset reference) {
    if (batches_.empty() || batches_.back().size() == kBatchEntries) batches_.emplace_back();
    batches_.back().push_back(reference);
  }
  std::vector<Batch> Take() { return std::exchange(batches_, {}); }

 private:
  static constexpr uint64_t kBatchEntries = 4096;

  std::vector<Batch> batches_;
};

// The reference objects that one worker has traced without following their referents.
// One may appear twice, after a mark stack overflow.
struct Discovered {
  void Add(Offset reference, ObjectKind kind) {
    if (kind == ObjectKind::kEphemeron) return ephemerons.push_back(reference);
    (kind == ObjectKind::kPhantom ? phantom : weak).Add(reference);
  }

  ReferenceList weak;      // Soft ones too, when they are being cleared.
  ReferenceList unqueued;  // Such as those, but with no queue, if the tracer tells them apart.
  ReferenceList phantom;
  std::vector<Offset> ephemerons;
};

// Ephemerons whose keys have not been reached. Looking up each newly reached object here, rather
// than going over the ephemerons again, keeps the fixpoint linear.
class WaitingEphemerons {
 public:
  bool empty() const { return last_by_key_.empty(); }

  void Wait(Offset ephemeron, Offset key) {
    uint64_t& last = last_by_key_[key];
    entries_.push_back({ephemeron, last});
    last = entries_.size();
  }

  // `object` is where it was before this pause.
  void Reached(Offset object) {
    const auto found = last_by_key_.find(object);
    if (found == last_by_key_.end()) return;
    for (uint64_t at = found->second; at != 0; at = entries_[at - 1].previous) {
      ready_.push_back(entries_[at - 1].ephemeron);
      entries_[at - 1].ephemeron = 0;
    }
    last_by_key_.erase(found);
  }

  // Those whose keys are known to be live.
  std::vector<Offset>& ready() { return ready_; }

  template <class Visit>
  void ForEachWaiting(Visit visit) const {
    for (const Entry& entry : entries_) {
      if (entry.ephemeron != 0) visit(entry.ephemeron);
    }
  }

 private:
  struct Entry {
    Offset ephemeron;
    uint64_t previous;  // With the same key, counting from 1.
  };

  absl::flat_hash_map<Offset, uint64_t> last_by_key_;
  std::vector<Entry> entries_;
  std::vector<Offset> ready_;
};

// What reference processing needs from the marker or the evacuator, once it has traced from the
// roots. Resolve and Redirect may run in parallel; the rest run as worker 0, alone.
class Tracer {
 public:
  virtual uint32_t worker_count() const = 0;
  virtual Discovered& discovered(uint32_t worker) = 0;
  // As they were when the trace began, without those that it has been through.
  virtual Holdings& holdings() = 0;

  // Where the object is now, or 0 if it has not been reached.
  virtual Offset Resolve(Offset object) const = 0;
  // Makes a slot that was not traced refer to `target`, where Resolve says its object is.
  virtual void Redirect(uint32_t worker, Offset slot, Offset target) = 0;

  // Traces on from these objects and slots, telling `waiting` of each object newly reached.
  // The objects are updated to where they now are.
  virtual void TraceFrom(std::vector<Offset>& objects, const std::vector<Offset>& slots,
                         WaitingEphemerons& waiting) = 0;

 protected:
  ~Tracer() = default;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_REFERENCES_TRACER_H_
