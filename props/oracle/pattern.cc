#include "props/oracle/pattern.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tenure::props {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint64_t);

// Calls `visit(at, expected)` for consecutive pieces of the stream, until it returns false.
// Word I of the stream is an odd multiple of the seed, so no two words of one stream are equal.
template <class Visitor>
void ForEachPiece(uint64_t seed, uint64_t offset, size_t size, Visitor visit) {
  const uint64_t base = seed * 0x9e37'79b9'7f4a'7c15;
  std::array<uint64_t, 128> words;
  for (size_t at = 0; at < size;) {
    const size_t skip = (offset + at) % kWordBytes;
    const size_t count = std::min(size - at, sizeof(words) - skip);
    uint64_t word = base * (2 * ((offset + at) / kWordBytes) + 1);
    for (size_t i = 0; i * kWordBytes < skip + count; ++i, word += 2 * base) words[i] = word;
    if (!visit(at, std::as_bytes(std::span(words)).subspan(skip, count))) return;
    at += count;
  }
}

}  // namespace

void WritePattern(uint64_t seed, std::span<std::byte> bytes, uint64_t offset) {
  ForEachPiece(seed, offset, bytes.size(), [&](size_t at, std::span<const std::byte> piece) {
    std::memcpy(&bytes[at], piece.data(), piece.size());
    return true;
  });
}

std::optional<uint64_t> FindDamage(uint64_t seed, std::span<const std::byte> bytes,
                                   uint64_t offset) {
  std::optional<uint64_t> damage;
  ForEachPiece(seed, offset, bytes.size(), [&](size_t at, std::span<const std::byte> piece) {
    if (std::memcmp(&bytes[at], piece.data(), piece.size()) == 0) return true;
    damage = offset + at + (std::ranges::mismatch(piece, bytes.subspan(at)).in1 - piece.begin());
    return false;
  });
  return damage;
}

}  // namespace tenure::props
