#include "tenure/fast/heap/mutator_core.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "tenure/fast/plan/plan.h"
#include "tenure/fast/verify/inspection.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

// Keeps a word good across a safepoint.
class Rooted {
 public:
  Rooted(MutatorCore& mutator, uint64_t word) : mutator_(mutator), link_{nullptr, word} {
    mutator_.PushLocal(link_);
  }
  ~Rooted() { mutator_.PopLocal(link_); }
  Rooted(const Rooted&) = delete;
  Rooted& operator=(const Rooted&) = delete;

  uint64_t word() const { return link_.word; }

 private:
  MutatorCore& mutator_;
  LocalLink link_;
};

// Where the part of an object that a clone shares ends, from the object's start.
uint64_t ClonedBytes(const Objects& objects, uint64_t header) {
  const bool has_hash_word = objects.GeometryOf(header).has_tail();
  return objects.SizeOf(header) - (has_hash_word ? header::kTailHashBytes : 0);
}

// For a new object in eden that no other thread can see, which needs no barrier and no atomic
// store. The original's slots are still read whole, and so are the bytes between them.
template <class Word>
void CopyToUnseen(const Objects& objects, uint64_t header, Offset from, Offset to) {
  const Geometry& geometry = objects.GeometryOf(header);
  const uint64_t bytes = ClonedBytes(objects, header) - header::kBytes;
  const uint64_t words = geometry.element_slots == 0 ? geometry.end_slot : bytes / sizeof(Word);
  auto* const source = reinterpret_cast<Word*>(objects.Address(from + header::kBytes));
  auto* const target = reinterpret_cast<Word*>(objects.Address(to + header::kBytes));
  // Acquire: pairs with the release in barrier::Publish.
  for (uint64_t i = 0; i < words; ++i) target[i] = AtomicRef(source[i]).Load(kAcquire);
  const uint64_t rest = bytes - words * sizeof(Word);
  if (rest != 0) std::memcpy(target + words, source + words, rest);
}

}  // namespace

MutatorCore::MutatorCore(HeapCore& heap)
    : plan_(*heap.plan_), random_(plan_.parts().mutators_attached.FetchAdd(1, kRelaxed) << 40) {
  Parts& parts = plan_.parts();
  state_.base = parts.space.objects().Address(0);
  state_.region_words = parts.space.objects().Encode(parts.space.region_bytes());
  parts.world.Attach(state_);
}

MutatorCore::~MutatorCore() {
  if (kChecked && state_.locals != nullptr) Fatal(misuse::kLocalOrder);
  Parts& parts = plan_.parts();
  parts.world.Detach(state_, [&] {
    parts.allocator.Retire(state_.tlab);
    parts.satb.Flush(state_.satb_buffer);
    for (const CellKind kind : {CellKind::kHandle, CellKind::kWeakHandle, CellKind::kPin}) {
      TableOf(kind).TakeBack(spare_cells_[kind], spare_cells_[kind].size());
    }
  });
}

void MutatorCore::YieldSlowly() {
  plan_.parts().world.Yield(&state_);
  StressIfAsked();
}

void MutatorCore::StressIfAsked() {
  if (!plan_.parts().options.stress) return;
  plan_.Collect(state_, Collection::kYoung, Cause::kStress);
  Deliver();
}

void MutatorCore::Leave() {
  CheckAttached();
  plan_.parts().world.Leave(&state_);
}

void MutatorCore::Enter() {
  plan_.parts().world.Enter(&state_);
  StressIfAsked();
}

void MutatorCore::Deliver() {
  Parts& parts = plan_.parts();
  if (!parts.HasUndelivered()) return;
  const World::Outside outside(parts.world, &state_);
  parts.Deliver();
}

uint64_t MutatorCore::AllocateSlowly(uint64_t empty_header, uint64_t length) {
  Poll();
  return Create(empty_header, length, Mode::kMayCollect);
}

uint64_t MutatorCore::TryAllocateSlowly(uint64_t empty_header, uint64_t length) {
  return Create(empty_header, length, Mode::kNeverCollect);
}

uint64_t MutatorCore::Create(uint64_t empty_header, uint64_t length, Mode mode) {
  Parts& parts = plan_.parts();
  const Objects& objects = parts.space.objects();
  const Geometry& geometry = objects.GeometryOf(empty_header);
  const uint64_t header = header::Length::Set(empty_header, std::min(length, header::kMaxLength));
  const uint64_t size = objects.SizeOf(header);
  Offset object = 0;
  bool may_have_paused = false;
  if (length <= header::kMaxLength && parts.space.RegionsFor(size) <= parts.space.max_regions()) {
    if (!geometry.immovable) object = parts.allocator.Bump(state_.tlab, size);
    may_have_paused = object == 0 && mode == Mode::kMayCollect;
    if (object == 0) object = Obtain(header, mode);
  }
  uint64_t word = objects.Encode(object);
  if (object == 0) {
    parts.space.events().Add(Event::kAllocationRefused);
  } else {
    objects.SetHeader(object, header);
    if (geometry.has_hooks) parts.roots.natives().Add(object, header::LayoutId::Get(header));
    if (sample_interval_ != 0) Sample(word, size);
  }
  if (parts.options.stress) state_.tlab.limit = state_.tlab.top;
  if (may_have_paused && parts.HasUndelivered()) {
    const Rooted result(*this, word);
    Deliver();
    word = result.word();
  }
  return word;
}

