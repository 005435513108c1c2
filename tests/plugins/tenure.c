// Tenure itself as a plug-in, through the C interface and its inline paths. It has everything that
// a plug-in can declare. The option `fault=NAME` makes it wrong in one way.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tenure/c/inline.h"
#include "tenure/plugin.h"

typedef struct {
  tenure_heap* heap;
  const tenure_layout* layout;  // A slot for the bytes, and a tail of slots.
  const tenure_layout* bytes;
  const tenure_layout* references[4];
  char fault[32];
  tenure_value roots[TENURE_PLUGIN_ROOTS];
  tenure_pin* pins[TENURE_PLUGIN_ROOTS];
} state;

enum { UNUSED_ROOT = TENURE_PLUGIN_ROOTS - 4 };

static _Thread_local tenure_mutator* m;

static tenure_value* root(void* s, tenure_root number) { return &((state*)s)->roots[number]; }
static bool has_fault(void* s, const char* name) { return strcmp(((state*)s)->fault, name) == 0; }

static void report_roots(void* s, tenure_visitor* visitor) {
  const tenure_root count = has_fault(s, "forgets-high-roots") ? 256 : TENURE_PLUGIN_ROOTS;
  for (tenure_root i = 0; i < count; ++i) tenure_visit(visitor, root(s, i));
}

static void attach(void* s) { m = tenure_attach(((state*)s)->heap); }
static void detach(void* s) {
  (void)s;
  tenure_detach(m);
}

static void* create(const char* options, const char** reason) {
  static tenure_error error;
  state* s = calloc(1, sizeof(state));
  int skipped = 0;
  sscanf(options, "fault=%31s%n", s->fault, &skipped);
  char flags[512];
  snprintf(flags, sizeof(flags), "-Xmx16m -XX:-UseTransparentHugePages %s", options + skipped);
  s->heap = tenure_inline_heap_create(flags, &error);
  *reason = error.message;
  if (s->heap == NULL) return free(s), NULL;
  s->layout =
      tenure_register_layout(s->heap, &(tenure_shape){.slots = 1, .element_slots = 1}, NULL);
  s->bytes = tenure_register_layout(s->heap, &(tenure_shape){.element_bytes = 1}, NULL);
  uint32_t kinds[] = {TENURE_SOFT, TENURE_WEAK, TENURE_PHANTOM, TENURE_EPHEMERON};
  if (has_fault(s, "weak-is-soft")) kinds[TENURE_PLUGIN_WEAK] = TENURE_SOFT;
  if (has_fault(s, "phantom-is-weak")) kinds[TENURE_PLUGIN_PHANTOM] = TENURE_WEAK;
  if (has_fault(s, "weak-outlasts-finalizers")) kinds[TENURE_PLUGIN_WEAK] = TENURE_EPHEMERON;
  for (int i = 0; i < 4; ++i)
    s->references[i] = tenure_register_layout(s->heap, &(tenure_shape){.kind = kinds[i]}, NULL);
  tenure_add_root_source(s->heap, report_roots, s);
  attach(s);
  return s;
}

static void destroy(void* s) {
  detach(s);
  tenure_heap_destroy(((state*)s)->heap);
  free(s);
}

static bool allocate(void* context, tenure_root to, uint32_t slots, uint32_t size) {
  state* s = context;
  if (has_fault(s, "refuses") && slots > 100) return false;
  tenure_local bytes;
  tenure_inline_push_local(m, &bytes, tenure_inline_allocate(m, s->bytes, size));
  const tenure_value object = bytes.value == 0 ? 0
                              : slots == 0     ? tenure_inline_allocate_fixed(m, s->layout)
                                               : tenure_inline_allocate(m, s->layout, slots);
  tenure_inline_pop_local(m, &bytes);
  if (object == 0) return false;
  tenure_inline_store(m, object, 0, bytes.value);
  s->roots[to] = object;
  return true;
}

static size_t slot_of(void* s, uint32_t slot) { return ((state*)s)->layout->tail_slot + slot; }
static void* bytes_of(void* s, tenure_root object) {
  return tenure_inline_payload(m, tenure_inline_load(m, *root(s, object), 0),
                               ((state*)s)->bytes->tail_bytes_offset);
}

static void assign(void* s, tenure_root to, tenure_root from) { *root(s, to) = *root(s, from); }

static bool load(void* s, tenure_root to, tenure_root object, uint32_t slot) {
  tenure_inline_poll(m);
  if (slot == 1 && has_fault(s, "load-crashes")) abort();
  return (*root(s, to) = tenure_inline_load(m, *root(s, object), slot_of(s, slot))) != 0;
}

static void store(void* s, tenure_root object, uint32_t slot, tenure_root value) {
  if (tenure_inline_layout_of(m, *root(s, object)) != ((state*)s)->layout->id ||
      slot >= tenure_inline_length(m, *root(s, object)))
    abort();
  if (slot == 1 && has_fault(s, "crashes")) abort();
  while (slot == 1 && has_fault(s, "hangs")) pause();
  if (has_fault(s, "no-pre-barrier")) {
    const size_t width = ((TENURE_FORMAT)&TENURE_WIDE) != 0 ? 8 : 4;
    memset(tenure_inline_payload(m, *root(s, object), 8 + slot_of(s, slot) * width), 0, width);
  }
  tenure_inline_store(m, *root(s, object), slot_of(s, slot), *root(s, value));
}

