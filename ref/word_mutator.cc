#include "tenure/ref/word_mutator.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "tenure/ref/require.h"

namespace tenure::ref {
namespace {

Word TakeFront(std::deque<Word>& queue) {
  if (queue.empty()) return 0;
  const Word front = queue.front();
  queue.pop_front();
  return front;
}

}  // namespace

// Keeps a word alive through an operation's own safepoints.
class WordMutator::Keep {
 public:
  Keep(WordMutator& mutator, Word word) : mutator_(mutator), link_{.word = word} {
    mutator_.PushLocal(link_);
  }
  ~Keep() { mutator_.PopLocal(link_); }
  Keep(const Keep&) = delete;
  Keep& operator=(const Keep&) = delete;

 private:
  WordMutator& mutator_;
  LocalLink link_;
};

// Exponential distances give each byte the same chance, whatever the pattern of allocation.
class WordMutator::Sampler {
 public:
  Sampler(size_t mean_bytes, AllocationSampler<Word> report)
      : distance_(1 / static_cast<double>(mean_bytes)), report_(std::move(report)) {}

  void Offer(Word object, uint64_t size) {
    bytes_left_ -= static_cast<double>(size);
    if (bytes_left_ > 0) return;
    bytes_left_ = distance_(random_);
    report_(object, size);
  }

