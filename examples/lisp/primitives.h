#ifndef TENURE_EXAMPLES_LISP_PRIMITIVES_H_
#define TENURE_EXAMPLES_LISP_PRIMITIVES_H_

#include <functional>
#include <iostream>
#include <vector>

#include "examples/lisp/text.h"

namespace lisp {

template <class Heap>
struct Primitive {
  using Value = typename Heap::Value;

  const char* name;
  size_t arity;
  // The arguments are stale after a safepoint.
  std::function<Value(Value, Value, Value)> call;
};

template <class Heap>
std::vector<Primitive<Heap>> Primitives(Data<Heap>& d) {
  using V = typename Heap::Value;
  const auto truth = [t = d.Intern("t")](bool holds) { return holds ? t : V(); };
  const auto number = Data<Heap>::IntegerOf;
  const auto divisor = [=](V value) {
    return number(value) != 0 ? number(value) : throw Error("division by zero");
  };
  const auto index = [&d, number](V vector, V i) -> size_t {
    if (number(i) < 0 ||
        static_cast<size_t>(number(i)) >= d.m().Length(d.Expect(vector, d.vector, "a vector")))
      throw Error("index out of range");
    return number(i);
  };
  const auto table = [&d](V value) { return d.Expect(value, d.table, "a table"); };
  return {
      {"+", 2, [&d, number](V a, V b, V) { return d.Integer(number(a) + number(b)); }},
      {"-", 2, [&d, number](V a, V b, V) { return d.Integer(number(a) - number(b)); }},
      {"*", 2, [&d, number](V a, V b, V) { return d.Integer(number(a) * number(b)); }},
      {"quotient", 2,
       [&d, number, divisor](V a, V b, V) { return d.Integer(number(a) / divisor(b)); }},
      {"remainder", 2,
       [&d, number, divisor](V a, V b, V) { return d.Integer(number(a) % divisor(b)); }},
      {"<", 2, [=](V a, V b, V) { return truth(number(a) < number(b)); }},
      {"eq?", 2, [=](V a, V b, V) { return truth(a == b); }},
      {"null?", 1, [=](V a, V, V) { return truth(a.is_null()); }},
      {"pair?", 1, [&d, truth](V a, V, V) { return truth(d.Is(a, d.pair)); }},
      {"cons", 2, [&d](V a, V b, V) { return d.Cons(a, b); }},
      {"car", 1, [&d](V a, V, V) { return d.Car(a); }},
      {"cdr", 1, [&d](V a, V, V) { return d.Cdr(a); }},
      {"set-car!", 2,
       [&d](V a, V b, V) { return d.m().Exchange(d.Expect(a, d.pair, "a pair"), 0, b); }},
      {"set-cdr!", 2,
       [&d](V a, V b, V) { return d.m().Exchange(d.Expect(a, d.pair, "a pair"), 1, b); }},
      {"make-vector", 1,
       [&d, number](V n, V, V) {
         return number(n) >= 0 ? d.New(d.vector, number(n)) : throw Error("negative length");
       }},
      {"vector-length", 1,
       [&d](V a, V, V) { return d.Integer(d.m().Length(d.Expect(a, d.vector, "a vector"))); }},
      {"vector-ref", 2, [&d, index](V a, V i, V) { return d.m().Load(a, index(a, i)); }},
      {"vector-set!", 3, [&d, index](V a, V i, V b) { return d.m().Exchange(a, index(a, i), b); }},
      {"make-weak-table", 0, [&d](V, V, V) { return d.NewTable(); }},
      {"table-ref", 2, [&d, table](V t, V key, V) { return d.Lookup(table(t), key); }},
      {"table-count", 1, [&d, table](V t, V, V) { return d.Integer(d.CountEntries(table(t))); }},
      {"table-set!", 3,
       [&d, table](V t, V key, V value) {
         d.Insert(table(t), key, value);
         return V();
       }},
      {"gc", 0,
       [&d](V, V, V) {
         d.m().Collect(tenure::Collection::kFull);
         return V();
       }},
      {"print", 1,
       [&d](V a, V, V) {
         int depth = 0;
         Print(d, a, std::cout, depth);
         std::cout << "\n";
         return V();
       }},
  };
}

}  // namespace lisp

#endif  // TENURE_EXAMPLES_LISP_PRIMITIVES_H_