static void copy(void* s, tenure_root from, uint32_t from_slot, tenure_root to, uint32_t to_slot,
                 uint32_t count) {
  tenure_copy(m, *root(s, from), slot_of(s, from_slot), *root(s, to), slot_of(s, to_slot), count);
}

static void read_bytes(void* s, tenure_root object, void* bytes, uint32_t size) {
  memcpy(bytes, bytes_of(s, object), size);
}
static void write_bytes(void* s, tenure_root object, const void* bytes, uint32_t size) {
  memcpy(bytes_of(s, object), bytes, size);
}
static const void* address(void* s, tenure_root object) { return bytes_of(s, object); }
static uint32_t hash(void* s, tenure_root object) {
  return has_fault(s, "hash-is-address") ? (uint32_t)*root(s, object)
                                         : tenure_identity_hash(m, *root(s, object));
}

static void pin(void* s, tenure_root number) {
  ((state*)s)->pins[number] =
      tenure_new_pin(m, has_fault(s, "pins-move") ? tenure_allocate(m, ((state*)s)->bytes, 0)
                                                  : tenure_inline_load(m, *root(s, number), 0));
}
static void unpin(void* s, tenure_root number) { tenure_release_pin(m, ((state*)s)->pins[number]); }

static void collect(void* s, enum tenure_plugin_collection collection) {
  (void)s;
  tenure_collect(m, (enum tenure_collection)collection);
}
static void run_cycle_to(void* s, enum tenure_plugin_point point) {
  (void)s;
  tenure_run_cycle_to(m, (enum tenure_cycle_point)point);
}
static void release_cycle(void* s) {
  (void)s;
  tenure_release_cycle(m);
}

static bool new_reference(void* s, tenure_root to, enum tenure_plugin_kind kind,
                          tenure_root referent, tenure_root value) {
  const tenure_layout* layout = ((state*)s)->references[kind];
  if (has_fault(s, "referent-is-no-root") && kind == TENURE_PLUGIN_WEAK) {
    const tenure_value stale = *root(s, referent);
    tenure_allocate(m, ((state*)s)->bytes, 1000);
    return (*root(s, to) = tenure_new_reference(m, layout, stale, 0)) != 0;
  }
  const bool ephemeron = kind == TENURE_PLUGIN_EPHEMERON ||
                         (kind == TENURE_PLUGIN_WEAK && has_fault(s, "weak-outlasts-finalizers"));
  *root(s, to) = ephemeron
                     ? tenure_new_ephemeron(m, layout, *root(s, referent), *root(s, value), 0)
                     : tenure_new_reference(
                           m, layout, has_fault(s, "clears-at-once") ? 0 : *root(s, referent), 0);
  return *root(s, to) != 0;
}
static bool get(void* s, tenure_root to, tenure_root reference, bool value) {
  if (value && has_fault(s, "loses-values")) return *root(s, to) = 0;
  return (*root(s, to) =
              (value ? tenure_ephemeron_value : tenure_referent)(m, *root(s, reference))) != 0;
}
static bool is_cleared(void* s, tenure_root reference) {
  return tenure_is_cleared(m, *root(s, reference));
}

static void register_finalizer(void* s, tenure_root object) {
  if (has_fault(s, "never-finalizes")) tenure_new_handle(m, *root(s, object));
  if (has_fault(s, "finalizes-at-once")) *root(s, UNUSED_ROOT) = *root(s, object);
  tenure_register_finalizer(m, *root(s, object));
}
static bool take_finalizable(void* s, tenure_root to) {
  const tenure_value early = *root(s, UNUSED_ROOT);
  *root(s, UNUSED_ROOT) = 0;
  return (*root(s, to) = early != 0 ? early : tenure_take_finalizable(m)) != 0;
}

static const char* verify(void* s) {
  return has_fault(s, "corrupt") ? "the free list has a loop" : NULL;
}

static const char* const option_sets[] = {
    "-XX:G1HeapRegionSize=32k -XX:MaxTenuringThreshold=0 -XX:G1SATBBufferSize=4",
#if !((TENURE_FORMAT) & TENURE_COLOURED)
    "-XX:G1HeapRegionSize=32k -XX:+UseParallelGC",
#endif
    NULL};

const struct tenure_plugin tenure_plugin_declaration = {
    .version = TENURE_PLUGIN_VERSION,
    .name = "tenure",
    .heap_bytes = 16 << 20,
    .create = create,
    .allocate = allocate,
    .assign = assign,
    .load = load,
    .store = store,
    .read = read_bytes,
    .write = write_bytes,
    .collect = collect,
    .destroy = destroy,
    .option_sets = option_sets,
    .moving = true,
    .address = address,
    .pin = pin,
    .unpin = unpin,
    .hash = hash,
    .copy = copy,
    .clears = {TENURE_PLUGIN_BEFORE_FINALIZERS, TENURE_PLUGIN_BEFORE_FINALIZERS,
               TENURE_PLUGIN_AFTER_FINALIZERS, TENURE_PLUGIN_AFTER_FINALIZERS},
    .new_reference = new_reference,
    .get = get,
    .is_cleared = is_cleared,
    .register_finalizer = register_finalizer,
    .take_finalizable = take_finalizable,
    .run_cycle_to = run_cycle_to,
    .release_cycle = release_cycle,
    .verify = verify,
    .attach = attach,
    .detach = detach,
};
