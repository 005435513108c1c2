// The address and size arithmetic of the collectors. Each function is a template over its integer
// type, so that spec/proofs runs the same text on bit-vectors.
//
// A collector names memory by its offset in bytes from the base of the heap. Nothing lives at
// offset 0, which is null.

#ifndef TENURE_SPEC_ARITHMETIC_H_
#define TENURE_SPEC_ARITHMETIC_H_

#include <cstdint>

namespace tenure {

// Objects start and end on granules.
inline constexpr uint64_t kGranuleShift = 3;
inline constexpr uint64_t kGranuleBytes = uint64_t{1} << kGranuleShift;
inline constexpr uint64_t kCardShift = 9;
inline constexpr uint64_t kCardBytes = uint64_t{1} << kCardShift;

// `alignment` is a power of two.
template <class U>
constexpr U AlignUp(U value, U alignment) {
  return (value + alignment - U{1}) & ~(alignment - U{1});
}

// Between an object's offset and the word that refers to it; `shift` is SlotFormat::shift.
template <class U>
constexpr U Compress(U offset, U shift) {
  return offset >> shift;
}
template <class U>
constexpr U Decompress(U word, U shift) {
  return word << shift;
}

template <class U>
constexpr auto IsReferenceWord(U word, U immediate_mask) {
  return word != U{0} && (word & immediate_mask) == U{0};
}

template <class U>
constexpr U RegionIndexOf(U offset, U region_shift) {
  return offset >> region_shift;
}

// Works on offsets and on reference words alike, given the size of a region in the same unit.
template <class U>
constexpr auto InDifferentRegions(U a, U b, U region_size) {
  return (a ^ b) >= region_size;
}

template <class U>
constexpr U CardIndexOf(U offset) {
  return offset >> U{kCardShift};
}
template <class U>
constexpr U CardStart(U card_index) {
  return card_index << U{kCardShift};
}

// The mark bitmap has one bit a granule, in 64-bit words: one word a card.
template <class U>
constexpr U BitmapWordOf(U offset) {
  return offset >> U{kGranuleShift + 6};
}
template <class U>
constexpr U BitmapBitOf(U offset) {
  return (offset >> U{kGranuleShift}) & U{63};
}

// Cannot overflow for a length up to header::kMaxLength and a Geometry within its limits.
template <class U>
constexpr U ObjectSize(U base_size, U stride, U length) {
  return AlignUp(base_size + stride * length, U{kGranuleBytes});
}

}  // namespace tenure

#endif  // TENURE_SPEC_ARITHMETIC_H_
