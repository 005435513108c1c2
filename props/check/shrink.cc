#include "props/check/shrink.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "props/scenario/cursor.h"
#include "props/scenario/syntax.h"
#include "tenure/spec/collector.h"

namespace tenure::props {
namespace {

// Passes whose cost is quadratic wait until the scenario is this short.
constexpr size_t kShort = 40;
// The dearest pass is not worth its time on one this short.
constexpr size_t kReadable = 15;

Op Gc(Collection collection) { return {OpKind::kGc, {}, {static_cast<uint64_t>(collection)}}; }

Op Mark(CyclePoint point) { return {OpKind::kMark, {}, {static_cast<uint64_t>(point)}}; }

// Allocation often matters only for the pause that it causes. Once that is asked for outright, all
// that filled the heap can go.
std::vector<Op> Pauses() {
  return {Gc(Collection::kYoung), Mark(CyclePoint::kStarted), Mark(CyclePoint::kRemarked),
          Gc(Collection::kFull)};
}

// Operations that do a part of what `op` does, and are easier to read. None leads back to `op`.
std::vector<Op> PlainerThan(const Op& op, size_t names) {
  using enum OpKind;
  const auto [a, b, c] = op.names;
  const auto& n = op.numbers;
  std::vector<Op> plainer;
  switch (op.kind) {
    case kGc:
      if (op == Gc(Collection::kFull)) return {};
      return {Mark(CyclePoint::kStarted)};
    case kMark:
      return {Gc(Collection::kFull)};
    case kSwap:
      return {{kStore, {b, c}, {n[0]}}, {kLoad, {a, b}, {n[0]}}};
    case kCas:
      return {{kStore, {a, c}, {n[0]}}};
    case kFill:
      return {{kStore, {a, b}, {n[0]}}};
    case kCopy:
      for (Name value = 0; value < names; ++value) plainer.push_back({kStore, {b, value}, {n[1]}});
      return plainer;
    case kChurn:
      return Pauses();
    case kReference:
    case kEphemeron:
    case kClone:
      plainer = Pauses();
      plainer.push_back({kNew, {a}, {1}});
      return plainer;
    case kNew:
      plainer = Pauses();
      if (n[3] + n[4] > 0) plainer.push_back({kNew, {a}, {n[0] + n[2] * n[3], n[1] + n[2] * n[4]}});
      return plainer;
    default:
      return {};
  }
}

bool SizesTheHeap(const std::string& flag) {
  return flag.starts_with("-Xmx") || flag.find("MaxHeapSize") != std::string::npos ||
         flag.find("G1HeapRegionSize") != std::string::npos;
}

class Shrinker {
 public:
  Shrinker(Scenario scenario, const std::function<bool(const Scenario&)>& fails)
      : best_(std::move(scenario)), fails_(fails) {}

  Scenario Run() && {
    Try([](Scenario& s) { s.lenient = true; });
    // Threads go first, if they can: they make each try slow, and its outcome uncertain.
    RemoveThreads();
    for (uint64_t before = UINT64_MAX; std::exchange(before, accepted_) != accepted_;) {
      RemoveRuns();
      OpenLoops();
      RemoveFlags();
      if (accepted_ != before) continue;
      SimplifyOps();
      if (size() <= kShort) {
        MergeNames();
        RemovePairs();
        if (accepted_ == before && size() > kReadable) ReplaceStretch();
      }
    }
    // Once the fault is fixed, racing lines may run in an order in which one makes no sense.
    Try([](Scenario& s) {
      s.lenient = std::ranges::count(s.ops, OpKind::kTogether, &Op::kind) > 0;
    });
    Try(Rename);
    return std::move(best_);
  }

 private:
  size_t size() const { return best_.ops.size(); }

