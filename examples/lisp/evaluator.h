// Evaluates quote, if, define, set!, lambda, begin and calls, with proper tail calls.
//
// A frame is a vector: the closure that was called, which has the names and the frame outside, and
// then the arguments.

#ifndef TENURE_EXAMPLES_LISP_EVALUATOR_H_
#define TENURE_EXAMPLES_LISP_EVALUATOR_H_

#include <array>
#include <vector>

#include "examples/lisp/primitives.h"

namespace lisp {

template <class Heap>
class Evaluator {
 public:
  using Value = typename Heap::Value;

  explicit Evaluator(Data<Heap>& data) : d_(data), m_(data.m()) {
    for (size_t i = 0; i < primitives_.size(); ++i) {
      const Value name = d_.Intern(primitives_[i].name);
      const Value primitive = d_.New(d_.primitive);
      m_.Store(primitive, 0, d_.Integer(i));
      Define(name, primitive);
    }
  }

  Value Evaluate(Value first, Value first_frame) {
    if (!d_.Is(first, d_.pair)) return Atom(first, first_frame);
    const Depth nested(depth_);
    Local form(m_, first);
    Local frame(m_, first_frame);
    while (d_.Is(form, d_.pair)) {
      const Value head = d_.Car(form);
      if (head == quote_) return d_.Nth(form, 1);
      if (head == lambda_) return d_.Join(d_.closure, d_.Cdr(form), frame);
      if (head == define_ || head == set_) return Assign(form, frame);
      if (head == if_) {
        const bool holds = !Evaluate(d_.Nth(form, 1), frame).is_null();
        form = d_.Nth(form, holds ? 2 : 3);
      } else if (head == begin_) {
        form = AllButLast(d_.Cdr(form), frame);
      } else {
        frame = EvaluateCall(form, frame);
        const Value callee = m_.Load(frame, 0);
        if (d_.Is(callee, d_.primitive)) return CallPrimitive(frame);
        const Value text = m_.Load(d_.Expect(callee, d_.closure, "a procedure"), 0);
        RequireArity(frame, Count(d_.Car(text)));
        form = AllButLast(d_.Cdr(text), frame);
      }
    }
    return Atom(form, frame);
  }

 private:
  using Local = typename Data<Heap>::Local;

  struct Place {
    Value object;
    size_t slot;
  };

  size_t Count(Value list) {
    size_t count = 0;
    for (; !list.is_null(); list = d_.Cdr(list)) ++count;
    return count;
  }
  void RequireArity(Value frame, size_t arity) {
    if (m_.Length(frame) != 1 + arity) throw Error("wrong number of arguments");
  }

  void Define(Value name, Value value) {
    m_.Store(name, 0, value);
    m_.SetRuntimeBits(name, 1);
  }
  Place Find(Value name, Value frame) {
    while (!frame.is_null()) {
      const Value closure = m_.Load(frame, 0);
      size_t slot = 1;
      for (Value names = d_.Car(m_.Load(closure, 0)); !names.is_null();
           names = d_.Cdr(names), ++slot) {
        if (d_.Car(names) == name) return {frame, slot};
      }
      frame = m_.Load(closure, 1);
    }
    if (m_.RuntimeBits(name) == 0) throw Error("undefined: " + d_.NameOf(name));
    return {name, 0};
  }
  Value Atom(Value atom, Value frame) {
    if (!d_.Is(atom, d_.symbol)) return atom;
    const Place place = Find(atom, frame);
    return m_.Load(place.object, place.slot);
  }

  Value Assign(const Local& form, const Local& frame) {
    const Value name = d_.Expect(d_.Nth(form, 1), d_.symbol, "a name");
    const Value value = Evaluate(d_.Nth(form, 2), frame);
    if (d_.Car(form) == define_) {
      Define(name, value);
    } else {
      const Place place = Find(name, frame);
      m_.Store(place.object, place.slot, value);
    }
    return {};
  }

  // Gives the last form, which is left for a tail call.
  Value AllButLast(Value forms, const Local& frame) {
    Local rest(m_, forms);
    for (; !d_.Cdr(rest).is_null(); rest = d_.Cdr(rest)) Evaluate(d_.Car(rest), frame);
    return d_.Car(rest);
  }

  // Gives the callee's frame.
  Value EvaluateCall(const Local& form, const Local& frame) {
    const Local next(m_, d_.New(d_.vector, Count(form)));
    Local rest(m_, form);
    for (size_t slot = 0; !rest.get().is_null(); rest = d_.Cdr(rest), ++slot) {
      const Value value = Evaluate(d_.Car(rest), frame);
      m_.Store(next, slot, value);
    }
    return next;
  }

  Value CallPrimitive(Value frame) {
    const Primitive<Heap>& primitive = primitives_[d_.IntegerOf(m_.Load(m_.Load(frame, 0), 0))];
    RequireArity(frame, primitive.arity);
    std::array<Value, 3> arguments;
    for (size_t i = 0; i < primitive.arity; ++i) arguments.at(i) = m_.Load(frame, 1 + i);
    return primitive.call(arguments[0], arguments[1], arguments[2]);
  }

  Data<Heap>& d_;
  typename Heap::Mutator& m_;
  const std::vector<Primitive<Heap>> primitives_ = Primitives(d_);
  const Value quote_ = d_.Intern("quote");
  const Value if_ = d_.Intern("if");
  const Value define_ = d_.Intern("define");
  const Value set_ = d_.Intern("set!");
  const Value lambda_ = d_.Intern("lambda");
  const Value begin_ = d_.Intern("begin");
  int depth_ = 0;
};

}  // namespace lisp

#endif  // TENURE_EXAMPLES_LISP_EVALUATOR_H_