Offset MutatorCore::Obtain(uint64_t header, Mode mode) {
  const Objects& objects = plan_.parts().space.objects();
  const uint64_t size = objects.SizeOf(header);
  const Plan::Request request = {size, header, objects.GeometryOf(header).immovable};
  if (mode == Mode::kMayCollect) {
    const uint64_t allocated = state_.tlab.allocated();
    const uint64_t bytes = allocated - std::exchange(paced_bytes_, allocated);
    plan_.parts().space.clock().Charge(bytes);
    plan_.KeepPace(state_, bytes);
  }
  const Allocator::Block block = mode == Mode::kMayCollect
                                     ? plan_.Allocate(state_, request)
                                     : plan_.AllocateWithoutCollecting(state_, request);
  if (block.start != 0 && !block.zeroed) std::memset(state_.base + block.start, 0, size);
  return block.start;
}

// Also stops the inline path short of the next sample.
void MutatorCore::Sample(uint64_t object, uint64_t size) {
  Tlab& tlab = state_.tlab;
  if (tlab.allocated() > next_sample_at_) {
    ChooseNextSample();
    sampler_(object, size);
  }
  tlab.limit = std::min(tlab.zeroed, tlab.top + (next_sample_at_ - tlab.allocated()));
}

// Exponential distances make each byte equally likely, whatever the pattern of sizes.
void MutatorCore::ChooseNextSample() {
  const double uniform = std::ldexp(static_cast<double>((NextRandom() >> 11) + 1), -53);
  const double distance = -std::log(uniform) * static_cast<double>(sample_interval_);
  next_sample_at_ = state_.tlab.allocated() + static_cast<uint64_t>(std::min(distance, 1e18));
}

void MutatorCore::SetSampler(uint64_t interval, std::function<void(uint64_t, uint64_t)> sampler) {
  CheckAttached();
  sample_interval_ = interval;
  sampler_ = std::move(sampler);
  ChooseNextSample();
  state_.tlab.limit = state_.tlab.top;
}

uint64_t MutatorCore::CloneWith(
    uint64_t object, const std::function<void(uint64_t, uint64_t, size_t, size_t)>& copy_slots) {
  CheckObject(object, KindsOf(ObjectKind::kPlain));
  const Objects& objects = plan_.parts().space.objects();
  const uint64_t header = objects.Header(objects.Decode(object));
  if (kChecked && objects.GeometryOf(header).has_hooks) Fatal(misuse::kWrongKind);
  const Rooted original(*this, object);
  const uint64_t clone = AllocateSlowly(header::Make<uint64_t>(header::LayoutId::Get(header), 0),
                                        objects.LengthOf(header));
  if (clone == 0) return 0;

  const Offset from = objects.Decode(original.word());
  const Offset to = objects.Decode(clone);
  // A sampler may have shown the clone to another thread, and a pause may have tenured it. No
  // marker would heal a stale word in it.
  Space& space = plan_.parts().space;
  if (sample_interval_ == 0 && space.RegionOf(to).type() == RegionType::kEden &&
      !space.coloured() && plan_.parts().audit == nullptr) {
    objects.WithWord([&]<class Word>() { CopyToUnseen<Word>(objects, header, from, to); });
    return clone;
  }
  Offset copied = from + header::kBytes;
  const auto copy_bytes_until = [&](Offset end) {
    std::memcpy(objects.Address(to + (copied - from)), objects.Address(copied), end - copied);
  };
  objects.WithWord([&]<class Word>() {
    objects.ForEachSlotRun<Word>(from, header, 0, {}, [&](Offset begin, Offset end) {
      copy_bytes_until(begin);
      copy_slots(original.word(), clone, (begin - from - header::kBytes) / sizeof(Word),
                 (end - begin) / sizeof(Word));
      copied = end;
    });
  });
  copy_bytes_until(from + ClonedBytes(objects, header));
  return clone;
}

void MutatorCore::LogSlowly(uint64_t word) { plan_.parts().satb.Log(state_.satb_buffer, word); }

uint64_t MutatorCore::HealSlowly(Offset slot, uint64_t word) {
  return plan_.parts().relocator->Heal(slot, word);
}

bool MutatorCore::IsUnreached(uint64_t word) const {
  const Parts& parts = plan_.parts();
  const Offset object = parts.space.objects().Decode(word);
  return object != 0 && parts.marker.Resolve(object) == 0;
}

