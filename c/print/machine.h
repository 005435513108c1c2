// Machines for spec/barriers.h and spec/colours.h whose every step prints a C statement.

#ifndef TENURE_C_PRINT_MACHINE_H_
#define TENURE_C_PRINT_MACHINE_H_

#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "c/print/expression.h"
#include "tenure/fast/memory/offset.h"
#include "tenure/spec/barriers.h"
#include "tenure/spec/colours.h"

namespace tenure::c {

// The body of one function, whose mutator is `m`.
class Body {
 public:
  struct Rarely {
    Expression holds;
  };

  void Line(const auto&... pieces) {
    absl::StrAppend(&text_, std::string(2 * depth_, ' '), pieces..., "\n");
  }
  Expression Declare(const char* name, const Expression& value) {
    const std::string variable = absl::StrCat(name, ++variables_);
    Line("uint64_t ", variable, " = ", value.text(), ";");
    return Expression(variable);
  }
  void Block(const std::string& opening, auto body) {
    Line(opening, " {");
    ++depth_;
    body();
    --depth_;
    Line("}");
  }
  void If(const Expression& condition, auto body) { Block("if (" + Bare(condition) + ")", body); }
  void If(const Rarely& condition, auto body) {
    Block("if (TENURE_RARELY(" + Bare(condition.holds) + "))", body);
  }

  // At a heap offset.
  static std::string Pointer(const char* type, const Expression& offset) {
    return absl::StrCat("(", type, "*)(base + ", offset.text(), ")");
  }
  static const char* NameOf(std::memory_order order) {
    return order == std::memory_order_relaxed   ? "__ATOMIC_RELAXED"
           : order == std::memory_order_acquire ? "__ATOMIC_ACQUIRE"
           : order == std::memory_order_release ? "__ATOMIC_RELEASE"
                                                : "__ATOMIC_SEQ_CST";
  }

  const std::string& text() const { return text_; }

 private:
  static std::string Bare(const Expression& condition) {
    const std::string& text = condition.text();
    return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
  }

  std::string text_;
  size_t depth_ = 1;
  int variables_ = 0;
};

inline Expression ImmediateMask() { return Expression("TENURE_IMMEDIATE_MASK"); }

// The slots as they are, on which spec/colours.h runs.
class Memory {
 public:
  using Word = Expression;
  using Slot = Expression;

  explicit Memory(Body& body) : body_(body) {}

  Word Load(const Slot& slot, std::memory_order order) {
    return body_.Declare(
        "word", Expression(absl::StrCat("__atomic_load_n(", Body::Pointer("tenure_word", slot),
                                        ", ", Body::NameOf(order), ")")));
  }
  void Store(const Slot& slot, const Word& word, std::memory_order order) {
    body_.Line("__atomic_store_n(", Body::Pointer("tenure_word", slot), ", (tenure_word)",
               word.text(), ", ", Body::NameOf(order), ");");
  }

  Word Choose(const Expression& rarely, auto then, auto otherwise) {
    Word result = body_.Declare("result", 0);
    const auto assign = [&](auto branch) {
      return [&, branch] { body_.Line(result.text(), " = ", branch().text(), ";"); };
    };
    body_.If(Body::Rarely{rarely}, assign(then));
    body_.Block("else", assign(otherwise));
    return result;
  }
  static Expression IsStale(const Word& word) {
    return colour::IsStale(word, Expression("m->bad_colour"), ImmediateMask());
  }
  static Word Colour(const Word& value) {
    return colour::Colour(value, Expression("m->good_colour"), ImmediateMask());
  }
  static Word Uncolour(const Word& word) { return colour::Uncolour(word, ImmediateMask()); }
  Word HealSlowly(const Slot& slot, const Word& word) {
    return body_.Declare("healed", Expression(absl::StrCat("tenure_slow_heal(m, ", slot.text(),
                                                           ", ", word.text(), ")")));
  }

 private:
  Body& body_;
};

// With colours it is Z's, which has no cards.
class Machine {
 public:
  using Word = Expression;
  using Slot = Expression;
  using Card = Expression;

  Machine(Body& body, bool colours) : body_(body), memory_(body), colours_(colours) {}

  void If(const Expression& condition, auto then) { body_.If(condition, then); }
  void If(const std::optional<Body::Rarely>& condition, auto then) {
    if (condition) body_.If(*condition, then);
  }

  static std::optional<Body::Rarely> IsMarking() { return {{Expression("m->marking")}}; }
  static Expression IsReference(const Word& word) { return IsReferenceWord(word, ImmediateMask()); }
  static Word RegionWords() { return Expression("m->region_words"); }

  Word Load(const Slot& slot, std::memory_order order) {
    return colours_ ? colour::Load(memory_, slot, order) : memory_.Load(slot, order);
  }
  void Store(const Slot& slot, const Word& word, std::memory_order order) {
    colours_ ? colour::Store(memory_, slot, word, order) : memory_.Store(slot, word, order);
  }
  void Enqueue(const Word& word) { body_.Line("tenure_rare_log(m, ", word.text(), ");"); }

  static Card CardOf(const Slot& slot) { return Expression("m->cards") + CardIndexOf(slot); }
  std::optional<Body::Rarely> IsClean(const Card& card, std::memory_order order) const {
    if (colours_) return std::nullopt;
    const Expression found(
        absl::StrCat("__atomic_load_n(", card.text(), ", ", Body::NameOf(order), ")"));
    return {{found == static_cast<uint64_t>(fast::Card::kClean)}};
  }
  void MarkCard(const Card& card, std::memory_order order) {
    body_.Line("__atomic_store_n(", card.text(), ", ", static_cast<int>(fast::Card::kDirty), ", ",
               Body::NameOf(order), ");");
  }

 private:
  Body& body_;
  Memory memory_;
  const bool colours_;
};

}  // namespace tenure::c

#endif  // TENURE_C_PRINT_MACHINE_H_
