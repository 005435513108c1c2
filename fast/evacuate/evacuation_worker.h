#ifndef TENURE_FAST_EVACUATE_EVACUATION_WORKER_H_
#define TENURE_FAST_EVACUATE_EVACUATION_WORKER_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tenure/fast/evacuate/evacuator.h"
#include "tenure/fast/regions/walk.h"
#include "tenure/fast/remember/refiner.h"

namespace tenure::fast::inline TENURE_BUILD {

inline constexpr uint64_t kRootBatch = 256;

// One worker's part in one call of the Evacuator. Its stack holds slots that refer into the
// collection set; each slot is pushed once, by whoever scans it.
template <class Word>
class EvacuationWorker {
 public:
  // Unless `shared`, it is the only one.
  EvacuationWorker(Evacuator& evacuator, uint32_t worker, bool shared,
                   WaitingEphemerons* waiting = nullptr)
      : evacuator_(evacuator),
        space_(evacuator.space_),
        objects_(space_.objects()),
        fates_(evacuator.fates_.data()),
        next_cards_(evacuator.plan_.next_cards->data()),
        region_shift_(space_.region_shift()),
        tenuring_threshold_(evacuator.plan_.tenuring_threshold),
        slice_bytes_(space_.options().scan_chunk_slots * sizeof(Word)),
        failure_every_(evacuator.failure_every_.Load(kRelaxed)),
        worker_(worker),
        shared_(shared),
        waiting_(waiting),
        state_(evacuator.states_[worker]),
        stack_(state_.stack) {
    evacuator_.pool_.Join();
  }

  void ScanRoots(std::span<uint64_t* const> roots) {
    while (const std::optional<uint64_t> batch = evacuator_.root_batches_.Take()) {
      const std::span<uint64_t* const> rest = roots.subspan(*batch * kRootBatch);
      for (uint64_t* root : rest.first(std::min(kRootBatch, rest.size()))) {
        *root = objects_.Encode(Reach(objects_.Decode(*root)));
      }
      Drain();
    }
  }

  void ScanDirtyCards() {
    while (const std::optional<uint64_t> chunk = evacuator_.card_tickets_.Take()) {
      ScanCards(evacuator_.card_chunks_[*chunk]);
    }
  }

  // Where the object will be.
  Offset Reach(Offset object) {
    const Fate fate = FateOf(object);
    if (fate == Fate::kCandidate) ReachCandidate(object);
    return Evacuator::IsCollected(fate) ? Forward(object, /*near=*/false) : object;
  }

  [[gnu::always_inline]] void Visit(Offset slot) {
    const Offset target = objects_.Target<Word>(slot);
    const Fate fate = FateOf(target);
    if (Evacuator::IsCollected(fate)) {
      stack_.push_back(slot);
    } else if (fate != Fate::kStays) {
      VisitTracked(slot, target);
    }
  }

  // Ends the worker's part.
  void DrainAll() {
    std::optional<Slice> slice;
    do {
      if (slice) ScanSlice(*std::exchange(slice, std::nullopt));
      Drain();
    } while (evacuator_.pool_.Take(stack_, kSharedAtOnce, slice));
  }

 private:
  using Fate = Evacuator::Fate;

  struct Edge {
    Offset slot;
    Offset target;
  };

  struct CardRun {
    bool empty() const { return cards.begin == cards.end; }

    Window cards;
    bool merged = false;  // All are Card::kMerged; otherwise none is.
  };

  static constexpr uint64_t kSharedAtOnce = 1024;
  static constexpr uint64_t kEdgesBetweenChecks = 64;
  static constexpr uint64_t kLongestRun = 32;
  static constexpr uint64_t kNearBytes = 4 * kLineBytes;
  static constexpr uint64_t kPrefetchAheadBytes = 8 * kLineBytes;
  static constexpr uint64_t kLongestPrefetchBytes = 24 * kLineBytes;
  static constexpr uint64_t kFakeNanosecondsPerCard = 200;

  Fate FateOf(Offset offset) const { return fates_[RegionIndexOf(offset, region_shift_)]; }

  static bool AreNeighbours(Offset a, Offset b) { return a - b + kNearBytes <= 2 * kNearBytes; }

