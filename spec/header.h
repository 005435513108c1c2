// The 8-byte object header.
//
//   63                          28 27         10 9       7   6   5     2   1   0
//  +------------------------------+-------------+---------+-----+-------+---+---+
//  |   tail length, or else hash  |   layout    | runtime | fin |  age  | 0 | K |
//  +------------------------------+-------------+---------+-----+-------+---+---+
//  |                  offset of the copy, a multiple of 8               | 1 | 0 |  forwarded
//  +--------------------------------------------------------------------+---+---+
//
// K: kept in place by the evacuation now running. fin: a finalizer has been registered.
// An object with a tail keeps its hash in its last four bytes. The length is therefore published
// by the same store as the layout, and an object's size never needs a second load from it.
//
// The functions are templates so that spec/proofs can run them on bit-vectors.

#ifndef TENURE_SPEC_HEADER_H_
#define TENURE_SPEC_HEADER_H_

#include <cstdint>

namespace tenure::header {

inline constexpr uint64_t kBytes = 8;
inline constexpr uint64_t kTailHashBytes = 4;

template <uint64_t kFirstBit, uint64_t kBits>
struct Field {
  static constexpr uint64_t kMax = (uint64_t{1} << kBits) - 1;

  template <class U>
  static constexpr U Get(U header) {
    return (header >> U{kFirstBit}) & U{kMax};
  }
  // `value` is at most kMax.
  template <class U>
  static constexpr U Set(U header, U value) {
    return (header & ~U{kMax << kFirstBit}) | (value << U{kFirstBit});
  }
};

using Kept = Field<0, 1>;
using Forwarded = Field<1, 1>;
using Age = Field<2, 4>;
using HasFinalizer = Field<6, 1>;
using RuntimeBits = Field<7, 3>;
using LayoutId = Field<10, 18>;
using Length = Field<28, 36>;
using Hash = Field<28, 32>;

inline constexpr uint64_t kMaxLength = Length::kMax;

template <class U>
constexpr U Make(U layout_id, U length) {
  return Length::Set(LayoutId::Set(U{0}, layout_id), length);
}

template <class U>
constexpr U ForwardTo(U offset) {
  return Forwarded::Set(offset, U{1});
}
template <class U>
constexpr U Forwardee(U header) {
  return Forwarded::Set(header, U{0});
}

}  // namespace tenure::header

#endif  // TENURE_SPEC_HEADER_H_
