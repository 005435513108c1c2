// An unsigned integer whose value is a Z3 bit-vector, for instantiating the shipped templates.

#ifndef TENURE_SPEC_PROOFS_MACHINE_BITS_H_
#define TENURE_SPEC_PROOFS_MACHINE_BITS_H_

#include <cstdint>
#include <string>

#include "tenure/spec/proofs/engine/logic.h"

namespace tenure::proofs {

template <unsigned kWidth>
class Bits {
 public:
  // Implicit, as between the integer types that this stands in for.
  Bits(uint64_t value) : Bits(Z3().bv_val(value, kWidth)) {}  // NOLINT(*-explicit-*)
  // The term is never released, so that this is as cheap to copy as an integer.
  explicit Bits(const Term& term) : ast_(term) { Z3_inc_ref(Z3(), ast_); }
  // As static_cast does.
  template <unsigned kOther>
  explicit Bits(const Bits<kOther>& other)
      : Bits(kOther < kWidth ? z3::zext(other.term(), kWidth - kOther)
                             : other.term().extract(kWidth - 1, 0)) {}

  static Bits Unknown(const std::string& name) { return Bits(Z3().bv_const(name.c_str(), kWidth)); }

  static Bits Any() { return Bits(Fresh(Z3().bv_sort(kWidth))); }

  Term term() const { return {Z3(), ast_}; }

  friend Bits operator~(const Bits& a) { return Bits(~a.term()); }
  friend Bits operator+(const Bits& a, const Bits& b) { return Bits(a.term() + b.term()); }
  friend Bits operator-(const Bits& a, const Bits& b) { return Bits(a.term() - b.term()); }
  friend Bits operator*(const Bits& a, const Bits& b) { return Bits(a.term() * b.term()); }
  friend Bits operator&(const Bits& a, const Bits& b) { return Bits(a.term() & b.term()); }
  friend Bits operator|(const Bits& a, const Bits& b) { return Bits(a.term() | b.term()); }
  friend Bits operator^(const Bits& a, const Bits& b) { return Bits(a.term() ^ b.term()); }
  friend Bits operator<<(const Bits& a, const Bits& b) { return Bits(z3::shl(a.term(), b.term())); }
  friend Bits operator>>(const Bits& a, const Bits& b) {
    return Bits(z3::lshr(a.term(), b.term()));
  }

  friend Bits Select(const Term& condition, const Bits& then, const Bits& otherwise) {
    return Bits(ite(condition, then.term(), otherwise.term()));
  }

  friend Term operator==(const Bits& a, const Bits& b) { return a.term() == b.term(); }
  friend Term operator!=(const Bits& a, const Bits& b) { return a.term() != b.term(); }
  friend Term operator<(const Bits& a, const Bits& b) { return z3::ult(a.term(), b.term()); }
  friend Term operator<=(const Bits& a, const Bits& b) { return z3::ule(a.term(), b.term()); }
  friend Term operator>(const Bits& a, const Bits& b) { return b < a; }
  friend Term operator>=(const Bits& a, const Bits& b) { return b <= a; }

 private:
  Z3_ast ast_;
};

using Word = Bits<64>;

}  // namespace tenure::proofs

#endif  // TENURE_SPEC_PROOFS_MACHINE_BITS_H_
