// The loops of main.cc, in C.

#ifndef TENURE_BENCH_C_LOOPS_H_
#define TENURE_BENCH_C_LOOPS_H_

#include "tenure/c/tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN: this is C.
enum { LOOP_ROUNDS = 4096, LOOP_SLOTS = 1024 };

// Each does one operation LOOP_ROUNDS times. `array` has LOOP_SLOTS slots, which hold objects.
typedef void loop(tenure_mutator* m, const tenure_layout* layout, tenure_value array);
loop allocate_inline, allocate_tail_inline, store_inline, allocate_exported, store_exported;
// NOLINTEND

#ifdef __cplusplus
}
#endif

#endif  // TENURE_BENCH_C_LOOPS_H_
