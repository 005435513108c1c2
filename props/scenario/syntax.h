// The spelling of each operation: the one table behind the parser, the printer and the shrinker.

#ifndef TENURE_PROPS_SCENARIO_SYNTAX_H_
#define TENURE_PROPS_SCENARIO_SYNTAX_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "props/scenario/features.h"
#include "props/scenario/scenario.h"

namespace tenure::props {

enum class Namespace : uint8_t { kRoot, kPin, kWeakHandle, kCount };

// One word of an operation.
struct Term {
  enum class Type : uint8_t {
    kWord,    // One of `words`. If there are several, the choice is a number.
    kName,    // NAME
    kPlace,   // NAME.I
    kNumber,  // N
    kField,   // key=N, with the key in `words`. Fields come last, in any order.
  };

  bool has_name() const { return type == Type::kName || type == Type::kPlace; }
  bool has_number() const { return type == Type::kWord ? words.size() > 1 : type != Type::kName; }

  Type type = Type::kWord;
  std::vector<std::string_view> words;
  uint8_t name = 0;    // Its index in Op::names.
  uint8_t number = 0;  // Its index in Op::numbers.
  Namespace space = Namespace::kRoot;
  bool assigned = false;  // The operation gives the name a value, so it may be a new one.
  bool nullable = false;
  bool optional = false;
  bool is_size = false;
};

struct Syntax {
  OpKind kind;
  std::string_view form;  // As the user is shown it.
  Feature needs = Feature::kObjects;
  std::vector<Term> terms = {};
};

std::span<const Syntax> AllSyntax();
const Syntax& SyntaxOf(OpKind kind);

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCENARIO_SYNTAX_H_
