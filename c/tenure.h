// Tenure's C interface. Each function is the operation of the same name in spec/collector.h, which
// says what it does and whether it is a safepoint. docs/c.md is the guide, and inline.h has the
// fast paths.

#ifndef TENURE_C_TENURE_H_
#define TENURE_C_TENURE_H_

// NOLINTBEGIN: this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenure_heap tenure_heap;
typedef struct tenure_mutator tenure_mutator;
typedef struct tenure_visitor tenure_visitor;
typedef struct tenure_sweeper tenure_sweeper;

// Null (0), an immediate or a reference. With narrow slots, the top half is 0.
typedef uint64_t tenure_value;

// A function that can fail takes one of these, or null, and writes it only if it does.
typedef struct tenure_error {
  char message[256];
} tenure_error;

// A slot format is TENURE_NARROW or TENURE_WIDE, plus 0 to 3 tag bits, or else TENURE_NAN_BOXED.
#define TENURE_NARROW 0u
#define TENURE_WIDE 4u
#define TENURE_NAN_BOXED 15u
// May be added to a wide format. It selects Z, whose barriers differ.
#define TENURE_COLOURED 16u
// Added by a program that has barriers of its own, so that a heap that needs others is refused.
#define TENURE_INLINED 32u

// Heaps. `flags` are those of docs/options.md, and choose the collector too.

tenure_heap* tenure_heap_create(const char* flags, uint32_t format, tenure_error* error);
void tenure_heap_destroy(tenure_heap* heap);

typedef struct tenure_stats {
  uint64_t pauses;
  uint64_t pause_nanoseconds;
  uint64_t full_collections;
  uint64_t used_bytes;
  uint64_t committed_bytes;
  uint64_t external_bytes;
} tenure_stats;
tenure_stats tenure_heap_stats(tenure_heap* heap);

typedef struct tenure_pause {
  const char* kind;
  const char* cause;
  uint64_t start_nanoseconds;
  uint64_t nanoseconds;
  uint64_t used_before;
  uint64_t used_after;
} tenure_pause;
void tenure_add_listener(tenure_heap* heap,
                         void (*listen)(void* context, const tenure_pause* pause), void* context);

// Layouts.

enum tenure_kind { TENURE_PLAIN, TENURE_SOFT, TENURE_WEAK, TENURE_PHANTOM, TENURE_EPHEMERON };

typedef struct tenure_shape {
  uint32_t slots;
  uint32_t bytes;
  uint32_t element_slots;  // Of the tail.
  uint32_t element_bytes;
  uint32_t kind;  // A tenure_kind.
  bool immovable;
  // The native hooks, which may be null. `bytes` are an object's fixed ones.
  void (*destroy)(void* context, const void* bytes);
  void (*trace)(void* context, const void* bytes, tenure_visitor* visitor);
  void* context;
} tenure_shape;

// It belongs to its heap, and must not be copied.
typedef struct tenure_layout {
  // For the inline allocation path.
  uint64_t header;
  uint64_t empty_size;
  uint64_t base_size;
  uint64_t stride;  // The bytes from one element to the next.

  uint32_t id;
  uint32_t first_slot;  // The slot numbers of the first fixed slot and of the tail's first.
  uint32_t tail_slot;
  uint32_t bytes_offset;  // The payload offsets of the fixed bytes and of the first element's.
  uint32_t tail_bytes_offset;
} tenure_layout;

const tenure_layout* tenure_register_layout(tenure_heap* heap, const tenure_shape* shape,
                                            tenure_error* error);

// Mutators.

tenure_mutator* tenure_attach(tenure_heap* heap);
void tenure_detach(tenure_mutator* m);
void tenure_poll(tenure_mutator* m);
void tenure_leave(tenure_mutator* m);
void tenure_enter(tenure_mutator* m);

enum tenure_collection { TENURE_YOUNG, TENURE_MIXED, TENURE_FULL };
void tenure_collect(tenure_mutator* m, enum tenure_collection collection);
enum tenure_cycle_point {
  TENURE_STARTED,
  TENURE_TRACED,
  TENURE_REMARKED,
  TENURE_REBUILT,
  TENURE_IDLE
};
void tenure_run_cycle_to(tenure_mutator* m, enum tenure_cycle_point point);
void tenure_release_cycle(tenure_mutator* m);
void tenure_for_each_live_object(tenure_mutator* m,
                                 void (*visit)(void* context, tenure_value object), void* context);
void tenure_add_external_bytes(tenure_mutator* m, uint64_t bytes);
void tenure_remove_external_bytes(tenure_heap* heap, uint64_t bytes);

// Objects. `length` is 0 without a tail.

tenure_value tenure_allocate(tenure_mutator* m, const tenure_layout* layout, size_t length);
tenure_value tenure_try_allocate(tenure_mutator* m, const tenure_layout* layout, size_t length);
tenure_value tenure_clone(tenure_mutator* m, tenure_value object);
void tenure_sample_allocations(tenure_mutator* m, uint64_t mean_bytes,
                               void (*sample)(void* context, tenure_value object, uint64_t size),
                               void* context);

