#include "bench/c/loops.h"

#include "tenure/c/inline.h"

#define LOOP(name, operation)                                                     \
  void name(tenure_mutator* m, const tenure_layout* layout, tenure_value array) { \
    (void)layout, (void)array;                                                    \
    for (size_t i = 0; i < LOOP_ROUNDS; ++i) (operation);                         \
  }

static inline void keep(tenure_value value) { __asm__ volatile("" : : "r"(value)); }

LOOP(allocate_inline, keep(tenure_inline_allocate_fixed(m, layout)))
LOOP(allocate_tail_inline, keep(tenure_inline_allocate(m, layout, i % 8)))
LOOP(store_inline, tenure_inline_store(m, array, i % LOOP_SLOTS,
                                       tenure_inline_load(m, array, i * 7 % LOOP_SLOTS)))
LOOP(allocate_exported, keep(tenure_allocate(m, layout, 0)))
LOOP(store_exported,
     tenure_store(m, array, i % LOOP_SLOTS, tenure_load(m, array, i * 7 % LOOP_SLOTS)))
