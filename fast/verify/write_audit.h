#ifndef TENURE_FAST_VERIFY_WRITE_AUDIT_H_
#define TENURE_FAST_VERIFY_WRITE_AUDIT_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenure/fast/regions/space.h"

namespace tenure::fast::inline TENURE_BUILD {

// Finds slots that the program has written without the mutator, and so without the barriers. At
// each pause, a slot must hold what it did after the last one, or something that a mutator stored.
// It needs memory for every reference in the heap, and slots that change only in those two ways.
class WriteAudit {
 public:
  explicit WriteAudit(Space& space) : space_(space) {}

  void NoteStore(Offset slot, uint64_t word);

  // At the start and the end of a pause.
  std::optional<Error> Check() const;
  void Restart();

 private:
  // Calls visit(object, slot, word).
  template <class Visit>
  void ForEachSlot(Visit visit) const;

  Space& space_;
  Mutex mutex_;
  absl::flat_hash_map<Offset, uint64_t> before_;  // Where it was not null.
  absl::flat_hash_set<std::pair<Offset, uint64_t>> stored_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_VERIFY_WRITE_AUDIT_H_
