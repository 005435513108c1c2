// Allocation, loads, stores, polls and locals, inline. Each tenure_inline_NAME does what
// tenure_NAME does. Define TENURE_FORMAT first, the same in each file, unless it is TENURE_NARROW.
// With the checked library, define TENURE_CHECKED, and they call the library instead.

#ifndef TENURE_C_INLINE_H_
#define TENURE_C_INLINE_H_

// NOLINTBEGIN: this is C.
#include "tenure/c/tenure.h"

#ifndef TENURE_FORMAT
#define TENURE_FORMAT TENURE_NARROW
#endif

#ifdef TENURE_CHECKED

#define tenure_inline_heap_create(flags, error) tenure_heap_create(flags, TENURE_FORMAT, error)
#define tenure_inline_allocate_fixed(m, layout) tenure_allocate(m, layout, 0)
#define tenure_inline_allocate tenure_allocate
#define tenure_inline_load tenure_load
#define tenure_inline_store tenure_store
#define tenure_inline_payload tenure_payload
#define tenure_inline_length tenure_length
#define tenure_inline_layout_of tenure_layout_of
#define tenure_inline_poll tenure_poll
#define tenure_inline_push_local tenure_push_local
#define tenure_inline_pop_local tenure_pop_local

#else

#define tenure_inline_heap_create(flags, error) \
  tenure_heap_create(flags, (TENURE_FORMAT) | TENURE_INLINED, error)

#define TENURE_TAG_BITS ((TENURE_FORMAT) & 3u)
#if (TENURE_FORMAT) & TENURE_WIDE
typedef uint64_t tenure_word;
#define TENURE_SHIFT 0u
#else
typedef uint32_t tenure_word;
#define TENURE_SHIFT (3u - TENURE_TAG_BITS)
#endif
#if ((TENURE_FORMAT) & TENURE_NAN_BOXED) == TENURE_NAN_BOXED
#define TENURE_IMMEDIATE_MASK UINT64_C(0xffff000000000007)
#else
#define TENURE_IMMEDIATE_MASK ((UINT64_C(1) << TENURE_TAG_BITS) - 1)
#endif

#define TENURE_INLINE static inline __attribute__((always_inline, unused))
#define TENURE_RARELY(condition) __builtin_expect(!!(condition), 0)

// GCC 12 does not always see that a local is popped, and would warn in the program's code.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
// Printed from spec/barriers.h and spec/colours.h.
#include "tenure/c/inline_paths.h"
#pragma GCC diagnostic pop

#endif
// NOLINTEND

#endif  // TENURE_C_INLINE_H_