  // An object beside the last one is in the cache, and is copied at once, which keeps together
  // what was allocated together. Any other waits in the ring while it is fetched.
  [[gnu::noinline]] void Drain() {
    PrefetchRing<Edge> ring;
    Offset last = 0;
    for (uint64_t edges = 1;;) {
      Edge edge;
      bool near = false;
      if (!stack_.empty()) {
        edge = {stack_.back(), objects_.Target<Word>(stack_.back())};
        stack_.pop_back();
        near = AreNeighbours(edge.target, last);
        if (near) {
          objects_.Prefetch(edge.target + kPrefetchAheadBytes);
        } else {
          objects_.Prefetch(edge.target);
          objects_.Prefetch(edge.target + kLineBytes - kGranuleBytes);
          if (!ring.full()) {
            ring.Push(edge);
            continue;
          }
          ring.Push(std::exchange(edge, ring.Pop()));
          PrefetchBody(ring.middle().target);
        }
      } else if (!ring.empty()) {
        edge = ring.Pop();
      } else {
        return;
      }
      last = edge.target;
      const Offset moved = Forward(edge.target, near);
      objects_.SetTarget<Word>(edge.slot, moved);
      Remember(edge.slot, moved);
      if (++edges % kEdgesBetweenChecks == 0 && shared_) ShareIfWanted();
    }
  }

  // The lines after the first.
  [[gnu::always_inline]] void PrefetchRest(Offset start, uint64_t size) const {
    for (uint64_t at = kLineBytes; at < std::min(size, kLongestPrefetchBytes); at += kLineBytes) {
      objects_.Prefetch(start + at);
    }
  }

  [[gnu::always_inline]] void PrefetchBody(Offset object) const {
    const uint64_t header = objects_.Header(object);
    if (header::Forwarded::Get(header) != 0) return;
    PrefetchRest(object + kLineBytes - kGranuleBytes, objects_.SizeOf(header));
  }

  // Objects of one layout share a lane, but a small leaf, such as a string, stays with the object
  // that it lay beside, which is likely to be its owner.
  [[gnu::always_inline]] uint32_t ChooseLane(uint64_t header, uint64_t size, bool near) {
    if (!near || size > 2 * kLineBytes || Objects::HasSlots(objects_.GeometryOf(header))) {
      last_lane_ = header::LayoutId::Get(header) % CopyBuffers::kLanes;
    }
    return last_lane_;
  }

  void ShareIfWanted() {
    if (stack_.size() > 1 && evacuator_.pool_.HasIdleWorker()) {
      evacuator_.pool_.Give(stack_, stack_.size() / 2);
    }
  }

  // The common cases of Evacuator::Remember, inline.
  [[gnu::always_inline]] void Remember(Offset slot, Offset target) {
    const Fate fate = FateOf(target);
    if (fate == Fate::kStays || FateOf(slot) == Fate::kSurvivor) return;
    if (fate != Fate::kSurvivor) return evacuator_.Remember(worker_, slot, target);
    AtomicRef(next_cards_[CardIndexOf(slot)]).Store(Card::kToYoung, kRelaxed);
  }

  // A slot on a clean card is already in each set that wants it, but for those that were merged
  // (proof: CrossRegionReferenceIsRemembered).
  [[gnu::always_inline]] void VisitMerged(Offset slot) {
    if (FateOf(objects_.Target<Word>(slot)) >= Fate::kCandidate) Visit(slot);
  }

  [[gnu::noinline]] void VisitTracked(Offset slot, Offset target) {
    if (FateOf(target) == Fate::kCandidate) ReachCandidate(target);
    Remember(slot, target);
  }

  void ReachCandidate(Offset object) {
    Atomic<bool>& reached = evacuator_.retained_[RegionIndexOf(object, region_shift_)];
    if (reached.Load(kRelaxed) || reached.Exchange(true, kRelaxed)) return;
    if (waiting_ != nullptr) waiting_->Reached(object);
    // Even without slots: a stale remembered-set entry may have dirtied its cards.
    evacuator_.pool_.Give({object, object});
  }

  static Offset Claimed(Offset object, uint64_t header) {
    return header::Forwarded::Get(header) != 0 ? header::Forwardee(header) : object;
  }
  static bool IsClaimed(uint64_t header) {
    return (header::Forwarded::Get(header) | header::Kept::Get(header)) != 0;
  }

  // On failure, `header` becomes the winner's claim. Release, and acquire on each read of a claim:
  // the fate of the region that a copy is in was set when it was taken, before the claim.
  [[gnu::always_inline]] bool Claim(Offset object, uint64_t& header, uint64_t claim) {
    if (shared_) return objects_.At<uint64_t>(object).CompareExchange(header, claim, kAcqRel);
    objects_.SetHeader(object, claim);
    return true;
  }