  bool Try(absl::FunctionRef<void(Scenario&)> change) {
    Scenario changed = best_;
    change(changed);
    const std::string text = Print(changed);
    if (!tried_.insert(std::hash<std::string>()(text)).second) return false;
    Result<Scenario> candidate = ParseScenario(text, "");
    if (!candidate.ok() || !fails_(candidate.value())) return false;
    best_ = std::move(candidate).value();
    ++accepted_;
    return true;
  }

  // A block's `end` goes if and only if its first line does.
  static void Remove(Scenario& scenario, absl::FunctionRef<bool(size_t)> goes) {
    std::vector<Op> kept;
    std::vector<bool> block_goes;
    for (size_t i = 0; i < scenario.ops.size(); ++i) {
      const Op& op = scenario.ops[i];
      const bool removed = op.kind == OpKind::kEnd ? block_goes.back() : goes(i);
      if (op.kind == OpKind::kEnd) block_goes.pop_back();
      if (OpensBlock(op.kind)) block_goes.push_back(removed);
      if (!removed) kept.push_back(op);
    }
    scenario.ops = std::move(kept);
  }

  void RemoveThreads() {
    Try([](Scenario& s) { s.free_schedule = false; });
    Try([](Scenario& s) {
      std::erase_if(s.flags, [](auto& flag) { return flag.find("Threads") != std::string::npos; });
    });
    Try([](Scenario& s) {
      Remove(s, [&](size_t i) { return s.ops[i].kind == OpKind::kTogether; });
    });
    Try([](Scenario& s) { s.schedule_style = {}; });
    Try([](Scenario& s) { s.schedule_seed = 0; });
  }

  // From the end, where nothing depends on what goes.
  void RemoveRuns() {
    for (size_t run = std::bit_floor(size()); run > 0; run /= 2) {
      for (size_t end = size(); end > 0; end = std::min(end - std::min(end, run), size())) {
        Try([&](Scenario& s) { Remove(s, [&](size_t i) { return i < end && i + run >= end; }); });
      }
    }
  }

  void RemovePairs() {
    for (size_t second = 1; second < size(); ++second) {
      for (size_t first = 0; first < second && second < size(); ++first) {
        Try([&](Scenario& s) { Remove(s, [&](size_t i) { return i == first || i == second; }); });
      }
    }
  }

  // Many lines may serve only to bring the heap to a state that one line, or none, gives as well.
  void ReplaceStretch() {
    std::vector<std::vector<Op>> replacements = {{}};
    for (const Op& pause : Pauses()) replacements.push_back({pause});
    if (const Result<Options> options = OptionsOf(best_); options.ok()) {
      // Leaves no memory that was never used.
      const uint64_t bytes = std::min(2 * options.value().max_heap_bytes, kMB);
      replacements.push_back({{OpKind::kChurn, {}, {bytes}}});
    }
    for (size_t length = size() - 1; length > 1; --length) {
      for (size_t first = 0; first + length <= size(); ++first) {
        // An `end` stays with its block, so the scenario might get no shorter.
        const auto stretch = std::span(best_.ops).subspan(first, length);
        if (std::ranges::count(stretch, OpKind::kEnd, &Op::kind) > 0) continue;
        for (const std::vector<Op>& with : replacements) {
          const auto replace = [&](Scenario& s) {
            Remove(s, [&](size_t i) { return i >= first && i < first + length; });
            s.ops.insert(s.ops.begin() + static_cast<ptrdiff_t>(first), with.begin(), with.end());
          };
          if (Try(replace)) return;
        }
      }
    }
  }

  bool ReplaceBlock(size_t opener, const std::vector<Op>& with) {
    return Try([&](Scenario& s) {
      const auto at = s.ops.begin() + static_cast<ptrdiff_t>(opener);
      s.ops.insert(s.ops.erase(at, at + (EndOf(&*at) - &*at) + 1), with.begin(), with.end());
    });
  }

