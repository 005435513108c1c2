// Reads and prints values.

#ifndef TENURE_EXAMPLES_LISP_TEXT_H_
#define TENURE_EXAMPLES_LISP_TEXT_H_

#include <cctype>
#include <charconv>
#include <istream>
#include <ostream>
#include <string>

#include "examples/lisp/data.h"

namespace lisp {

template <class Heap>
class Reader {
 public:
  using Value = typename Heap::Value;

  Reader(Data<Heap>& data, std::istream& in) : data_(data), in_(in) {}

  bool AtEnd() { return Peek() == EOF; }

  Value Read() {
    const Depth nested(depth_);
    if (AtEnd()) throw Error("the text ends early");
    if (Peek() != '(' && Peek() != '\'') return ReadAtom();
    if (in_.get() == '(') return ReadList();
    const Value quote = data_.Intern("quote");
    const Value quoted = data_.Cons(Read(), {});
    return data_.Cons(quote, quoted);
  }

 private:
  // Past spaces and comments.
  int Peek() {
    for (std::string comment; (in_ >> std::ws).peek() == ';';) std::getline(in_, comment);
    return in_.peek();
  }

  Value ReadList() {
    typename Data<Heap>::Local first(data_.m());
    typename Data<Heap>::Local last(data_.m());
    while (Peek() != ')') {
      const Value added = data_.Cons(Read(), {});
      if (first.get().is_null()) {
        first = added;
      } else {
        data_.m().Store(last, 1, added);
      }
      last = added;
    }
    in_.get();
    return first;
  }

  Value ReadAtom() {
    std::string word;
    for (int c = in_.peek(); c != EOF && c != '(' && c != ')' && c != ';' && std::isspace(c) == 0;
         c = in_.peek()) {
      word += static_cast<char>(in_.get());
    }
    if (word.empty()) throw Error("unexpected )");
    int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (end != word.data() + word.size()) return data_.Intern(word);
    return data_.Integer(error == std::errc() ? number : INT64_MAX);
  }

  Data<Heap>& data_;
  std::istream& in_;
  int depth_ = 0;
};

// Allocates nothing.
template <class Heap>
void Print(Data<Heap>& data, typename Heap::Value value, std::ostream& out, int& depth) {
  const Depth nested(depth);
  if (value.is_immediate()) {
    out << data.IntegerOf(value);
  } else if (data.Is(value, data.symbol)) {
    out << data.NameOf(value);
  } else if (data.Is(value, data.vector)) {
    out << "#(";
    for (size_t i = 0; i < data.m().Length(value); ++i)
      Print(data, data.m().Load(value, i), out << (i == 0 ? "" : " "), depth);
    out << ")";
  } else if (value.is_null() || data.Is(value, data.pair)) {
    out << "(";
    for (const char* space = ""; data.Is(value, data.pair); value = data.Cdr(value), space = " ")
      Print(data, data.Car(value), out << space, depth);
    if (!value.is_null()) Print(data, value, out << " . ", depth);
    out << ")";
  } else {
    out << (data.Is(value, data.table) ? "#<table>" : "#<procedure>");
  }
}

}  // namespace lisp

#endif  // TENURE_EXAMPLES_LISP_TEXT_H_
