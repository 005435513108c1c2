#include "tenure/spec/proofs/memory/litmus.h"

#include <utility>

namespace tenure::proofs {

Cell Litmus::NewCell(const std::string& name, const Word& initial) {
  const Cell cell = {names_.size()};
  names_.push_back(name);
  finals_.push_back(Word::Any());
  accesses_.push_back({.cell = cell, .happens = True(), .writes = True(), .written = initial});
  return cell;
}

void Litmus::If(const Term& condition, const std::function<void()>& body) {
  const Term outer = std::exchange(path_, path_ && condition);
  body();
  path_ = outer;
}

Access& Litmus::Add(Cell cell, Order order, bool reads) {
  return accesses_.emplace_back(Access{thread_, cell, order, path_, reads, False(), Word::Any()});
}

Word Litmus::Load(Cell cell, Order order) { return Add(cell, order, true).read; }

void Litmus::Store(Cell cell, const Word& word, Order order) {
  Access& access = Add(cell, order, false);
  access.writes = True();
  access.written = word;
}

Word Litmus::Exchange(Cell cell, const Word& word, Order order) {
  Store(cell, word, order);
  accesses_.back().reads = true;
  return accesses_.back().read;
}

Word Litmus::CompareExchange(Cell cell, const Word& expected, const Word& word, Order order) {
  const Word found = Exchange(cell, word, order);
  accesses_.back().writes = found == expected;
  return found;
}

// Only the attempt that succeeds matters.
void Litmus::WithLock(Cell mutex, const std::function<void()>& body) {
  assumptions_.push_back(implies(path_, Exchange(mutex, 1, std::memory_order_acquire) == 0));
  body();
  Store(mutex, 0, std::memory_order_release);
}

}  // namespace tenure::proofs