// SplitMix64.
uint64_t MutatorCore::NextRandom() {
  uint64_t z = random_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

uint32_t MutatorCore::HashOf(uint64_t object) {
  CheckObject(object);
  const Objects& objects = plan_.parts().space.objects();
  const Offset offset = objects.Decode(object);
  const auto fresh = [&] { return std::max<uint32_t>(1, NextRandom() >> 32); };
  uint64_t header = objects.Header(offset);
  if (objects.GeometryOf(header).has_tail()) {
    const AtomicRef<uint32_t> cell = objects.TailHash(offset, header);
    uint32_t hash = cell.Load(kRelaxed);
    if (hash != 0) return hash;
    const uint32_t mine = fresh();
    return cell.CompareExchange(hash, mine, kRelaxed) ? mine : hash;
  }
  while (header::Hash::Get(header) == 0) {
    const auto hashed = header::Hash::Set<uint64_t>(header, fresh());
    if (objects.At<uint64_t>(offset).CompareExchange(header, hashed, kRelaxed)) header = hashed;
  }
  return header::Hash::Get(header);
}

void MutatorCore::WriteRuntimeBits(uint64_t object, uint32_t bits) {
  CheckObject(object);
  const Objects& objects = plan_.parts().space.objects();
  const AtomicRef<uint64_t> cell = objects.At<uint64_t>(objects.Decode(object));
  uint64_t header = cell.Load(kRelaxed);
  const uint64_t value = bits & header::RuntimeBits::kMax;
  while (!cell.CompareExchange(header, header::RuntimeBits::Set(header, value), kRelaxed)) {
  }
}

CellTable& MutatorCore::TableOf(CellKind kind) {
  RootSet& roots = plan_.parts().roots;
  if (kind == CellKind::kPin) return roots.pins();
  return kind == CellKind::kHandle ? roots.handles() : roots.weak_handles();
}

uint64_t* MutatorCore::NewCell(CellKind kind, uint64_t word) {
  CheckValue(word);
  return TableOf(kind).New(spare_cells_[kind], word);
}

void MutatorCore::ReleaseCell(CellKind kind, uint64_t* cell) {
  CheckAttached();
  TableOf(kind).Release(spare_cells_[kind], cell);
}

void MutatorCore::Release(Handle handle) { ReleaseCell(CellKind::kHandle, handle.cell); }
void MutatorCore::Release(WeakHandle handle) { ReleaseCell(CellKind::kWeakHandle, handle.cell); }
void MutatorCore::Release(Pin pin) { ReleaseCell(CellKind::kPin, pin.cell); }

bool MutatorCore::AddFinalizer(uint64_t object) {
  CheckObject(object);
  Parts& parts = plan_.parts();
  return parts.references.RegisterFinalizer(parts.space.objects().Decode(object));
}

uint64_t MutatorCore::TakeFrom(QueueId queue) {
  CheckAttached();
  return queue == QueueId::kNone ? 0 : plan_.parts().roots.mailboxes().Take(queue);
}

uint64_t MutatorCore::TakeDue() {
  CheckAttached();
  return plan_.parts().roots.mailboxes().Take(Mailboxes::kFinalizers);
}

void MutatorCore::Collect(Collection collection) {
  CheckAttached();
  plan_.Collect(state_, collection, Cause::kRequested);
  Deliver();
  StressIfAsked();
}

void MutatorCore::WalkLiveObjects(const std::function<void(uint64_t)>& visit) {
  CheckAttached();
  const Objects& objects = plan_.parts().space.objects();
  plan_.ForEachLiveObject(state_, [&](Offset object) { visit(objects.Encode(object)); });
  Deliver();
  StressIfAsked();
}

// A cycle that is already running could not free what has died since it began.
void MutatorCore::AddExternalBytes(uint64_t bytes) {
  Poll();
  Parts& parts = plan_.parts();
  if (!parts.external.Add(bytes, parts.space.usage().used())) return;
  plan_.Collect(state_, Collection::kYoung, Cause::kExternalMemory);
  Deliver();
  if (!parts.external.NeedsCycle(parts.space.usage().used())) return;
  plan_.RunCycleTo(state_, CyclePoint::kStarted, Cause::kExternalMemory);
  plan_.RunCycleTo(state_, CyclePoint::kIdle, Cause::kExternalMemory);
  Deliver();
}

void MutatorCore::RunCycleTo(CyclePoint point) {
  CheckAttached();
  plan_.RunCycleTo(state_, point, Cause::kRequested);
  Deliver();
}

void MutatorCore::StepCycle(uint64_t objects) {
  CheckAttached();
  plan_.StepCycle(state_, objects);
  Deliver();
}

void MutatorCore::ReleaseCycle() {
  CheckAttached();
  plan_.ReleaseCycle();
}

void MutatorCore::StepRefinement(uint64_t cards) {
  CheckAttached();
  plan_.StepRefinement(state_, cards);
}

void MutatorCore::InjectCopyFailure(uint64_t every) {
  CheckAttached();
  Parts& parts = plan_.parts();
  parts.evacuator.InjectFailures(every);
  if (parts.relocator != nullptr) parts.relocator->InjectFailures(every);
}

void MutatorCore::Inspect(const std::function<void(const Inspector&)>& look) {
  CheckAttached();
  Parts& parts = plan_.parts();
  parts.WithWorldStopped(&state_, [&] { look(Inspection(plan_.view())); });
}

}  // namespace tenure::fast::inline TENURE_BUILD
