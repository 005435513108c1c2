// Changes inputs as scenarios, not as bytes, so that nearly every result runs.

#ifndef TENURE_FUZZ_MUTATE_H_
#define TENURE_FUZZ_MUTATE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenure::fuzz {

// How large inputs may grow.
struct Budget {
  double work;  // See EstimateWork.
  bool threads;
};

// Most faults show in a few pauses, and are found soonest by very many small inputs.
inline constexpr Budget kQuick = {.work = 400, .threads = false};
inline constexpr Budget kDeep = {.work = 10'000, .threads = true};

// Each gives a text of at most `most_bytes`, decided by the seed. What is no input is replaced by a
// new one.
std::string Mutate(std::string_view text, Budget budget, size_t most_bytes, uint64_t seed);
std::string CrossOver(std::string_view first, std::string_view second, Budget budget,
                      size_t most_bytes, uint64_t seed);

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_MUTATE_H_
