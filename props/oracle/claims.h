// Inside `together`, lines race freely on all that the collector makes atomic: slots, headers and
// queues. Names and payloads are the program's own plain variables, so two lines that use one, and
// of which either changes it, take turns as if under a lock. So do two that set the runtime's bits.

#ifndef TENURE_PROPS_ORACLE_CLAIMS_H_
#define TENURE_PROPS_ORACLE_CLAIMS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "props/oracle/model.h"

namespace tenure::props {

// Threads are numbered from 0 within one block.
class Claims {
 public:
  struct Claim {
    enum class Kind : uint8_t { kName, kPayload, kBits, kFinalizer, kQueue };

    Kind kind;
    uint64_t which;  // A name, an object or a queue.
    bool exclusive = false;
  };
  using List = absl::InlinedVector<Claim, 6>;

  // `locals` are the names that a mutator may hold as locals, and gives up when it detaches.
  Claims(const Model& model, const std::vector<Name>& locals, size_t threads)
      : model_(model), locals_(locals), held_(threads), changed_by_(model.names.size()) {}

  // False, and no effect, if another thread's line is in the way.
  bool TryClaim(size_t thread, const Op& op);
  void Release(size_t thread) { held_[thread].clear(); }

  // How many other threads are registering the same finalizer, or taking from the same queue.
  size_t CountRivals(size_t thread) const;

 private:
  List ClaimsOf(const Op& op) const;

  const Model& model_;
  const std::vector<Name>& locals_;
  std::vector<List> held_;
  std::vector<std::optional<size_t>> changed_by_;  // Of each name, while its stores may be delayed.
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_CLAIMS_H_
