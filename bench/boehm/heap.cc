#include "bench/boehm/heap.h"

#include <gc/gc.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdlib>
#include <vector>

#include "bench/runtime.h"

namespace tenure::bench {
namespace {

constexpr size_t kPageBytes = 4096;
// The collector places larger objects more freely if promised a pointer to near their start.
constexpr size_t kLargeBytes = 64 * kKB;

// The collector's callback has no argument to carry this in. Its lock guards it.
struct History {
  std::chrono::steady_clock::time_point started;
  CollectorStats collections;
  std::vector<Listener> listeners;
};

History& TheHistory() {
  static History history;
  return history;
}

void OnCollectionEvent(GC_EventType event) {
  History& history = TheHistory();
  if (event == GC_EVENT_START) history.started = std::chrono::steady_clock::now();
  if (event != GC_EVENT_END) return;
  const Notification pause = {.kind = PauseKind::kFull,
                              .duration = std::chrono::steady_clock::now() - history.started};
  ++history.collections.count;
  history.collections.time += pause.duration;
  for (const Listener& listener : history.listeners) listener(pause);
}

// The collector does not say where its heap is, but one object as large as `bytes` lies there.
bool PrepareMemory(size_t bytes, const Options& options) {
  void* block = GC_malloc_atomic_ignore_off_page(bytes);
  if (block == nullptr) return false;
  if (options.huge_pages) madvise(block, bytes, MADV_HUGEPAGE);
  if (options.pre_touch) std::memset(block, 0, bytes);
  GC_free(block);
  return true;
}

}  // namespace

Result<std::unique_ptr<BoehmHeap>> BoehmHeap::Create(const Options& options) {
  const Result<Options> result = options.Resolve(Slots::kFormat);
  if (!result.ok()) return result.error();
  const Options& resolved = result.value();

  // Otherwise it gives idle blocks back to the system, and pays to fault them in again.
  setenv("GC_UNMAP_THRESHOLD", "0", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  // Spares each object a byte of padding. Pointers on stacks may still point anywhere inside.
  GC_set_all_interior_pointers(0);
  GC_set_markers_count(resolved.parallel_threads);
  GC_INIT();
  GC_register_displacement(sizeof(uint64_t));
  GC_allow_register_threads();  // Also starts the parallel markers.
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_set_on_collection_event(OnCollectionEvent);
  GC_set_max_heap_size(resolved.max_heap_bytes);
  GC_set_max_retries(2);  // At the limit, collect before refusing.

  if (resolved.initial_heap_bytes > GC_get_heap_size() + kLargeBytes) {
    const size_t more = (resolved.initial_heap_bytes - GC_get_heap_size()) & ~(kPageBytes - 1);
    if (GC_expand_hp(more) == 0 || !PrepareMemory(more - kLargeBytes, resolved)) {
      return Error{"cannot commit the initial heap (-Xms)"};
    }
  }
  return std::make_unique<BoehmHeap>();
}

Stats BoehmHeap::stats() {
  Stats stats;
  GC_alloc_lock();
  stats.collectors[CollectorKind::kFull] = TheHistory().collections;
  GC_alloc_unlock();
  return stats;
}

void BoehmHeap::AddListener(Listener listener) {
  GC_alloc_lock();
  TheHistory().listeners.push_back(std::move(listener));
  GC_alloc_unlock();
}

BoehmMutator::BoehmMutator(BoehmHeap& /*heap*/) {
  GC_stack_base stack = {};
  if (GC_get_stack_base(&stack) != GC_SUCCESS) Fatal("cannot find the thread's stack");
  registered_thread_ = GC_register_my_thread(&stack) == GC_SUCCESS;
}

BoehmMutator::~BoehmMutator() {
  if (registered_thread_) GC_unregister_my_thread();
}

void* BoehmMutator::AllocateUnscanned(size_t bytes) {
  void* object =
      bytes < kLargeBytes ? GC_malloc_atomic(bytes) : GC_malloc_atomic_ignore_off_page(bytes);
  return object == nullptr ? nullptr : std::memset(object, 0, bytes);
}

void* BoehmMutator::AllocateScanned(size_t bytes) {
  return bytes < kLargeBytes ? GC_malloc(bytes) : GC_malloc_ignore_off_page(bytes);
}

void* BoehmMutator::AllocateList(size_t bytes) { return GC_malloc_many(bytes); }

BoehmMutator::Value BoehmMutator::NewReference(const Layout& /*layout*/, Value referent) {
  auto* link = static_cast<void**>(GC_malloc_atomic(sizeof(void*)));
  if (link == nullptr) return {};
  *link = Words(referent);
  const bool registered =
      GC_general_register_disappearing_link(link, Words(referent)) == GC_SUCCESS;
  return registered ? Wrap(static_cast<void*>(link)) : Value();
}

Handle BoehmMutator::NewHandle(Value value) {
  auto* cell = static_cast<uint64_t*>(GC_malloc_uncollectable(sizeof(uint64_t)));
  if (cell == nullptr) OutOfMemory();
  *cell = value.word();
  return {cell};
}

void BoehmMutator::Release(Handle handle) { GC_free(handle.cell); }

void BoehmMutator::Collect(Collection /*collection*/) { GC_gcollect(); }

}  // namespace tenure::bench
