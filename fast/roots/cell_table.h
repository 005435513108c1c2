#ifndef TENURE_FAST_ROOTS_CELL_TABLE_H_
#define TENURE_FAST_ROOTS_CELL_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "tenure/fast/sync/threads.h"

namespace tenure::fast::inline TENURE_BUILD {

// Words outside the heap that stay where they are. A free one holds null.
//
// Each mutator keeps a few free cells as its `spares`, and takes the lock only to trade a batch.
class CellTable {
 public:
  using Spares = std::vector<uint64_t*>;

  uint64_t* New(Spares& spares, uint64_t word);
  // The cell may have come from any mutator.
  void Release(Spares& spares, uint64_t* cell);
  void TakeBack(Spares& spares, size_t count);

  // In a pause.
  std::deque<uint64_t>& cells() { return cells_; }

 private:
  void HandOut(Spares& spares);

  Mutex mutex_;
  std::deque<uint64_t> cells_;
  Spares free_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_CELL_TABLE_H_