  [[gnu::always_inline]] Offset Forward(Offset object, bool near) {
    // Proofs: PushedSlotsReferIntoCollectionSet, ClaimsAreInCollectionSet.
    TENURE_ASSERT(Evacuator::IsCollected(FateOf(object)));
    // Acquire: pairs with the release in Claim.
    uint64_t header = objects_.At<uint64_t>(object).Load(kAcquire);
    if (IsClaimed(header)) return Claimed(object, header);
    const Fate fate = FateOf(object);
    if (fate == Fate::kPinned || failure_every_ != 0) [[unlikely]] {
      if (fate == Fate::kPinned || IsTimeToFail()) return Keep(object, header);
    }

    const uint64_t size = objects_.SizeOf(header);
    const uint64_t age = header::Age::Get(header);
    const uint32_t lane = ChooseLane(header, size, near);
    Offset copy = fate == Fate::kYoung && age < tenuring_threshold_
                      ? state_.survivor.Allocate(lane, size)
                      : 0;
    const bool stays_young = copy != 0;
    if (!stays_young) copy = state_.old.Allocate(lane, size);
    if (copy == 0) [[unlikely]] {
      return Keep(object, header);
    }
    if (!Claim(object, header, header::ForwardTo(copy))) [[unlikely]] {
      (stays_young ? state_.survivor : state_.old).Undo(lane, copy, size);
      return Claimed(object, header);
    }

    objects_.Prefetch(copy + kPrefetchAheadBytes);
    PrefetchRest(copy + kPrefetchAheadBytes, size);
    CopyBody(objects_.Address(copy), objects_.Address(object), size);
    if (stays_young) {
      objects_.SetHeader(copy, header::Age::Set(header, age + 1));
      state_.work.survivor_bytes[age] += size;
    } else {
      objects_.SetHeader(copy, header);
      space_.block_offsets().Record(copy, copy + size);
    }
    (fate == Fate::kYoung ? state_.work.young_bytes[age] : state_.work.old_bytes) += size;
    Scan(object, copy, header, size);
    return copy;
  }

  // Everything but the header. Small sizes take two fixed moves that may overlap.
  [[gnu::always_inline]] static void CopyBody(std::byte* to, const std::byte* from, uint64_t size) {
    const auto copy_ends = [&](uint64_t bytes) __attribute__((always_inline)) {
      std::memcpy(to + header::kBytes, from + header::kBytes, bytes);
      std::memcpy(to + size - bytes, from + size - bytes, bytes);
    };
    const uint64_t body = size - header::kBytes;
    if (body - 1 < 16) return copy_ends(8);
    if (body - 1 < 32) return copy_ends(16);
    if (body - 1 < 64) return copy_ends(32);
    std::memcpy(to + header::kBytes, from + header::kBytes, body);
  }

  [[gnu::noinline]] bool IsTimeToFail() {
    return (evacuator_.copies_.FetchAdd(1, kRelaxed) + 1) % failure_every_ == 0;
  }

  [[gnu::noinline]] Offset Keep(Offset object, uint64_t header) {
    if (!Claim(object, header, header::Kept::Set<uint64_t>(header, 1))) {
      return Claimed(object, header);
    }
    space_.bitmap().Mark(object, shared_);
    Atomic<bool>& retained = evacuator_.retained_[RegionIndexOf(object, region_shift_)];
    if (!retained.Load(kRelaxed)) retained.Store(true, kRelaxed);
    const Fate fate = FateOf(object);
    const uint64_t size = objects_.SizeOf(header);
    if (fate == Fate::kYoung) state_.work.young_bytes[header::Age::Get(header)] += size;
    state_.work.copy_failed |= fate != Fate::kPinned;
    Scan(object, object, header, size);
    return object;
  }

  [[gnu::always_inline]] void Scan(Offset original, Offset object, uint64_t header, uint64_t size) {
    if (waiting_ != nullptr) [[unlikely]] {
      waiting_->Reached(original);
    }
    const Geometry& geometry = objects_.GeometryOf(header);
    if (!Objects::HasSlots(geometry)) return;
    if (geometry.kind != ObjectKind::kPlain) [[unlikely]] {
      ScanReferent(object, geometry.kind);
    }
    if (size > slice_bytes_) [[unlikely]] {
      return evacuator_.pool_.Give({object, object});
    }
    // The first child comes off the stack first, as it was most likely allocated next.
    const uint64_t first_child = stack_.size();
    ScanSlots(object, header, {});
    if (stack_.size() > first_child + 1) std::swap(stack_[first_child], stack_.back());
  }

