#ifndef TENURE_FAST_MARK_MARK_WORKER_H_
#define TENURE_FAST_MARK_MARK_WORKER_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tenure/fast/mark/marker.h"

namespace tenure::fast::inline TENURE_BUILD {

// One worker's part in one call of the Marker.
template <class Word>
class MarkWorker {
 public:
  // Unless `shared`, it is the only one.
  MarkWorker(Marker& marker, uint32_t worker, bool shared, Budget& budget,
             WaitingEphemerons* waiting = nullptr)
      : marker_(marker),
        space_(marker.space_),
        objects_(space_.objects()),
        relocator_(marker.relocator_),
        state_(marker.states_[worker]),
        stack_(state_.stack),
        stack_limit_(std::min(kMaxPrivateStack, space_.options().mark_stack_entries)),
        slice_bytes_(space_.options().scan_chunk_slots * sizeof(Word)),
        shared_(shared),
        budget_(budget),
        waiting_(waiting) {
    state_.counts.resize(space_.index_limit());
    marker_.pool_.Join();
  }

  [[gnu::always_inline]] void Reach(Offset object) {
    if (!IsInSnapshot(object) || !space_.bitmap().Mark(object, shared_)) return;
    if (waiting_ != nullptr) [[unlikely]] {
      waiting_->Reached(object);
    }
    if (stack_.size() >= stack_limit_) [[unlikely]] {
      Spill((stack_.size() + 1) / 2);
    }
    stack_.push_back(object);
  }

  // Each of these ends the worker's part. They give false if the budget ran out.
  bool ScanRootRegions() {
    while (!OutOfBudget()) {
      const std::optional<Window> range = marker_.TakeRootRange();
      if (!range) return Quit(true);
      ScanRootRange(*range);
    }
    return Quit(false);
  }

  bool Trace() {
    while (Drain() && !OutOfBudget()) {
      if (const SatbQueue::Buffer buffer = marker_.satb_.Take(); !buffer.empty()) {
        for (const uint64_t word : buffer) Reach(objects_.Decode(word));
        Spend(1);
      } else if (const std::optional<uint64_t> card = marker_.TakeOverflow()) {
        Rescan(*card);
      } else if (!TakeFromPool()) {
        Account();
        return true;
      }
    }
    return Quit(false);
  }

  // Leaves all that this worker holds to the others.
  bool Quit(bool result) {
    Spill(stack_.size());
    Account();
    marker_.pool_.Quit();
    return result;
  }

 private:
  static constexpr uint64_t kMaxPrivateStack = 8192;
  static constexpr uint64_t kUnitsBetweenChecks = 128;
  static constexpr uint64_t kFakeNanosecondsPerUnit = 20;

  bool IsInSnapshot(Offset object) const {
    return object < space_.RegionOf(object).top_at_mark_start;
  }

  void Spend(uint64_t units) { unaccounted_ += units; }
  void Account() {
    budget_.Spend(unaccounted_);
    space_.clock().Charge(std::exchange(unaccounted_, 0) * kFakeNanosecondsPerUnit);
  }

  [[gnu::always_inline]] bool OutOfBudget() {
    if (unaccounted_ < allowance_) [[likely]] {
      return false;
    }
    return CheckBudget();
  }

  [[gnu::noinline]] bool CheckBudget() {
    Account();
    if (shared_ && stack_.size() > 1 && marker_.pool_.HasIdleWorker()) {
      marker_.pool_.Give(stack_, stack_.size() / 2);
    }
    allowance_ = budget_.Exhausted() ? 0 : std::min(kUnitsBetweenChecks, budget_.left());
    return allowance_ == 0;
  }

  bool Drain() {
    PrefetchRing<Offset> ring;
    while (true) {
      while (!ring.full() && !stack_.empty()) {
        objects_.Prefetch(stack_.back());
        ring.Push(stack_.back());
        stack_.pop_back();
      }
      if (ring.empty()) return true;
      if (OutOfBudget()) break;
      const Offset object = ring.Pop();
      if (!IsInSnapshot(object)) continue;
      const uint64_t header = objects_.Header(object);
      Scan(object, header, Count(object, header));
    }
    while (!ring.empty()) stack_.push_back(ring.Pop());
    return false;
  }

  Marker::RegionCount& CountOf(Offset object) {
    return state_.counts[RegionIndexOf(object, space_.region_shift())];
  }

  // Without a branch, since neither test can be predicted.
  [[gnu::always_inline]] void CountReference(Offset slot, Offset target) {
    Marker::RegionCount& count = CountOf(target);
    const auto card = static_cast<uint32_t>(CardIndexOf(slot));
    count.referring_cards +=
        static_cast<uint32_t>(std::exchange(count.last_card, card) != card) &
        static_cast<uint32_t>(InDifferentRegions(slot, target, space_.region_bytes()));
  }