tenure_value tenure_load(tenure_mutator* m, tenure_value object, size_t slot);
void tenure_store(tenure_mutator* m, tenure_value object, size_t slot, tenure_value value);
tenure_value tenure_exchange(tenure_mutator* m, tenure_value object, size_t slot,
                             tenure_value value);
tenure_value tenure_compare_exchange(tenure_mutator* m, tenure_value object, size_t slot,
                                     tenure_value expected, tenure_value desired);
void tenure_copy(tenure_mutator* m, tenure_value from, size_t from_slot, tenure_value to,
                 size_t to_slot, size_t count);
void tenure_fill(tenure_mutator* m, tenure_value object, size_t slot, size_t count,
                 tenure_value value);

void* tenure_payload(tenure_mutator* m, tenure_value object, size_t offset);
size_t tenure_length(tenure_mutator* m, tenure_value object);
uint32_t tenure_layout_of(tenure_mutator* m, tenure_value object);
uint32_t tenure_identity_hash(tenure_mutator* m, tenure_value object);
uint32_t tenure_runtime_bits(tenure_mutator* m, tenure_value object);
void tenure_set_runtime_bits(tenure_mutator* m, tenure_value object, uint32_t bits);

// Roots.

// `value` is a root from the push to the pop, and the program may read and write it.
typedef struct tenure_local {
  struct tenure_local* previous;
  tenure_value value;
} tenure_local;
void tenure_push_local(tenure_mutator* m, tenure_local* local, tenure_value value);
void tenure_pop_local(tenure_mutator* m, tenure_local* local);

typedef struct tenure_handle tenure_handle;
tenure_handle* tenure_new_handle(tenure_mutator* m, tenure_value value);
tenure_value tenure_get_handle(tenure_mutator* m, tenure_handle* handle);
void tenure_set_handle(tenure_mutator* m, tenure_handle* handle, tenure_value value);
void tenure_release_handle(tenure_mutator* m, tenure_handle* handle);

typedef struct tenure_weak_handle tenure_weak_handle;
tenure_weak_handle* tenure_new_weak_handle(tenure_mutator* m, tenure_value value);
tenure_value tenure_get_weak_handle(tenure_mutator* m, tenure_weak_handle* handle);
void tenure_release_weak_handle(tenure_mutator* m, tenure_weak_handle* handle);

typedef struct tenure_pin tenure_pin;
tenure_pin* tenure_new_pin(tenure_mutator* m, tenure_value object);
tenure_value tenure_get_pin(tenure_mutator* m, tenure_pin* pin);
void tenure_release_pin(tenure_mutator* m, tenure_pin* pin);

// Each gives the id by which it is removed.
uint64_t tenure_add_root_source(tenure_heap* heap,
                                void (*report)(void* context, tenure_visitor* visitor),
                                void* context);
uint64_t tenure_add_weak_source(tenure_heap* heap,
                                void (*sweep)(void* context, tenure_sweeper* sweeper),
                                void* context);
void tenure_remove_root_source(tenure_heap* heap, uint64_t id);

void tenure_visit(tenure_visitor* visitor, tenure_value* root);
void tenure_visit_pinned(tenure_visitor* visitor, tenure_value value);
void tenure_visit_ambiguous(tenure_visitor* visitor, const void* range, size_t bytes);
tenure_value tenure_whereabouts(tenure_sweeper* sweeper, tenure_value value);
void tenure_keep_alive(tenure_mutator* m, tenure_value value);

// References and finalizers. Queue 0 is none.

uint32_t tenure_new_queue(tenure_heap* heap);
tenure_value tenure_new_reference(tenure_mutator* m, const tenure_layout* layout,
                                  tenure_value referent, uint32_t queue);
tenure_value tenure_new_ephemeron(tenure_mutator* m, const tenure_layout* layout, tenure_value key,
                                  tenure_value value, uint32_t queue);
tenure_value tenure_referent(tenure_mutator* m, tenure_value reference);
tenure_value tenure_ephemeron_value(tenure_mutator* m, tenure_value ephemeron);
bool tenure_is_cleared(tenure_mutator* m, tenure_value reference);
tenure_value tenure_take_cleared(tenure_mutator* m, uint32_t queue);
bool tenure_register_finalizer(tenure_mutator* m, tenure_value object);
tenure_value tenure_take_finalizable(tenure_mutator* m);

// The slow halves of the barriers, for inline.h and for a JIT. Neither is a safepoint.

void tenure_slow_log(tenure_mutator* m, tenure_value overwritten);
tenure_value tenure_slow_heal(tenure_mutator* m, uint64_t slot_offset, uint64_t word);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif  // TENURE_C_TENURE_H_
