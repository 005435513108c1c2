#include <bit>
#include <cstdio>

#include "c/objects.h"

namespace tenure::c::inline TENURE_BUILD {

// A tenure_value is then also a narrow word, for a visitor.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(tenure_local) == sizeof(LocalLink) &&
              offsetof(tenure_local, value) == offsetof(LocalLink, word));

namespace {

using Whereabouts = std::function<Word(Word)>;

AnyMutator& Typed(tenure_mutator* m) { return AnyMutator::Of(m); }
fast::MutatorCore& Core(tenure_mutator* m) { return Typed(m).core(); }
const Layout& LayoutOf(const tenure_layout* layout) {
  return static_cast<const OwnedLayout*>(layout)->layout;
}
fast::RootSink& SinkOf(tenure_visitor* visitor) {
  return *reinterpret_cast<fast::RootSink*>(visitor);
}
tenure_visitor* VisitorOf(fast::RootSink& sink) { return reinterpret_cast<tenure_visitor*>(&sink); }
uint64_t* CellOf(void* handle) { return static_cast<uint64_t*>(handle); }

std::nullptr_t Fail(tenure_error* out, const Error& error) {
  if (out != nullptr)
    std::snprintf(out->message, sizeof(out->message), "%s", error.message.c_str());
  return nullptr;
}

}  // namespace

