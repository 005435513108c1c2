// fast/ is compiled twice. The production build has no checks. The checked build (TENURE_CHECKED)
// catches misuse, asserts invariants, poisons freed memory and can run under a Scheduler.

#ifndef TENURE_FAST_SYNC_BUILD_H_
#define TENURE_FAST_SYNC_BUILD_H_

#include "tenure/spec/result.h"

// The inline namespace that keeps the two builds apart in one program. An alias template needs it
// too: as a template's argument it goes by its own name, and the linker would merge the instances.
#ifdef TENURE_CHECKED
#define TENURE_BUILD checked
#define TENURE_IS_CHECKED true
#else
#define TENURE_BUILD production
#define TENURE_IS_CHECKED false
#endif

// For an inline function that a fast path seldom calls. Clang's convention spares the caller from
// saving registers. Nothing out of line has it, and the tag keeps it apart from GCC's instance of
// the same function, so the library and the program may be built by different compilers.
#if defined(__clang__) && __clang_major__ >= 17
#define TENURE_RARE_CALL [[clang::preserve_most, gnu::noinline, gnu::abi_tag("preserving")]]
#else
#define TENURE_RARE_CALL [[gnu::noinline, gnu::cold]]
#endif

#define TENURE_ASSERT(condition)                                          \
  ((TENURE_IS_CHECKED && !(condition))                                    \
       ? ::tenure::Fatal("assertion failed in " __FILE__ ": " #condition) \
       : void())

namespace tenure::fast::inline TENURE_BUILD {

inline constexpr bool kChecked = TENURE_IS_CHECKED;

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_SYNC_BUILD_H_