  void OpenLoops() {
    for (size_t i = 0; i < size(); ++i) {
      if (best_.ops[i].kind != OpKind::kRepeat) continue;
      if (std::ranges::any_of(Pauses(), [&](const Op& op) { return ReplaceBlock(i, {op}); }))
        continue;
      LowerNumber(i, 0);
      const Op& loop = best_.ops[i];
      if (loop.numbers[0] > 3) continue;
      // Often only some lines of each round matter, and not the same ones.
      std::vector<Op> rounds;
      for (uint64_t k = 0; k < loop.numbers[0]; ++k)
        rounds.insert(rounds.end(), &loop + 1, EndOf(&loop));
      ReplaceBlock(i, rounds);
    }
  }

  // The heap keeps its size, since a large one makes every try slow.
  void RemoveFlags() {
    for (size_t i = best_.flags.size(); i-- > 0;) {
      if (SizesTheHeap(best_.flags[i])) continue;
      Try([&](Scenario& s) { s.flags.erase(s.flags.begin() + static_cast<ptrdiff_t>(i)); });
    }
  }

  void LowerNumber(size_t op, size_t number) {
    const auto set = [&](uint64_t value) {
      return Try([&](Scenario& s) { s.ops[op].numbers[number] = value; });
    };
    const auto current = [&] { return best_.ops[op].numbers[number]; };
    if (current() == 0 || set(0) || current() == 1 || set(1)) return;
    while (current() > 2 && (set(current() / 2) || set(current() - (current() + 3) / 4))) {
    }
  }

  void SimplifyOps() {
    for (size_t i = size(); i-- > 0;) {
      for (const Op& plainer : PlainerThan(best_.ops[i], best_.names.size())) {
        // Lines may now be removable, which is cheaper than simplifying them.
        if (Try([&](Scenario& s) { s.ops[i] = plainer; })) return;
      }
    }
    for (size_t i = size(); i-- > 0;) {
      for (const Term& term : SyntaxOf(best_.ops[i].kind).terms) {
        if (term.nullable && best_.ops[i].names[term.name] != kNull) {
          Try([&](Scenario& s) { s.ops[i].names[term.name] = kNull; });
        }
        // It must stay a size that no heap has.
        if (term.has_number() && best_.ops[i].kind != OpKind::kExpectOom)
          LowerNumber(i, term.number);
      }
    }
    Try([](Scenario& s) {
      for (Op& op : s.ops) {
        for (const Term& term : SyntaxOf(op.kind).terms) {
          if (term.type == Term::Type::kPlace) op.numbers[term.number] = 0;
        }
      }
    });
  }

  // Without the line that sets a name, its later uses may do with another.
  void MergeNames() {
    for (size_t i = size(); i-- > 0;) {
      const std::vector<Term>& terms = SyntaxOf(best_.ops[i].kind).terms;
      if (terms.size() < 2 || !terms[1].assigned) continue;
      for (Name other = 1; other < best_.names.size(); ++other) {
        const auto merge = [&](Scenario& s) {
          const Name name = s.ops[i].names[0];
          for (Op& op : std::span(s.ops).subspan(i)) std::ranges::replace(op.names, name, other);
          Remove(s, [&](size_t k) { return k == i; });
        };
        if (Try(merge)) break;
      }
    }
  }

  // The parser numbers names in the order in which they appear.
  static void Rename(Scenario& scenario) {
    constexpr size_t kLetters = 26;
    for (size_t i = 1; i < scenario.names.size(); ++i) {
      scenario.names[i] =
          i <= kLetters ? std::string(1, static_cast<char>('a' + i - 1)) : absl::StrCat("n", i);
    }
  }

  Scenario best_;
  const std::function<bool(const Scenario&)>& fails_;
  absl::flat_hash_set<size_t> tried_;
  uint64_t accepted_ = 0;
};

}  // namespace

Scenario Shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& fails) {
  return Shrinker(ParseScenario(Print(scenario), "").value(), fails).Run();
}

size_t CountLines(const Scenario& scenario) {
  return std::ranges::count(Print({.names = scenario.names, .ops = scenario.ops}), '\n');
}

}  // namespace tenure::props
