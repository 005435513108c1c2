#ifndef TENURE_BENCH_PHASES_COMPILER_H_
#define TENURE_BENCH_PHASES_COMPILER_H_

#include <cstdint>
#include <cstring>

#include "bench/harness.h"
#include "bench/runtime.h"

namespace tenure::bench {

// Phases.Compiler: whole-program builds, in which each stage makes a new form of every function and
// drops the last.
template <class Heap, class M = typename Heap::Mutator>
class Compiler {
 public:
  static uint64_t Run(Heap& /*heap*/, M& m, Job job) {
    Rng rng(job.seed);
    uint64_t sum = 0;
    for (const uint32_t functions : {13'000, 2'000, 15'000, 9'000}) {
      sum = Mix(sum, Build(m, job.Scaled(functions), rng, job.ticker));
    }
    return sum;
  }

 private:
  using V = typename M::Value;
  enum UnitSlot : size_t { kTokens, kTree, kFirst, kLast, kCode };
  enum TokenSlot : size_t { kNextToken, kText };
  enum ExpressionSlot : size_t { kLeft, kRight, kName };
  enum InstructionSlot : size_t { kNext, kA, kB };

  static void Lex(M& m, const Local<M>& unit, uint32_t count, Rng& rng) {
    for (uint32_t i = 0; i < count; ++i) {
      const Local token(m, New<kToken>(m));
      const uint32_t kind = rng.Below(64);
      SetLong<kToken>(m, token, kind);
      m.Store(token, kNextToken, m.Load(unit, kTokens));
      m.Store(unit, kTokens, token);
      if (kind < 32) {
        const V text = New<kByteArray>(m, 1 + kind / 2);
        m.Store(token, kText, text);
      }
    }
  }

  static V Parse(M& m, const Local<M>& unit, uint32_t count, Rng& rng) {
    if (count == 0) return {};
    const Local node(m, New<kExpression>(m));
    const V token = m.Load(unit, kTokens);
    m.Store(unit, kTokens, m.Load(token, kNextToken));
    SetLong<kExpression>(m, node, GetLong<kToken>(m, token));
    m.Store(node, kName, m.Load(token, kText));
    const uint32_t left_count = rng.Below(count);
    const V left = Parse(m, unit, left_count, rng);
    m.Store(node, kLeft, left);
    const V right = Parse(m, unit, count - 1 - left_count, rng);
    m.Store(node, kRight, right);
    return node;
  }

  static V Lower(M& m, const Local<M>& unit, V expression) {
    if (expression.is_null()) return {};
    const Local node(m, expression);
    const Local a(m, Lower(m, unit, m.Load(node, kLeft)));
    const Local b(m, Lower(m, unit, m.Load(node, kRight)));
    const V instruction = New<kInstruction>(m);
    const V name = m.Load(node, kName);
    SetLong<kInstruction>(
        m, instruction, GetLong<kExpression>(m, node) + (name.is_null() ? 0 : 64 * m.Length(name)));
    m.Store(instruction, kA, a);
    m.Store(instruction, kB, b);
    if (const V last = m.Load(unit, kLast); last.is_null()) {
      m.Store(unit, kFirst, instruction);
    } else {
      m.Store(last, kNext, instruction);
    }
    m.Store(unit, kLast, instruction);
    return instruction;
  }

  static int64_t Op(M& m, V instruction) { return GetLong<kInstruction>(m, instruction); }

  static void Optimise(M& m, V unit, int pass) {
    for (V at = m.Load(unit, kFirst); !at.is_null(); at = m.Load(at, kNext)) {
      const int64_t rule = (Op(m, at) + pass) & 15;
      if (rule < 4) {
        if (const V a = m.Load(at, kA); !a.is_null()) m.Store(at, kA, m.Load(a, kB));
      } else if (rule == 4) {
        const V next = m.Load(at, kNext);
        if (!next.is_null()) m.Store(at, kNext, m.Load(next, kNext));
      } else if (rule == 5) {
        const Local held(m, at);
        const V spill = New<kInstruction>(m);
        at = held;
        SetLong<kInstruction>(m, spill, Op(m, at) + 3);
        m.Store(spill, kA, at);
        m.Store(spill, kNext, m.Load(at, kNext));
        m.Store(at, kNext, spill);
      }
    }
  }

  static size_t Emit(M& m, const Local<M>& unit) {
    size_t count = 0;
    for (V at = m.Load(unit, kFirst); !at.is_null(); at = m.Load(at, kNext)) ++count;
    const V code = New<kByteArray>(m, 3 * count);
    int8_t* end = Bytes(m, code);
    for (V at = m.Load(unit, kFirst); !at.is_null(); at = m.Load(at, kNext)) {
      for (const V part : {at, m.Load(at, kA), m.Load(at, kB)}) {
        *end++ = static_cast<int8_t>(part.is_null() ? 0 : Op(m, part));
      }
    }
    m.Store(unit, kCode, code);
    m.Store(unit, kFirst, V());
    m.Store(unit, kLast, V());
    return 3 * count;
  }

  static uint64_t Build(M& m, uint32_t size, Rng& rng, Ticker& ticker) {
    const Local units(m, New<kObjectArray>(m, size));
    Local unit(m);
    for (uint32_t i = 0; i < size; ++i) {
      unit = New<kUnit>(m);
      m.Store(units, i, unit);
      const uint32_t count = 16 + rng.Below(480);
      Lex(m, unit, count, rng);
      const V tree = Parse(m, unit, count, rng);
      m.Store(unit, kTree, tree);
      ticker.Tick();
    }
    const auto for_each_unit = [&](auto stage) {
      for (uint32_t i = 0; i < size; ++i) {
        unit = m.Load(units, i);
        stage();
        m.Poll();
        ticker.Tick();
      }
    };
    for_each_unit([&] {
      Lower(m, unit, m.Load(unit, kTree));
      m.Store(unit, kTree, V());
    });
    for (int pass = 0; pass < 2; ++pass) for_each_unit([&] { Optimise(m, unit, pass); });
    size_t total = 0;
    for_each_unit([&] { total += Emit(m, unit); });

    const Local image(m, New<kByteArray>(m, total));
    size_t end = 0;
    uint64_t sum = 0;
    for_each_unit([&] {
      const V code = m.Load(unit, kCode);
      const size_t length = m.Length(code);
      int8_t* const placed = Bytes(m, image) + end;
      std::memcpy(placed, Bytes(m, code), length);
      for (size_t at = 0; at < length; at += 7) sum = Mix(sum, placed[at]);
      end += length;
    });
    return sum;
  }
};

}  // namespace tenure::bench

#endif  // TENURE_BENCH_PHASES_COMPILER_H_
