// The lines that write slots, while other threads may be using them.

#include "props/oracle/interpreter.h"

namespace tenure::props {

bool Interpreter::WriteInRace(const Op& op) {
  using Kind = Race::Writing::Kind;
  const auto [a, b, c] = op.names;
  const uint64_t i = op.numbers[0];
  const uint64_t j = op.numbers[1];
  const std::vector<Word>& roots = model_.roots;
  RawWord seen = 0;
  const auto write = [&](const Race::Writing& writing, absl::FunctionRef<void()> call) {
    return lane_->race.Write(lane_->thread, *actor_, op, writing, [&] {
      call();
      return seen;
    });
  };
  switch (op.kind) {
    case OpKind::kStore:
      if (!SlotsAt({a, i}, 1)) break;
      write({Kind::kStore, {roots[a], i, 1}, roots[b]}, [&] { actor_->Store({a, i}, b); });
      break;
    case OpKind::kFill:
      if (!SlotsAt({a, i}, j)) break;
      write({Kind::kStore, {roots[a], i, j}, roots[b]}, [&] { actor_->Fill({a, i}, j, b); });
      break;
    case OpKind::kSwap: {
      if (!SlotsAt({b, i}, 1)) break;
      const Word found = write({Kind::kExchange, {roots[b], i, 1}, roots[c]},
                               [&] { seen = actor_->Exchange(a, {b, i}, c); });
      Receive(a, seen, found);
      break;
    }
    case OpKind::kCas: {
      if (!SlotsAt({a, i}, 1)) break;
      const Word found = write({Kind::kCompareExchange, {roots[a], i, 1}, roots[c], roots[b]},
                               [&] { seen = actor_->CompareExchange({a, i}, b, c); });
      Compare(seen, found);
      break;
    }
    case OpKind::kCopy: {
      const uint64_t count = op.numbers[2];
      if (!SlotsAt({a, i}, count) || !SlotsAt({b, j}, count) || count == 0) break;
      write({.kind = Kind::kCopy, .target = {roots[b], j, count}, .source = {roots[a], i, count}},
            [&] { actor_->Copy({a, i}, {b, j}, count); });
      break;
    }
    default:
      return false;
  }
  return true;
}

void Interpreter::CloneInRace(Word original, Word copy) {
  const std::span<Word> slots = model_.FieldsOf(copy);
  for (size_t i = 0; i < slots.size(); ++i) {
    const RawWord seen = actor_->LoadFrom(model_.RawOf(copy), i);
    slots[i] = lane_->race.Read(lane_->thread, *actor_, original, i, seen, /*acquire=*/false);
    Compare(seen, slots[i]);
  }
}

}  // namespace tenure::props
