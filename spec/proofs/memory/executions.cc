#include "tenure/spec/proofs/memory/executions.h"

#include <array>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tenure::proofs {
namespace {

bool Acquires(Order order) {
  return order == std::memory_order_acquire || order >= std::memory_order_acq_rel;
}

bool Releases(Order order) { return order >= std::memory_order_release; }

}  // namespace

Executions::Executions(const Litmus& litmus, MemoryModel model)
    : litmus_(litmus), accesses_(litmus.accesses_) {
  if (accesses_.size() > 64) throw std::logic_error("too many accesses to order in six bits");
  for (const Access& access : accesses_) {
    position_.push_back(access.thread.empty() ? Position(0) : Position::Any());
  }
  solver_.add(All(litmus.assumptions_));
  AddReads();
  AddWrites();
  if (model == MemoryModel::kCpp) {
    AddHappensBefore();
  } else {
    AddTotalOrder(model == MemoryModel::kTso);
  }
}

bool Executions::SameCell(size_t a, size_t b) const {
  return a != b && accesses_[a].cell.index == accesses_[b].cell.index;
}

// Initial values come before every thread.
bool Executions::InProgramOrder(size_t a, size_t b) const {
  if (accesses_[b].thread.empty()) return false;
  return accesses_[a].thread.empty() || (a < b && accesses_[a].thread == accesses_[b].thread);
}

// A read-modify-write comes directly after the write that it reads.
void Executions::AddReads() {
  reads_from_.assign(accesses_.size(), Terms(accesses_.size(), False()));
  for (size_t r = 0; r < accesses_.size(); ++r) {
    const Access& read = accesses_[r];
    if (!read.reads) continue;
    for (size_t w = 0; w < accesses_.size(); ++w) {
      if (!SameCell(r, w) || accesses_[w].writes.is_false()) continue;
      reads_from_[r][w] = Fresh(Bool());
      const Term placed =
          ite(read.writes, position_[r] == position_[w] + 1, position_[r] == position_[w]);
      solver_.add(implies(reads_from_[r][w], read.happens && Writes(w) && placed &&
                                                 read.read == accesses_[w].written));
    }
    solver_.add(implies(read.happens, Any(reads_from_[r])));
  }
}

void Executions::AddWrites() {
  for (size_t a = 0; a < accesses_.size(); ++a) {
    Terms last = {Writes(a)};
    for (size_t b = 0; b < accesses_.size(); ++b) {
      if (!SameCell(a, b)) continue;
      if (a < b) solver_.add(implies(Writes(a) && Writes(b), position_[a] != position_[b]));
      last.push_back(implies(Writes(b), position_[b] < position_[a]));
    }
    solver_.add(
        implies(All(last), litmus_.finals_[accesses_[a].cell.index] == accesses_[a].written));
  }
}

void Executions::RequireCoherence(size_t a, size_t b, const Term& ordered) {
  if (!SameCell(a, b)) return;
  solver_.add(
      implies(ordered && BothHappen(a, b),
              ite(accesses_[b].writes, position_[a] < position_[b], position_[a] <= position_[b])));
}

void Executions::AddTotalOrder(bool loads_pass_stores) {
  std::vector<Position> time;
  while (time.size() < accesses_.size()) time.push_back(Position::Any());
  for (size_t a = 0; a < accesses_.size(); ++a) {
    const Access& first = accesses_[a];
    if (first.thread.empty()) continue;
    const bool buffered =
        loads_pass_stores && !first.reads && first.order != std::memory_order_seq_cst;
    for (size_t b = 0; b < accesses_.size(); ++b) {
      Terms reasons;
      if (InProgramOrder(a, b)) {
        RequireCoherence(a, b, True());
        if (!buffered || !accesses_[b].writes.is_false()) reasons.push_back(True());
      } else {
        reasons.push_back(reads_from_[b][a]);
      }
      if (SameCell(a, b)) reasons.push_back(Writes(b) && position_[a] < position_[b]);
      if (const Term ordered = Any(reasons); !ordered.is_false()) {
        solver_.add(implies(ordered && BothHappen(a, b), time[a] < time[b]));
      }
    }
  }
}

