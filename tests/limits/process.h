// What this process holds, as Linux and the C library report it.

#ifndef TENURE_TESTS_LIMITS_PROCESS_H_
#define TENURE_TESTS_LIMITS_PROCESS_H_

#include <cstdint>

namespace tenure::test {

// A sanitizer has its own allocator and mappings, so the figures for memory mean nothing under one.
inline constexpr bool kSanitized =
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);

int64_t ResidentBytes();
// Since the last reset.
int64_t PeakResidentBytes();
void ResetPeakResident();

int64_t MappedBytes();
int64_t MallocBytes();
int64_t Mappings();
int64_t Descriptors();
// Waits a little for the count to fall to `expected`: a joined thread stays listed for a moment.
int64_t Threads(int64_t expected);

}  // namespace tenure::test

#endif  // TENURE_TESTS_LIMITS_PROCESS_H_
