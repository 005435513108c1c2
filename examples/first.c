// first.cc in C.

#include <stdio.h>

#include "tenure/c/inline.h"

int main(void) {
  tenure_error error;
  tenure_heap* heap = tenure_inline_heap_create("-Xmx8m", &error);
  if (heap == NULL) return fprintf(stderr, "%s\n", error.message), 1;
  const tenure_shape shape = {.slots = 1, .bytes = 100};
  const tenure_layout* node = tenure_register_layout(heap, &shape, &error);
  tenure_mutator* m = tenure_attach(heap);

  tenure_local list;
  tenure_inline_push_local(m, &list, 0);
  for (int i = 0; i < 1000000; ++i) {
    const tenure_value head = tenure_inline_allocate_fixed(m, node);  // May move the list.
    if (head == 0) return 1;
    if (i % 1000 != 0) continue;
    tenure_inline_store(m, head, 0, list.value);
    list.value = head;
  }

  int length = 0;
  for (tenure_value at = list.value; at != 0; at = tenure_inline_load(m, at, 0)) ++length;
  printf("%d nodes are left\n", length);
  tenure_inline_pop_local(m, &list);
  tenure_detach(m);
  tenure_heap_destroy(heap);
}
