// A small generational, copying collector, as a plug-in with the required functions and `destroy`.
// A young collection copies what the roots and the remembered objects lead to out of the nursery.
// A full one copies everything into the other half of the old space.

#include <stdlib.h>
#include <string.h>

#include "tenure/plugin.h"

enum { NURSERY_BYTES = 256 << 10, HALF_BYTES = 8 << 20 };

typedef struct object {
  struct object* copy;
  struct object* next_remembered;
  bool remembered;
  uint32_t slot_count;
  size_t size;
  struct object* slots[];  // And then the bytes.
} object;

typedef struct {
  char* start;
  char* top;
} space;

typedef struct {
  object* roots[TENURE_PLUGIN_ROOTS];
  object* remembered;
  space nursery, old, spare;
} heap;

static size_t used(const space* s) { return (size_t)(s->top - s->start); }
static bool holds(const space* s, const object* o) {
  return (uintptr_t)o - (uintptr_t)s->start < used(s);
}

static object* take(space* s, size_t size) {
  s->top += size;
  return (object*)(s->top - size);
}

static void forward(heap* h, object** slot) {
  object* o = *slot;
  if (!holds(&h->nursery, o) && !holds(&h->spare, o)) return;
  if (o->copy == NULL) {
    object* copy = memcpy(take(&h->old, o->size), o, o->size);
    o->copy = copy;
  }
  *slot = o->copy;
}

static void scan(heap* h, object* o) {
  o->remembered = false;
  for (uint32_t i = 0; i < o->slot_count; ++i) forward(h, &o->slots[i]);
}

static void collect(void* context, enum tenure_plugin_collection collection) {
  heap* h = context;
  if (collection == TENURE_PLUGIN_FULL) {
    const space empty = h->spare;
    h->spare = h->old;
    h->old = empty;
    h->remembered = NULL;
  }
  char* unscanned = h->old.top;
  for (int i = 0; i < TENURE_PLUGIN_ROOTS; ++i) forward(h, &h->roots[i]);
  for (; h->remembered != NULL; h->remembered = h->remembered->next_remembered)
    scan(h, h->remembered);
  for (; unscanned < h->old.top; unscanned += ((object*)unscanned)->size)
    scan(h, (object*)unscanned);
  h->nursery.top = h->nursery.start;
  h->spare.top = h->spare.start;
}

// The old space always has room for the whole nursery.
static bool allocate(void* context, tenure_root to, uint32_t slots, uint32_t bytes) {
  heap* h = context;
  const size_t size = (sizeof(object) + slots * sizeof(object*) + bytes + 7) / 8 * 8;
  const bool large = size > NURSERY_BYTES / 4;
  if (!large && used(&h->nursery) + size > NURSERY_BYTES) collect(h, TENURE_PLUGIN_YOUNG);
  const size_t needed = size + 2 * NURSERY_BYTES;
  if (used(&h->old) + needed > HALF_BYTES) collect(h, TENURE_PLUGIN_FULL);
  if (used(&h->old) + needed > HALF_BYTES) return false;
  object* o = memset(take(large ? &h->old : &h->nursery, size), 0, size);
  o->slot_count = slots;
  o->size = size;
  h->roots[to] = o;
  return true;
}

static void write_barrier(heap* h, object* holder, const object* value) {
  if (holder->remembered || holds(&h->nursery, holder) || !holds(&h->nursery, value)) return;
  holder->remembered = true;
  holder->next_remembered = h->remembered;
  h->remembered = holder;
}

static object** root(void* context, tenure_root number) { return &((heap*)context)->roots[number]; }
static void* bytes_of(object* o) { return (void*)(o->slots + o->slot_count); }

static void assign(void* h, tenure_root to, tenure_root from) { *root(h, to) = *root(h, from); }

static bool load(void* h, tenure_root to, tenure_root from, uint32_t slot) {
  return (*root(h, to) = (*root(h, from))->slots[slot]) != NULL;
}

static void store(void* h, tenure_root holder, uint32_t slot, tenure_root value) {
  (*root(h, holder))->slots[slot] = *root(h, value);
  write_barrier(h, *root(h, holder), *root(h, value));
}

static void read_bytes(void* h, tenure_root from, void* bytes, uint32_t size) {
  memcpy(bytes, bytes_of(*root(h, from)), size);
}

static void write_bytes(void* h, tenure_root to, const void* bytes, uint32_t size) {
  memcpy(bytes_of(*root(h, to)), bytes, size);
}

static void* create(const char* options, const char** error) {
  *error = *options != '\0' ? "it takes no options" : "out of memory";
  heap* h = *options != '\0' ? NULL : malloc(sizeof(heap) + NURSERY_BYTES + 2 * HALF_BYTES);
  if (h == NULL) return NULL;
  char* const nursery = (char*)(h + 1);
  char* const old = nursery + NURSERY_BYTES;
  *h = (heap){.nursery = {nursery, nursery},
              .old = {old, old},
              .spare = {old + HALF_BYTES, old + HALF_BYTES}};
  return h;
}

const struct tenure_plugin tenure_plugin_declaration = {
    .version = TENURE_PLUGIN_VERSION,
    .name = "generational",
    .heap_bytes = NURSERY_BYTES + 2 * HALF_BYTES,
    .create = create,
    .allocate = allocate,
    .assign = assign,
    .load = load,
    .store = store,
    .read = read_bytes,
    .write = write_bytes,
    .collect = collect,
    .destroy = free,
};