  uint64_t Count(Offset object, uint64_t header) {
    const uint64_t size = objects_.SizeOf(header);
    CountOf(object).marked_bytes += size;
    return size;
  }

  [[gnu::always_inline]] void Scan(Offset object, uint64_t header, uint64_t size) {
    Spend(1);
    const Geometry& geometry = objects_.GeometryOf(header);
    if (!Objects::HasSlots(geometry)) return;
    if (geometry.kind != ObjectKind::kPlain) [[unlikely]] {
      ScanReferent(object, geometry.kind);
    }
    if (size > slice_bytes_) [[unlikely]] {
      return ScanSlice({object, object});
    }
    ScanSlots(object, header, geometry.first_slot, {});
  }

  // Relaxed: only an object that is older than the cycle is followed.
  [[gnu::always_inline]] Offset Target(Offset slot) const {
    if (sizeof(Word) == sizeof(uint64_t) && relocator_ != nullptr) {
      return objects_.Decode(relocator_->LoadForMarking(slot));
    }
    return objects_.Target<Word>(slot);
  }

  [[gnu::always_inline]] void ScanSlots(Offset object, uint64_t header, uint32_t first,
                                        Window window) {
    objects_.ForEachSlot<Word>(object, header, first, window,
                               [&](Offset slot) __attribute__((always_inline)) {
                                 const Offset target = Target(slot);
                                 if (target == 0) return;
                                 CountReference(slot, target);
                                 Reach(target);
                               });
  }

  [[gnu::noinline]] void ScanReferent(Offset reference, ObjectKind kind) {
    const Offset referent = Target(objects_.SlotOf(reference, kReferentSlot));
    if (kind == ObjectKind::kSoft && !marker_.clear_soft_) return Reach(referent);
    const Offset value = kind == ObjectKind::kEphemeron
                             ? Target(objects_.SlotOf(reference, kEphemeronValueSlot))
                             : 0;
    if (!IsInSnapshot(referent) || space_.bitmap().IsMarked(referent)) return Reach(value);
    const bool queued =
        objects_.At<Word>(objects_.SlotOf(reference, kQueueSlot)).Load(kRelaxed) != 0;
    if (kind <= ObjectKind::kWeak && !queued) return state_.discovered.unqueued.Add(reference);
    state_.discovered.Add(reference, kind);
  }

  [[gnu::noinline]] void ScanSlice(Slice slice) {
    const uint64_t header = objects_.Header(slice.object);
    const Offset end = slice.from + slice_bytes_;
    if (end < slice.object + objects_.SizeOf(header)) marker_.pool_.Give({slice.object, end});
    ScanSlots(slice.object, header, objects_.GeometryOf(header).first_slot, {slice.from, end});
    Spend(1 + slice_bytes_ / kCardBytes);
  }

  bool TakeFromPool() {
    std::optional<Slice> slice;
    if (!marker_.pool_.Take(stack_, (stack_limit_ + 1) / 2, slice)) return false;
    if (slice) ScanSlice(*slice);
    return true;
  }

  void ScanRootRange(Window range) {
    for (Offset object = range.begin; object < range.end;) {
      if (OutOfBudget()) return marker_.AddRootRange({object, range.end});
      const uint64_t header = objects_.Header(object);
      ScanSlots(object, header, Objects::FirstTracedSlot(objects_.GeometryOf(header)), {});
      object += objects_.SizeOf(header);
      Spend(1);
    }
  }

  void Rescan(uint64_t card) {
    space_.bitmap().ForEachMarkedOn(card, [&](Offset object) {
      const uint64_t header = objects_.Header(object);
      Scan(object, header, objects_.SizeOf(header));
    });
  }

  // Moves the oldest `count` entries to the pool, or if it is full, notes their cards.
  [[gnu::noinline]] void Spill(uint64_t count) {
    const uint64_t refused = count == 0 ? 0 : marker_.pool_.Give(stack_, count);
    if (refused == 0) return;
    space_.events().Add(Event::kMarkStackOverflow);
    for (const Offset object : std::span(stack_).first(refused)) {
      if (!IsInSnapshot(object)) continue;
      const uint64_t header = objects_.Header(object);
      Count(object, header);
      if (Objects::HasSlots(objects_.GeometryOf(header))) {
        marker_.AddOverflow(object);
      }
    }
    stack_.erase(stack_.begin(), stack_.begin() + static_cast<int64_t>(refused));
  }

  Marker& marker_;
  Space& space_;
  const Objects objects_;
  Relocator* const relocator_;
  Marker::WorkerState& state_;
  std::vector<Offset>& stack_;
  const uint64_t stack_limit_;
  const uint64_t slice_bytes_;
  const bool shared_;
  Budget& budget_;
  WaitingEphemerons* const waiting_;
  uint64_t unaccounted_ = 0;
  uint64_t allowance_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MARK_MARK_WORKER_H_
