// The Boehm-Demers-Weiser collector as a plug-in. Weak references are its short disappearing links,
// and phantom ones its long links.

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

#include <array>
#include <atomic>
#include <cstring>
#include <string_view>

#include "tenure/plugin.h"

namespace {

constexpr uint64_t kHeapBytes = 32 << 20;

// Its slots follow, and then its bytes.
struct Object {
  std::atomic_ref<Object*> Slot(uint32_t index) {
    return std::atomic_ref(*static_cast<Object**>(SlotAddress(index)));
  }
  void* SlotAddress(size_t index) {
    return static_cast<void*>(reinterpret_cast<Object**>(this + 1) + index);
  }
  void* bytes() { return SlotAddress(slots); }

  size_t slots;
};

// An object of its own, without pointers.
struct Link {
  GC_hidden_pointer referent;
};

// The collector scans this library's data, once told to.
std::array<Object*, TENURE_PLUGIN_ROOTS> roots;
struct Due {
  Object* object;
  Due* next;
}* due;

void* Create(const char* options, const char** error) {
  const std::string_view mode = options;
  if (!mode.empty() && mode != "incremental") {
    *error = "the only option is `incremental`";
    return nullptr;
  }
  // Dirty pages are then reported by Store, and no signal handler is needed.
  GC_set_manual_vdb_allowed(1);
  GC_set_finalize_on_demand(1);
  GC_set_java_finalization(1);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_INIT();
  GC_allow_register_threads();
  GC_set_max_heap_size(kHeapBytes);
  GC_set_max_retries(2);
  GC_add_roots(static_cast<void*>(roots.begin()), static_cast<void*>(roots.end()));
  GC_add_roots(static_cast<void*>(&due), static_cast<void*>(&due + 1));
  if (mode == "incremental") GC_enable_incremental();
  return &roots;
}

bool Allocate(void* /*heap*/, tenure_root to, uint32_t slots, uint32_t bytes) {
  const size_t size = sizeof(Object) + size_t{slots} * sizeof(void*) + bytes;
  void* memory = slots == 0 ? GC_malloc_atomic(size) : GC_malloc(size);
  if (memory == nullptr) return false;
  if (slots == 0) std::memset(memory, 0, size);
  roots[to] = new (memory) Object{slots};
  return true;
}

void Store(void* /*heap*/, tenure_root object, uint32_t slot, tenure_root value) {
  roots[object]->Slot(slot).store(roots[value], std::memory_order_release);
  GC_end_stubborn_change(roots[object]->SlotAddress(slot));
}

void Collect(void* /*heap*/, tenure_plugin_collection collection) {
  if (collection == TENURE_PLUGIN_YOUNG && GC_is_incremental_mode() != 0) {
    GC_start_incremental_collection();
    GC_collect_a_little();
  } else {
    GC_gcollect();
  }
}

bool NewReference(void* /*heap*/, tenure_root to, tenure_plugin_kind kind, tenure_root referent,
                  tenure_root /*value*/) {
  void* memory = GC_malloc_atomic(sizeof(Link));
  if (memory == nullptr) return false;
  new (memory) Link{GC_HIDE_POINTER(roots[referent])};
  const auto add =
      kind == TENURE_PLUGIN_WEAK ? GC_general_register_disappearing_link : GC_register_long_link;
  if (add(static_cast<void**>(memory), roots[referent]) != GC_SUCCESS) return false;
  roots[to] = static_cast<Object*>(memory);
  return true;
}

void* Reveal(void* link) {
  const GC_hidden_pointer hidden = static_cast<Link*>(link)->referent;
  return hidden == 0 ? nullptr : GC_REVEAL_POINTER(hidden);
}

// Under the collector's lock, or it could be clearing the link just then.
Object* ReferentOf(tenure_root reference) {
  return static_cast<Object*>(GC_call_with_alloc_lock(Reveal, roots[reference]));
}

void Finalize(void* object, void* /*data*/) {
  due = new (GC_malloc_uncollectable(sizeof(Due))) Due{static_cast<Object*>(object), due};
  GC_end_stubborn_change(due);
}

bool TakeFinalizable(void* /*heap*/, tenure_root to) {
  GC_invoke_finalizers();
  Due* const first = due;
  if (first == nullptr) return false;
  roots[to] = first->object;
  due = first->next;
  GC_free(first);
  return true;
}

void Attach(void* /*heap*/) {
  GC_stack_base stack = {};
  GC_get_stack_base(&stack);
  GC_register_my_thread(&stack);
}

constexpr std::array<const char*, 3> kOptionSets = {"", "incremental", nullptr};

}  // namespace

const tenure_plugin tenure_plugin_declaration = {
    .version = TENURE_PLUGIN_VERSION,
    .name = "boehm",
    .heap_bytes = kHeapBytes,
    .create = Create,
    .allocate = Allocate,
    .assign = [](void*, tenure_root to, tenure_root from) { roots[to] = roots[from]; },
    .load =
        [](void*, tenure_root to, tenure_root object, uint32_t slot) {
          return (roots[to] = roots[object]->Slot(slot).load(std::memory_order_acquire)) != nullptr;
        },
    .store = Store,
    .read = [](void*, tenure_root object, void* bytes,
               uint32_t size) { std::memcpy(bytes, roots[object]->bytes(), size); },
    .write = [](void*, tenure_root object, const void* bytes,
                uint32_t size) { std::memcpy(roots[object]->bytes(), bytes, size); },
    .collect = Collect,
    .option_sets = kOptionSets.data(),
    .conservative = true,
    .address = [](void*, tenure_root object) -> const void* { return roots[object]; },
    .clears = {TENURE_PLUGIN_ABSENT, TENURE_PLUGIN_BEFORE_FINALIZERS,
               TENURE_PLUGIN_AFTER_FINALIZERS, TENURE_PLUGIN_ABSENT},
    .new_reference = NewReference,
    .get = [](void*, tenure_root to, tenure_root reference,
              bool) { return (roots[to] = ReferentOf(reference)) != nullptr; },
    .is_cleared = [](void*, tenure_root reference) { return ReferentOf(reference) == nullptr; },
    .register_finalizer =
        [](void*, tenure_root object) {
          GC_register_finalizer_no_order(roots[object], Finalize, nullptr, nullptr, nullptr);
        },
    .take_finalizable = TakeFinalizable,
    .attach = Attach,
    .detach = [](void*) { GC_unregister_my_thread(); },
};
