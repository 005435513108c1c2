// What the oracle keeps in payloads: a stream of bytes that differs for each seed, so that the
// model stores the seed alone. Seed 0 is all zeros.

#ifndef TENURE_PROPS_ORACLE_PATTERN_H_
#define TENURE_PROPS_ORACLE_PATTERN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace tenure::props {

// `bytes` stand at `offset` in the stream.
void WritePattern(uint64_t seed, std::span<std::byte> bytes, uint64_t offset);
// The offset of the first byte that differs.
std::optional<uint64_t> FindDamage(uint64_t seed, std::span<const std::byte> bytes,
                                   uint64_t offset);

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_PATTERN_H_
