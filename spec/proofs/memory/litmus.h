// A few short threads that share memory, written as the accesses that they make.

#ifndef TENURE_SPEC_PROOFS_MEMORY_LITMUS_H_
#define TENURE_SPEC_PROOFS_MEMORY_LITMUS_H_

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/proofs/machine/bits.h"

namespace tenure::proofs {

// Of an atomic access; empty for a plain one.
using Order = std::optional<std::memory_order>;
inline constexpr Order kPlain = std::nullopt;

struct Cell {
  size_t index;
};

struct Access {
  std::string thread;  // Empty for a cell's initial value.
  Cell cell;
  Order order;
  Term happens;
  bool reads = false;
  Term writes = False();  // If it happens.
  Word read = 0;
  Word written = 0;
};

// The threads are written one after another.
class Litmus {
 public:
  Cell NewCell(const std::string& name, const Word& initial);
  void BeginThread(const std::string& name) { thread_ = name; }

  void If(const Term& condition, const std::function<void()>& body);
  Word Load(Cell cell, Order order);
  void Store(Cell cell, const Word& word, Order order);
  Word Exchange(Cell cell, const Word& word, Order order);
  Word CompareExchange(Cell cell, const Word& expected, const Word& word, Order order);
  // `mutex` starts as 0.
  void WithLock(Cell mutex, const std::function<void()>& body);

  // Whether the thread comes to this point.
  const Term& reached() const { return path_; }
  // What the cell holds once all threads have ended.
  Word Final(Cell cell) { return finals_[cell.index]; }

 private:
  friend class Executions;

  Access& Add(Cell cell, Order order, bool reads);

  std::vector<std::string> names_;
  std::vector<Word> finals_;
  std::vector<Access> accesses_;
  Terms assumptions_;
  std::string thread_;
  Term path_ = True();
};

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MEMORY_LITMUS_H_