extern "C" {

tenure_heap* tenure_heap_create(const char* flags, uint32_t format, tenure_error* error) {
  const Result<Options> options = Options::Parse(flags != nullptr ? flags : "");
  if (!options.ok()) return Fail(error, options.error());
  Result<std::unique_ptr<AnyHeap>> heap = AnyHeap::Create(options.value(), format);
  if (!heap.ok()) return Fail(error, heap.error());
  return reinterpret_cast<tenure_heap*>(heap.value().release());
}

void tenure_heap_destroy(tenure_heap* heap) { delete reinterpret_cast<AnyHeap*>(heap); }

tenure_stats tenure_heap_stats(tenure_heap* heap) {
  const Stats stats = AnyHeap::Of(heap).stats();
  uint64_t pauses = 0;
  for (const CollectorStats& collector : stats.collectors.values) pauses += collector.count;
  return {pauses,
          static_cast<uint64_t>(stats.total_pause().count()),
          stats.collectors[CollectorKind::kFull].count,
          stats.usage.used(),
          stats.usage.committed,
          stats.external_bytes};
}

void tenure_add_listener(tenure_heap* heap, void (*listen)(void*, const tenure_pause*),
                         void* context) {
  AnyHeap::Of(heap).AddListener([=](const Notification& pause) {
    // The names are literals.
    const tenure_pause shown = {NameOf(pause.kind).begin(),
                                NameOf(pause.cause).begin(),
                                static_cast<uint64_t>(pause.start.count()),
                                static_cast<uint64_t>(pause.duration.count()),
                                pause.before.used(),
                                pause.after.used()};
    listen(context, &shown);
  });
}

const tenure_layout* tenure_register_layout(tenure_heap* heap, const tenure_shape* shape,
                                            tenure_error* error) {
  if (shape->kind > TENURE_EPHEMERON) return Fail(error, {"the shape's kind is not a tenure_kind"});
  fast::WordHooks hooks;
  if (shape->destroy != nullptr)
    hooks.destroy = [s = *shape](auto bytes) { s.destroy(s.context, bytes.data()); };
  if (shape->trace != nullptr) {
    hooks.trace = [s = *shape](auto bytes, fast::RootSink& sink) {
      s.trace(s.context, bytes.data(), VisitorOf(sink));
    };
  }
  const Result<Layout> layout =
      AnyHeap::Of(heap).RegisterHookedLayout({shape->slots,
                                              shape->bytes,
                                              {shape->element_slots, shape->element_bytes},
                                              static_cast<ObjectKind>(shape->kind),
                                              shape->immovable},
                                             std::move(hooks));
  return layout.ok() ? AnyHeap::Of(heap).Keep(layout.value()) : Fail(error, layout.error());
}

tenure_mutator* tenure_attach(tenure_heap* heap) {
  return AnyHeap::Of(heap).Attach().release()->ForC();
}
void tenure_detach(tenure_mutator* m) { delete &Typed(m); }
void tenure_poll(tenure_mutator* m) { Core(m).Poll(); }
void tenure_leave(tenure_mutator* m) { Core(m).Leave(); }
void tenure_enter(tenure_mutator* m) { Core(m).Enter(); }
void tenure_collect(tenure_mutator* m, tenure_collection collection) {
  Core(m).Collect(static_cast<Collection>(collection));
}
void tenure_run_cycle_to(tenure_mutator* m, tenure_cycle_point point) {
  Core(m).RunCycleTo(static_cast<CyclePoint>(point));
}
void tenure_release_cycle(tenure_mutator* m) { Core(m).ReleaseCycle(); }
void tenure_for_each_live_object(tenure_mutator* m, void (*visit)(void*, Word), void* context) {
  Typed(m).ForEachLiveObject(std::bind_front(visit, context));
}
void tenure_add_external_bytes(tenure_mutator* m, uint64_t bytes) {
  Core(m).AddExternalBytes(bytes);
}
void tenure_remove_external_bytes(tenure_heap* heap, uint64_t bytes) {
  AnyHeap::Of(heap).RemoveExternalBytes(bytes);
}

Word tenure_allocate(tenure_mutator* m, const tenure_layout* layout, size_t length) {
  return Typed(m).Allocate(LayoutOf(layout), length);
}
Word tenure_try_allocate(tenure_mutator* m, const tenure_layout* layout, size_t length) {
  return Typed(m).TryAllocate(LayoutOf(layout), length);
}
Word tenure_clone(tenure_mutator* m, Word object) { return Typed(m).Clone(object); }
void tenure_sample_allocations(tenure_mutator* m, uint64_t mean_bytes,
                               void (*sample)(void*, Word, uint64_t), void* context) {
  Typed(m).SampleAllocations(mean_bytes, std::bind_front(sample, context));
}

Word tenure_load(tenure_mutator* m, Word object, size_t slot) {
  return Typed(m).Load(object, slot);
}
void tenure_store(tenure_mutator* m, Word object, size_t slot, Word value) {
  Typed(m).Store(object, slot, value);
}
Word tenure_exchange(tenure_mutator* m, Word object, size_t slot, Word value) {
  return Typed(m).Exchange(object, slot, value);
}
Word tenure_compare_exchange(tenure_mutator* m, Word object, size_t slot, Word expected,
                             Word desired) {
  return Typed(m).CompareExchange(object, slot, expected, desired);
}
void tenure_copy(tenure_mutator* m, Word from, size_t from_slot, Word to, size_t to_slot,
                 size_t count) {
  Typed(m).Copy(from, from_slot, to, to_slot, count);
}
void tenure_fill(tenure_mutator* m, Word object, size_t slot, size_t count, Word value) {
  Typed(m).Fill(object, slot, count, value);
}

void* tenure_payload(tenure_mutator* m, Word object, size_t offset) {
  return Typed(m).Payload(object, offset);
}
size_t tenure_length(tenure_mutator* m, Word object) { return Typed(m).Length(object); }
uint32_t tenure_layout_of(tenure_mutator* m, Word object) { return Typed(m).LayoutOf(object); }
uint32_t tenure_identity_hash(tenure_mutator* m, Word object) {
  return Typed(m).IdentityHash(object);
}
uint32_t tenure_runtime_bits(tenure_mutator* m, Word object) {
  return Typed(m).RuntimeBits(object);
}
void tenure_set_runtime_bits(tenure_mutator* m, Word object, uint32_t bits) {
  Typed(m).SetRuntimeBits(object, bits);
}

void tenure_push_local(tenure_mutator* m, tenure_local* local, Word value) {
  local->value = value;
  Core(m).PushLocal(*reinterpret_cast<LocalLink*>(local));
}
void tenure_pop_local(tenure_mutator* m, tenure_local* local) {
  Core(m).PopLocal(*reinterpret_cast<LocalLink*>(local));
}

tenure_handle* tenure_new_handle(tenure_mutator* m, Word value) {
  return reinterpret_cast<tenure_handle*>(Typed(m).NewHandle(value).cell);
}
Word tenure_get_handle(tenure_mutator* m, tenure_handle* handle) {
  return Typed(m).Get(Handle{CellOf(handle)});
}
void tenure_set_handle(tenure_mutator* m, tenure_handle* handle, Word value) {
  Typed(m).Set({CellOf(handle)}, value);
}
void tenure_release_handle(tenure_mutator* m, tenure_handle* handle) {
  Core(m).Release(Handle{CellOf(handle)});
}

tenure_weak_handle* tenure_new_weak_handle(tenure_mutator* m, Word value) {
  return reinterpret_cast<tenure_weak_handle*>(Typed(m).NewWeakHandle(value).cell);
}
Word tenure_get_weak_handle(tenure_mutator* m, tenure_weak_handle* handle) {
  return Typed(m).Get(WeakHandle{CellOf(handle)});
}
void tenure_release_weak_handle(tenure_mutator* m, tenure_weak_handle* handle) {
  Core(m).Release(WeakHandle{CellOf(handle)});
}

tenure_pin* tenure_new_pin(tenure_mutator* m, Word object) {
  return reinterpret_cast<tenure_pin*>(Typed(m).NewPin(object).cell);
}
Word tenure_get_pin(tenure_mutator* m, tenure_pin* pin) { return Typed(m).Get(Pin{CellOf(pin)}); }
void tenure_release_pin(tenure_mutator* m, tenure_pin* pin) { Core(m).Release(Pin{CellOf(pin)}); }

uint64_t tenure_add_root_source(tenure_heap* heap, void (*report)(void*, tenure_visitor*),
                                void* context) {
  return static_cast<uint64_t>(AnyHeap::Of(heap).AddRootReporter(
      [=](fast::RootSink& sink) { report(context, VisitorOf(sink)); }));
}
uint64_t tenure_add_weak_source(tenure_heap* heap, void (*sweep)(void*, tenure_sweeper*),
                                void* context) {
  return static_cast<uint64_t>(
      AnyHeap::Of(heap).AddWeakSweeper([=](const Whereabouts& whereabouts) {
        sweep(context, reinterpret_cast<tenure_sweeper*>(const_cast<Whereabouts*>(&whereabouts)));
      }));
}
void tenure_remove_root_source(tenure_heap* heap, uint64_t id) {
  AnyHeap::Of(heap).RemoveRootSource(RootSourceId{id});
}

void tenure_visit(tenure_visitor* visitor, Word* root) { SinkOf(visitor).Add(root); }
void tenure_visit_pinned(tenure_visitor* visitor, Word value) { SinkOf(visitor).AddPinned(value); }
void tenure_visit_ambiguous(tenure_visitor* visitor, const void* range, size_t bytes) {
  SinkOf(visitor).AddAmbiguous({static_cast<const std::byte*>(range), bytes});
}
Word tenure_whereabouts(tenure_sweeper* sweeper, Word value) {
  return (*reinterpret_cast<const Whereabouts*>(sweeper))(value);
}
void tenure_keep_alive(tenure_mutator* m, Word value) { Typed(m).KeepAlive(value); }

uint32_t tenure_new_queue(tenure_heap* heap) {
  return static_cast<uint32_t>(AnyHeap::Of(heap).NewQueue());
}
Word tenure_new_reference(tenure_mutator* m, const tenure_layout* layout, Word referent,
                          uint32_t queue) {
  return Typed(m).NewReference(LayoutOf(layout), referent, QueueId{queue});
}
Word tenure_new_ephemeron(tenure_mutator* m, const tenure_layout* layout, Word key, Word value,
                          uint32_t queue) {
  return Typed(m).NewEphemeron(LayoutOf(layout), key, value, QueueId{queue});
}
Word tenure_referent(tenure_mutator* m, Word reference) { return Typed(m).Referent(reference); }
Word tenure_ephemeron_value(tenure_mutator* m, Word ephemeron) {
  return Typed(m).EphemeronValue(ephemeron);
}
bool tenure_is_cleared(tenure_mutator* m, Word reference) { return Typed(m).IsCleared(reference); }
Word tenure_take_cleared(tenure_mutator* m, uint32_t queue) {
  return Typed(m).TakeCleared(QueueId{queue});
}
bool tenure_register_finalizer(tenure_mutator* m, Word object) {
  return Typed(m).RegisterFinalizer(object);
}
Word tenure_take_finalizable(tenure_mutator* m) { return Typed(m).TakeFinalizable(); }

void tenure_slow_log(tenure_mutator* m, Word overwritten) {
  if (!reinterpret_cast<fast::MutatorState*>(m)->TryLog(overwritten))
    Typed(m).LogOverwritten(overwritten);
}
Word tenure_slow_heal(tenure_mutator* m, uint64_t slot_offset, uint64_t word) {
  return Typed(m).Heal(slot_offset, word);
}

}  // extern "C"

}  // namespace tenure::c::inline TENURE_BUILD