  [[gnu::always_inline]] void ScanSlots(Offset object, uint64_t header, Window window) {
    objects_.ForEachSlot<Word>(object, header, objects_.GeometryOf(header).first_slot, window,
                               [&](Offset slot) __attribute__((always_inline)) { Visit(slot); });
  }

  [[gnu::noinline]] void ScanReferent(Offset reference, ObjectKind kind) {
    const Offset slot = objects_.SlotOf(reference, kReferentSlot);
    const Fate fate = FateOf(objects_.Target<Word>(slot));
    if (kind != ObjectKind::kSoft && fate >= Fate::kCandidate) {
      return state_.discovered.Add(reference, kind);
    }
    Visit(slot);
    if (kind == ObjectKind::kEphemeron) Visit(objects_.SlotOf(reference, kEphemeronValueSlot));
  }

  void ScanSlice(Slice slice) {
    const uint64_t header = objects_.Header(slice.object);
    const bool by_cards = FateOf(slice.object) == Fate::kCandidate;
    const Offset object_end = slice.object + objects_.SizeOf(header);
    const Offset end = std::min(
        object_end, slice.from + (by_cards ? evacuator_.card_chunk_bytes() : slice_bytes_));
    if (end < object_end) evacuator_.pool_.Give({slice.object, end});
    if (by_cards) return ScanCards({slice.from, end});
    ScanSlots(slice.object, header, {slice.from, end});
    std::ranges::reverse(stack_);  // Copies then lie in the order of their slots.
  }

  // The next run of cards to scan from `from`, cleaned, and on its way into the cache.
  CardRun TakeRun(Offset from, Offset end) {
    const CardTable& table = *evacuator_.plan_.dirty_cards;
    const uint64_t end_card = CardIndexOf(AlignUp(end, kCardBytes));
    const uint64_t first = NextUncleanCard(table, CardIndexOf(from), end_card);
    if (first == end_card) return {{end, end}};
    Card* const cards = table.data();
    const bool merged = cards[first] == Card::kMerged;
    uint64_t card = first;
    while (card < std::min(end_card, first + kLongestRun) && cards[card] != Card::kClean &&
           (cards[card] == Card::kMerged) == merged) {
      cards[card++] = Card::kClean;
    }
    __builtin_prefetch(space_.block_offsets().data() + first);
    for (uint64_t line = 0; line < kCardBytes; line += kLineBytes) {
      objects_.Prefetch(CardStart(first) + line);
    }
    return {{CardStart(first), CardStart(card)}, merged};
  }

  [[gnu::noinline]] void ScanCards(Window chunk) {
    const Region& region = space_.RegionOf(chunk.begin);
    for (CardRun run = TakeRun(chunk.begin, chunk.end); !run.empty();) {
      const Duration start = space_.clock().Now();
      uint64_t cards = 0;
      while (!run.empty() && stack_.size() < kSharedAtOnce) {
        const CardRun next = TakeRun(run.cards.end, chunk.end);
        const Window window = {run.cards.begin, std::min(run.cards.end, chunk.end)};
        if (run.merged) {
          ForEachSlotIn<Word>(space_, region, window,
                              [&](Offset slot)
                                  __attribute__((always_inline)) { VisitMerged(slot); });
        } else {
          ForEachSlotIn<Word>(space_, region, window,
                              [&](Offset slot) __attribute__((always_inline)) { Visit(slot); });
        }
        cards += CardIndexOf(run.cards.end - run.cards.begin);
        run = next;
      }
      space_.clock().Charge(cards * kFakeNanosecondsPerCard);
      state_.work.cards += cards;
      state_.work.card_time += space_.clock().Now() - start;
      std::ranges::reverse(stack_);
      Drain();
    }
  }

  Evacuator& evacuator_;
  Space& space_;
  const Objects objects_;
  const Fate* const fates_;
  Card* const next_cards_;
  const uint64_t region_shift_;
  const uint64_t tenuring_threshold_;
  const uint64_t slice_bytes_;
  const uint64_t failure_every_;
  const uint32_t worker_;
  const bool shared_;
  WaitingEphemerons* const waiting_;
  Evacuator::WorkerState& state_;
  std::vector<Offset>& stack_;
  uint32_t last_lane_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_EVACUATE_EVACUATION_WORKER_H_