// The solver may put more pairs in `before_` than happens-before has, but that only takes
// executions and races away, so it hides nothing.
void Executions::AddHappensBefore() {
  const size_t count = accesses_.size();
  before_.assign(count, Terms(count, False()));
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = 0; b < count; ++b) {
      if (InProgramOrder(a, b)) {
        before_[a][b] = True();
      } else if (accesses_[a].thread != accesses_[b].thread && !accesses_[b].thread.empty()) {
        before_[a][b] = Fresh(Bool());
        if (InProgramOrder(b - 1, b)) solver_.add(implies(before_[a][b - 1], before_[a][b]));
      }
      RequireCoherence(a, b, before_[a][b]);
    }
    if (!accesses_[a].thread.empty()) AddSynchronisation(a);
  }
}

// A write carries `earlier` if it releases after it, or modifies a write that carries it. A read
// that acquires from such a write happens after `earlier`.
void Executions::AddSynchronisation(size_t earlier) {
  Terms carries;
  while (carries.size() < accesses_.size()) carries.push_back(Fresh(Bool()));
  for (size_t w = 0; w < accesses_.size(); ++w) {
    if (Releases(accesses_[w].order)) {
      solver_.add(implies(w == earlier ? True() : before_[earlier][w], carries[w]));
    }
    for (size_t r = 0; r < accesses_.size(); ++r) {
      if (reads_from_[r][w].is_false()) continue;
      const Term receives = reads_from_[r][w] && carries[w];
      solver_.add(implies(receives && accesses_[r].writes, carries[r]));
      if (Acquires(accesses_[r].order)) solver_.add(implies(receives, before_[earlier][r]));
    }
  }
}

std::string Executions::Describe(const z3::model& found, size_t a) const {
  static constexpr std::array kOrders = {"relaxed", "consume", "acquire",
                                         "release", "acq_rel", "seq_cst"};
  const Access& access = accesses_[a];
  const auto number = [&](const Word& word) {
    return found.eval(word.term(), true).get_numeral_uint64();
  };
  std::string text =
      absl::StrFormat("%s: %s %s", access.thread,
                      access.order ? kOrders.at(static_cast<size_t>(*access.order)) : "plain",
                      litmus_.names_[access.cell.index]);
  if (access.reads) absl::StrAppendFormat(&text, " reads %#x", number(access.read));
  if (found.eval(access.writes, true).is_true()) {
    absl::StrAppendFormat(&text, " := %#x", number(access.written));
  }
  return text;
}

std::optional<std::string> Executions::Find(const Term& outcome) {
  const Term wanted = Fresh(Bool());
  solver_.add(implies(wanted, outcome));
  if (!Satisfiable(solver_, {wanted})) return std::nullopt;
  const z3::model found = solver_.get_model();
  std::string text;
  for (size_t a = 0; a < accesses_.size(); ++a) {
    if (accesses_[a].thread.empty() || !found.eval(accesses_[a].happens, true).is_true()) continue;
    absl::StrAppend(&text, "  ", Describe(found, a), "\n");
  }
  return text;
}

std::optional<std::string> Executions::FindRace() {
  std::vector<Terms> races(litmus_.names_.size());
  for (size_t a = 0; a < before_.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (!SameCell(a, b) || (accesses_[a].order && accesses_[b].order)) continue;
      races[accesses_[a].cell.index].push_back(BothHappen(a, b) && (Writes(a) || Writes(b)) &&
                                               !before_[a][b] && !before_[b][a]);
    }
  }
  for (size_t cell = 0; cell < races.size(); ++cell) {
    if (races[cell].empty()) continue;
    if (const std::optional<std::string> execution = Find(Any(races[cell]))) {
      return absl::StrCat(*execution, "There is a data race on ", litmus_.names_[cell], ".\n");
    }
  }
  return std::nullopt;
}

}  // namespace tenure::proofs
