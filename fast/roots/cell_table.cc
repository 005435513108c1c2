#include "tenure/fast/roots/cell_table.h"

#include <algorithm>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// Small in the checked build, so that a few operations trade.
constexpr size_t kCellsInBatch = kChecked ? 2 : 32;

void MoveCells(CellTable::Spares& from, CellTable::Spares& to, size_t count) {
  to.insert(to.end(), from.end() - static_cast<ptrdiff_t>(count), from.end());
  from.resize(from.size() - count);
}

}  // namespace

uint64_t* CellTable::New(Spares& spares, uint64_t word) {
  if (spares.empty()) HandOut(spares);
  uint64_t* cell = spares.back();
  spares.pop_back();
  AtomicRef(*cell).Store(word, kRelaxed);
  return cell;
}

void CellTable::Release(Spares& spares, uint64_t* cell) {
  AtomicRef(*cell).Store(0, kRelaxed);
  spares.push_back(cell);
  if (spares.size() >= 2 * kCellsInBatch) TakeBack(spares, kCellsInBatch);
}

[[gnu::noinline]] void CellTable::HandOut(Spares& spares) {
  const Lock lock(mutex_);
  MoveCells(free_, spares, std::min(free_.size(), kCellsInBatch));
  while (spares.size() < kCellsInBatch) spares.push_back(&cells_.emplace_back(0));
}

[[gnu::noinline]] void CellTable::TakeBack(Spares& spares, size_t count) {
  if (count == 0) return;
  const Lock lock(mutex_);
  MoveCells(spares, free_, count);
}

}  // namespace tenure::fast::inline TENURE_BUILD