 private:
  std::mt19937_64 random_;
  std::exponential_distribution<double> distance_;
  double bytes_left_ = distance_(random_);
  AllocationSampler<Word> report_;
};

WordMutator::WordMutator(WordHeap& heap)
    : heap_(heap), objects_(heap.objects()), graph_(objects_.graph()), roots_(heap.roots()) {
  roots_.Attach(&locals_);
  TakeTurn();
}

WordMutator::~WordMutator() {
  Require(locals_ == nullptr, misuse::kLocalOrder);
  if (thread_.load(std::memory_order_relaxed) != std::thread::id()) Leave();
  roots_.Detach(&locals_);
}

// Checks.

void WordMutator::RequireInHeap() const {
  Require(thread_.load(std::memory_order_relaxed) == std::this_thread::get_id(),
          misuse::kUnattached);
}

void WordMutator::RequireValue(Word value) const {
  RequireInHeap();
  objects_.RequireValue(value);
}

const Layout& WordMutator::RequireObject(Word object) const {
  RequireInHeap();
  objects_.RequireObject(object);
  return objects_.LayoutOf(object);
}

std::span<Word> WordMutator::RequireSlots(Word object, size_t first, size_t count) const {
  const Layout& layout = RequireObject(object);
  Require(layout.HasSlots(objects_.LengthOf(object), first, count), misuse::kSlotRange);
  return count == 0 ? std::span<Word>() : graph_.SlotsOf(object).subspan(first, count);
}

const Layout& WordMutator::RequireLayout(const Layout& layout) const {
  RequireInHeap();
  return objects_.FindLayout(layout.id());
}

const Layout& WordMutator::RequirePlainLayout(const Layout& layout, size_t length) const {
  const Layout& own = RequireLayout(layout);
  Require(own.kind == ObjectKind::kPlain && (length == 0 || own.has_tail()), misuse::kWrongKind);
  return own;
}

// Safepoints.

void WordMutator::Enter() {
  TakeTurn();
  StressIfAsked();
}

// Nothing moves, but a reference that no root holds is freed, and seen to be stale.
void WordMutator::StressIfAsked() {
  if (!heap_.options().stress) return;
  heap_.Collect(Cause::kStress);
  DeliverNotifications();
}

void WordMutator::TakeTurn() {
  Require(thread_.load(std::memory_order_relaxed) == std::thread::id(), misuse::kTwoMutators);
  heap_.turns().Take();
  thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

void WordMutator::Leave() {
  RequireInHeap();
  thread_.store({}, std::memory_order_relaxed);
  heap_.turns().Give();
}

void WordMutator::Poll() {
  RequireInHeap();
  if (!heap_.turns().IsOver()) return StressIfAsked();
  Leave();
  Enter();
}

void WordMutator::Inspect(const std::function<void(const Inspector&)>& look) {
  Poll();
  look(heap_.inspector());
}

void WordMutator::Collect(Collection /*kind*/) {
  Poll();
  heap_.Collect(Cause::kRequested);
  DeliverNotifications();
}

void WordMutator::ForEachLiveObject(const std::function<void(Word)>& visit) {
  Poll();
  heap_.Collect(Cause::kRequested);
  for (const Word object : graph_.objects()) visit(object);
  DeliverNotifications();
}

void WordMutator::AddExternalBytes(uint64_t bytes) {
  Poll();
  heap_.AddExternalBytes(bytes);
  DeliverNotifications();
}

void WordMutator::RunCycleTo(CyclePoint point) {
  point == CyclePoint::kIdle ? Collect(Collection::kFull) : Poll();
}

void WordMutator::DeliverNotifications() {
  if (!heap_.monitor().HasUndelivered() && !objects_.natives().HasDueDestructors()) return;
  Leave();
  heap_.monitor().Deliver();
  objects_.natives().RunDestructors();
  TakeTurn();
}

// Allocation.

// Listeners run only once the object exists, or others could take its space in the meantime.
Word WordMutator::New(const Layout& layout, size_t length,
                      const std::function<void(Word)>& initialize) {
  Poll();
  const uint64_t collections = heap_.collections();
  const Word object = heap_.Allocate(layout, length);
  if (object != 0 && initialize) initialize(object);
  if (heap_.collections() != collections) {
    const Keep keep(*this, object);
    DeliverNotifications();
  }
  if (object != 0 && sampler_ != nullptr) sampler_->Offer(object, layout.SizeOf(length));
  return object;
}

Word WordMutator::Allocate(const Layout& layout, size_t length) {
  return New(RequirePlainLayout(layout, length), length, nullptr);
}

Word WordMutator::TryAllocate(const Layout& layout, size_t length) {
  const Word object = heap_.AllocateWithoutCollecting(RequirePlainLayout(layout, length), length);
  if (object != 0 && sampler_ != nullptr) sampler_->Offer(object, layout.SizeOf(length));
  return object;
}

Word WordMutator::Clone(Word object) {
  const Layout& layout = RequireObject(object);
  Require(layout.kind == ObjectKind::kPlain && !layout.has_hooks, misuse::kWrongKind);
  const Keep keep(*this, object);
  return New(layout, objects_.LengthOf(object),
             [&](Word copy) { objects_.CopyContents(object, copy); });
}

Word WordMutator::NewReference(const Layout& layout, Word referent, QueueId queue) {
  const Layout& own = RequireLayout(layout);
  Require(own.kind != ObjectKind::kPlain && own.kind != ObjectKind::kEphemeron, misuse::kWrongKind);
  return NewReferenceObject(own, referent, 0, queue);
}

Word WordMutator::NewEphemeron(const Layout& layout, Word key, Word value, QueueId queue) {
  const Layout& own = RequireLayout(layout);
  Require(own.kind == ObjectKind::kEphemeron, misuse::kWrongKind);
  return NewReferenceObject(own, key, value, queue);
}

Word WordMutator::NewReferenceObject(const Layout& layout, Word referent, Word value,
                                     QueueId queue) {
  const Keep keep_referent(*this, referent);
  const Keep keep_value(*this, value);
  roots_.RequireQueue(queue);
  return New(layout, 0, [&](Word object) {
    const std::span<Word> slots = graph_.SlotsOf(object);
    slots[kQueueSlot] = static_cast<Word>(queue);
    slots[kReferentSlot] = referent;
    if (layout.kind == ObjectKind::kEphemeron && referent != 0) slots[kEphemeronValueSlot] = value;
  });
}

void WordMutator::SampleAllocations(size_t mean_bytes, AllocationSampler<Word> sampler) {
  RequireInHeap();
  sampler_ = mean_bytes != 0 ? std::make_unique<Sampler>(mean_bytes, std::move(sampler)) : nullptr;
}

// Slots, payloads and headers.

Word WordMutator::Load(Word object, size_t slot) { return RequireSlots(object, slot, 1).front(); }

Word WordMutator::Exchange(Word object, size_t slot, Word value) {
  RequireValue(value);
  return std::exchange(RequireSlots(object, slot, 1).front(), value);
}

Word WordMutator::CompareExchange(Word object, size_t slot, Word expected, Word desired) {
  RequireValue(expected);
  RequireValue(desired);
  const Word found = Load(object, slot);
  return found == expected ? Exchange(object, slot, desired) : found;
}

void WordMutator::Copy(Word from, size_t from_slot, Word to, size_t to_slot, size_t count) {
  const std::span<Word> source = RequireSlots(from, from_slot, count);
  const std::span<Word> target = RequireSlots(to, to_slot, count);
  if (count != 0) std::memmove(target.data(), source.data(), source.size_bytes());
}

void WordMutator::Fill(Word object, size_t slot, size_t count, Word value) {
  RequireValue(value);
  std::ranges::fill(RequireSlots(object, slot, count), value);
}

std::byte* WordMutator::Payload(Word object, size_t offset) {
  const Layout& layout = RequireObject(object);
  const size_t end =
      layout.has_tail() ? layout.TailBytes(objects_.LengthOf(object)) : layout.base_size;
  Require(offset >= layout.FixedBytes() && offset <= end, misuse::kPayloadRange);
  return graph_.ExtraBytesOf(object) + offset;
}

size_t WordMutator::Length(Word object) {
  Require(RequireObject(object).has_tail(), misuse::kWrongKind);
  return objects_.LengthOf(object);
}

LayoutId WordMutator::LayoutOf(Word object) { return RequireObject(object).id(); }

uint32_t WordMutator::IdentityHash(Word object) {
  RequireObject(object);
  return objects_.TakeHash(object);
}

uint32_t WordMutator::RuntimeBits(Word object) {
  RequireObject(object);
  return header::RuntimeBits::Get(objects_.HeaderOf(object));
}

void WordMutator::SetRuntimeBits(Word object, uint32_t bits) {
  RequireObject(object);
  Require(bits <= header::RuntimeBits::kMax, "runtime bits out of range");
  uint64_t& word = objects_.HeaderOf(object);
  word = header::RuntimeBits::Set<uint64_t>(word, bits);
}

// Roots.

void WordMutator::PushLocal(LocalLink& link) {
  RequireValue(link.word);
  link.previous = std::exchange(locals_, &link);
}

void WordMutator::PopLocal(LocalLink& link) {
  RequireInHeap();
  Require(locals_ == &link, misuse::kLocalOrder);
  locals_ = link.previous;
}

Handle WordMutator::NewHandle(Word value) {
  RequireValue(value);
  return {roots_.handles().New(value)};
}

WeakHandle WordMutator::NewWeakHandle(Word value) {
  RequireValue(value);
  return {roots_.weak_handles().New(value)};
}

Pin WordMutator::NewPin(Word object) {
  RequireObject(object);
  return {NewHandle(object).cell};
}

Word WordMutator::Get(Word* cell) {
  RequireInHeap();
  return Cells::At(cell);
}

void WordMutator::Set(Word* cell, Word value) {
  RequireValue(value);
  Cells::At(cell) = value;
}

void WordMutator::ReleaseStrong(Word* cell) {
  RequireInHeap();
  roots_.handles().Release(cell);
}

void WordMutator::ReleaseWeak(Word* cell) {
  RequireInHeap();
  roots_.weak_handles().Release(cell);
}

// References and finalizers.

Word WordMutator::Referent(Word object) {
  const ObjectKind kind = RequireObject(object).kind;
  Require(kind != ObjectKind::kPlain && kind != ObjectKind::kPhantom, misuse::kWrongKind);
  return graph_.ReferentOf(object);
}

Word WordMutator::EphemeronValue(Word object) {
  Require(RequireObject(object).kind == ObjectKind::kEphemeron, misuse::kWrongKind);
  return graph_.SlotsOf(object)[kEphemeronValueSlot];
}

bool WordMutator::IsCleared(Word object) {
  Require(RequireObject(object).kind != ObjectKind::kPlain, misuse::kWrongKind);
  return graph_.IsCleared(object);
}

Word WordMutator::TakeCleared(QueueId queue) {
  RequireInHeap();
  return TakeFront(roots_.Queue(queue));
}

bool WordMutator::RegisterFinalizer(Word object) {
  RequireObject(object);
  if (graph_.FinalizerOf(object) != Finalizer::kNone) return false;
  graph_.SetFinalizer(object, Finalizer::kRegistered);
  return true;
}

Word WordMutator::TakeFinalizable() {
  RequireInHeap();
  const Word object = TakeFront(roots_.due_finalizers());
  if (object != 0) graph_.SetFinalizer(object, Finalizer::kTaken);
  return object;
}

}  // namespace tenure::ref
