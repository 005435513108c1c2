// The interface through which `tenure check --plugin=LIB` drives any collector. LIB is a shared
// library that defines tenure_plugin_declaration. docs/plugins.md is the guide.
//
// The oracle never holds a reference. The plug-in keeps TENURE_PLUGIN_ROOTS roots, at first all
// null, and each call names them by number. Root 0 is never written. One call may name the same
// root twice, and `object` is never null. The collector may run, and move objects, at any time.

#ifndef TENURE_PROPS_PLUGIN_PLUGIN_H_
#define TENURE_PROPS_PLUGIN_PLUGIN_H_

// NOLINTBEGIN: this is C.
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENURE_PLUGIN_VERSION 1
#define TENURE_PLUGIN_ROOTS 1024

typedef uint32_t tenure_root;

enum tenure_plugin_collection { TENURE_PLUGIN_YOUNG, TENURE_PLUGIN_MIXED, TENURE_PLUGIN_FULL };
enum tenure_plugin_kind {
  TENURE_PLUGIN_SOFT,
  TENURE_PLUGIN_WEAK,
  TENURE_PLUGIN_PHANTOM,
  TENURE_PLUGIN_EPHEMERON
};
enum tenure_plugin_clearing {
  TENURE_PLUGIN_ABSENT,
  TENURE_PLUGIN_BEFORE_FINALIZERS,  // Once the roots no longer lead to the referent.
  TENURE_PLUGIN_AFTER_FINALIZERS,   // Once no finalizer that is still to run does either.
};
enum tenure_plugin_point {
  TENURE_PLUGIN_STARTED,   // The roots have been scanned.
  TENURE_PLUGIN_TRACED,    // Marking is about to end.
  TENURE_PLUGIN_REMARKED,  // It has ended.
  TENURE_PLUGIN_REBUILT,   // The cycle is about to end.
  TENURE_PLUGIN_IDLE,      // It has ended, and nothing is held.
};

struct tenure_plugin {
  // Required.

  uint32_t version;  // TENURE_PLUGIN_VERSION
  const char* name;
  uint64_t heap_bytes;  // The most memory that a heap takes, under any options. At least 8 MB.
  // Null if it cannot be made, with the reason in `*error`. The calling thread will use the heap.
  void* (*create)(const char* options, const char** error);
  // An object of null slots and zeroed bytes. False if it is refused.
  bool (*allocate)(void* heap, tenure_root to, uint32_t slots, uint32_t bytes);
  void (*assign)(void* heap, tenure_root to, tenure_root from);
  // True unless the slot held null.
  bool (*load)(void* heap, tenure_root to, tenure_root object, uint32_t slot);
  void (*store)(void* heap, tenure_root object, uint32_t slot, tenure_root value);
  // The first `size` of the object's bytes.
  void (*read)(void* heap, tenure_root object, void* bytes, uint32_t size);
  void (*write)(void* heap, tenure_root object, const void* bytes, uint32_t size);
  // The nearest thing that the collector has. It returns when that is over.
  void (*collect)(void* heap, enum tenure_plugin_collection collection);

  // Optional: leave out what the collector lacks.

  // Without it, a process creates one heap and runs many cases on it.
  void (*destroy)(void* heap);
  // Given to `create` in turn. The list ends with null.
  const char* const* option_sets;
  // A full collection may keep dead objects, so nothing is required to be cleared or finalized.
  bool conservative;
  // Unless it is `moving`, no object's address may change.
  bool moving;
  const void* (*address)(void* heap, tenure_root object);
  // These need `address`. The root `pin` holds the object from one call to the other.
  void (*pin)(void* heap, tenure_root pin);
  void (*unpin)(void* heap, tenure_root pin);
  // The same for the object's whole life.
  uint32_t (*hash)(void* heap, tenure_root object);
  // A bulk copy of slots. The ranges may overlap.
  void (*copy)(void* heap, tenure_root from, uint32_t from_slot, tenure_root to, uint32_t to_slot,
               uint32_t count);

  // By tenure_plugin_kind. Any kind needs the next three functions.
  enum tenure_plugin_clearing clears[4];
  // An object that the oracle stores in a slot, but neither reads nor writes. `value` is an
  // ephemeron's. False if it is refused.
  bool (*new_reference)(void* heap, tenure_root to, enum tenure_plugin_kind kind,
                        tenure_root referent, tenure_root value);
  // The referent or key, or with `value` an ephemeron's value. True unless it is null.
  bool (*get)(void* heap, tenure_root to, tenure_root reference, bool value);
  // Without keeping the referent alive.
  bool (*is_cleared)(void* heap, tenure_root reference);

  // At most once for an object. Once it is unreachable, it is kept, with all that it leads to,
  // until it is taken. `take_finalizable` is false if none waits.
  void (*register_finalizer)(void* heap, tenure_root object);
  bool (*take_finalizable)(void* heap, tenure_root to);

  // Runs a concurrent cycle to the nearest point that it has, starting one if need be, and holds it
  // there until the next of these two calls. Young collections and allocations go on meanwhile.
  void (*run_cycle_to)(void* heap, enum tenure_plugin_point point);
  void (*release_cycle)(void* heap);

  // Null if the collector's own metadata is in order, and otherwise what is wrong.
  const char* (*verify)(void* heap);

  // For `tenure stress`: the calling thread starts or stops using the heap. Threads write no root
  // that another uses, but they share objects, so stores must release and loads acquire.
  // Only the thread that created the heap registers and takes finalizers.
  void (*attach)(void* heap);
  void (*detach)(void* heap);
};

__attribute__((visibility("default"))) extern const struct tenure_plugin tenure_plugin_declaration;

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif  // TENURE_PROPS_PLUGIN_PLUGIN_H_
