#include "props/oracle/pattern.h"

#include <bit>
#include <cstring>

namespace tenure::props {
namespace {

// Calls `visit(at, expected)` on consecutive pieces of the stream: words where they fit, and else
// bytes. Word I is an odd multiple of the seed, so no two words of one stream are equal.
template <class Visitor>
void ForEachPiece(uint64_t seed, uint64_t offset, size_t size, Visitor visit) {
  const uint64_t base = seed * 0x9e37'79b9'7f4a'7c15;
  const auto word_at = [&](size_t at) { return base * (2 * ((offset + at) / 8) + 1); };
  const auto visit_byte = [&](size_t at) {
    visit(at, static_cast<uint8_t>(word_at(at) >> (offset + at) % 8 * 8));
  };
  size_t at = 0;
  for (; at < size && (offset + at) % 8 != 0; ++at) visit_byte(at);
  for (uint64_t word = word_at(at); at + 8 <= size; at += 8, word += 2 * base) visit(at, word);
  for (; at < size; ++at) visit_byte(at);
}

template <class T>
T ReadAt(std::span<const std::byte> bytes, size_t at) {
  T value;
  std::memcpy(&value, bytes.data() + at, sizeof(value));
  return value;
}

}  // namespace

void WritePattern(uint64_t seed, std::span<std::byte> bytes, uint64_t offset) {
  ForEachPiece(seed, offset, bytes.size(), [bytes](size_t at, auto piece) {
    std::memcpy(bytes.data() + at, &piece, sizeof(piece));
  });
}

std::optional<uint64_t> FindDamage(uint64_t seed, std::span<const std::byte> bytes,
                                   uint64_t offset) {
  // With no branch, so that the usual case is vectorised.
  uint64_t differences = 0;
  ForEachPiece(seed, offset, bytes.size(), [&](size_t at, auto piece) {
    differences |= ReadAt<decltype(piece)>(bytes, at) ^ piece;
  });
  if (differences == 0) return std::nullopt;
  std::optional<uint64_t> first;
  ForEachPiece(seed, offset, bytes.size(), [&](size_t at, auto piece) {
    const uint64_t difference = ReadAt<decltype(piece)>(bytes, at) ^ piece;
    if (difference != 0 && !first) first = offset + at + std::countr_zero(difference) / 8;
  });
  return first;
}

}  // namespace tenure::props
