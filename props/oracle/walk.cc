#include "props/oracle/walk.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "props/oracle/pattern.h"

namespace tenure::props {

using From = Walk::Edge::From;

Finding Walk::Run(const View& view) {
  view_ = &view;
  visits_.clear();
  scanned_ = 0;
  cleared_references_.clear();
  cleared_weak_handles_.clear();
  newly_enqueued_.clear();

  ReachPinned();
  ReachRoots();
  Drain();
  for (const bool trackers : {false, true}) {
    ReachWeakHandles(trackers);
    Drain();
  }
  if (!finding_) CheckOverlaps();
  return finding_;
}

// First, while the model still has the words from before the pause.
void Walk::ReachPinned() {
  const auto reach = [&](Word object, RawWord seen, Edge edge) -> const std::byte* {
    const RawWord before = model_.RawOf(object);
    Reach(object, seen, edge);
    if (finding_) return nullptr;
    if (seen != before) Fail(Locate(object) + ", moved while it was pinned");
    Visit& visit = visits_[model_.RecordOf(object).visit];
    visit.pinned = true;
    return visit.sighting.address;
  };
  for (Name name = 1; name < model_.names.size(); ++name) {
    if (HeldPin& pin = model_.pins[name]; ref::IsObject(pin.object)) {
      const std::byte* address = reach(pin.object, view_->PeekPin(name), {From::kPin, name});
      if (!finding_ && pin.address != nullptr && pin.address != address) {
        Fail(Locate(pin.object) + ", changed its address while it was pinned");
      }
      pin.address = address;
    }
    if (model_.holders[name] >= Holder::kPinningSource && ref::IsObject(model_.roots[name])) {
      reach(model_.roots[name], view_->PeekRoot(name), {From::kRoot, name});
    }
  }
}

void Walk::ReachRoots() {
  for (Name name = 1; name < model_.names.size(); ++name) {
    Reach(model_.roots[name], view_->PeekRoot(name), {From::kRoot, name});
  }
  const std::vector<RawWord> due = view_->DueFinalizers();
  const auto more_due = ReachQueue(model_.due_finalizers, due, {From::kDueFinalizers});
  newly_due_.assign(more_due.begin(), more_due.end());
  for (const auto& [number, queue] : model_.queues) {
    const std::vector<RawWord> seen = view_->Enqueued(number);
    for (const RawWord word : ReachQueue(queue, seen, {From::kQueue, number})) {
      newly_enqueued_.emplace_back(number, word);
    }
  }
}

std::span<const RawWord> Walk::ReachQueue(const std::deque<Word>& expected,
                                          std::span<const RawWord> seen, Edge edge) {
  for (size_t i = 0; i < expected.size(); ++i) {
    Reach(expected[i], i < seen.size() ? seen[i] : 0, edge);
  }
  return seen.subspan(std::min(expected.size(), seen.size()));
}

void Walk::ReachWeakHandles(bool trackers) {
  const auto named = static_cast<WeakId>(model_.names.size());
  const auto end = trackers ? static_cast<WeakId>(model_.weak_handles.size()) : named;
  for (WeakId weak = trackers ? named : 0; weak < end; ++weak) {
    const Word expected = model_.weak_handles[weak];
    if (expected == 0) continue;
    const RawWord seen = view_->PeekWeak(weak);
    if (seen == 0 && expected != kChosenNull) {
      cleared_weak_handles_.push_back(weak);
    } else {
      Reach(expected, seen, {From::kWeakHandle, weak});
    }
  }
}

void Walk::Drain() {
  while (!finding_) {
    if (scanned_ < visits_.size()) {
      Scan(scanned_++);
    } else if (!weak_edges_.empty()) {
      const Pending pending = weak_edges_.back();
      weak_edges_.pop_back();
      Reach(pending.expected, pending.seen, pending.edge);
    } else {
      return;
    }
  }
}

void Walk::Reach(Word expected, RawWord seen, Edge edge) {
  if (finding_) return;
  if (!ref::IsObject(expected) || Reached(expected)) {
    if (seen == model_.RawOf(expected)) return;
    if (ref::IsObject(expected)) model_.lost = expected;
    const std::string what =
        ref::IsObject(expected)
            ? absl::StrFormat("%s, whose word is %#x", Locate(expected), model_.RawOf(expected))
            : model_.Describe(expected);
    Fail(absl::StrFormat("%s holds %#x; it should hold %s", PathOf(edge), seen, what));
    return;
  }
  Record& record = model_.RecordOf(expected);
  const std::optional<Sighting> sighting = view_->Find(seen);
  if (!sighting || sighting->blueprint != record.blueprint) {
    model_.lost = expected;
    const char* found = seen == 0  ? "is null"
                        : sighting ? "points at an object of another shape"
                                   : "points at memory that was reclaimed or found dead";
    Fail(absl::StrFormat("%s is lost: it is reachable as %s, which %s", model_.Describe(expected),
                         PathOf(edge), found));
    return;
  }
  const bool immovable = model_.ShapeOf(expected).immovable;
  if (immovable && (seen != record.word || sighting->moving)) {
    Fail(absl::StrFormat("%s, at %s, is immovable and has moved", model_.Describe(expected),
                         PathOf(edge)));
  }
  record.word = seen;
  record.moving = sighting->moving;
  record.visit = visits_.size();
  CheckContents(visits_.emplace_back(expected, *sighting, edge, immovable));
}

void Walk::CheckContents(const Visit& visit) {
  const Record& record = model_.RecordOf(visit.object);
  if (visit.sighting.hash != record.hash) {
    const std::string before = record.hash == 0 ? "was never asked for its hash"
                                                : absl::StrFormat("had the hash %#x", record.hash);
    Fail(absl::StrFormat("%s, %s and now has %#x", Locate(visit.object), before,
                         visit.sighting.hash));
  }
  view_->VisitPayload(visit.sighting, [&](std::span<std::byte> bytes, uint64_t offset) {
    if (finding_) return;
    if (const auto damage = FindDamage(record.pattern, bytes, offset)) {
      model_.lost = visit.object;
      Fail(absl::StrFormat("%s, is lost or damaged: byte %d of its payload has changed",
                           Locate(visit.object), *damage));
    }
  });
}

void Walk::Scan(uint32_t visit) {
  const Word object = visits_[visit].object;
  const std::span<const Word> expected = model_.graph.SlotsOf(object);
  if (expected.empty()) return;
  slots_.resize(expected.size());
  view_->PeekSlots(visits_[visit].sighting, slots_);
  const size_t first = expected.size() - model_.FieldsOf(object).size();
  if (first > 0) ScanReferent(visit, expected.first(first));
  for (size_t slot = first; slot < expected.size(); ++slot) {
    if (expected[slot] == 0 && slots_[slot] == 0) continue;
    Reach(expected[slot], slots_[slot], {From::kObject, visit, slot});
  }
}

void Walk::ScanReferent(uint32_t visit, std::span<const Word> expected) {
  const bool cleared = slots_[kReferentSlot] == 0;
  if (cleared && expected[kReferentSlot] != 0) cleared_references_.push_back(visits_[visit].object);
  for (size_t slot = kReferentSlot; slot < expected.size(); ++slot) {
    weak_edges_.push_back(
        {cleared ? 0 : expected[slot], slots_[slot], {From::kObject, visit, slot}});
  }
}

void Walk::CheckOverlaps() {
  visit_by_word_.clear();
  for (uint32_t i = 0; i < visits_.size(); ++i) {
    visit_by_word_.emplace_back(visits_[i].sighting.word, i);
  }
  std::ranges::sort(visit_by_word_);
  for (size_t i = 1; i < visit_by_word_.size() && !finding_; ++i) {
    const Visit& low = visits_[visit_by_word_[i - 1].second];
    const Visit& high = visits_[visit_by_word_[i].second];
    if (low.sighting.word == high.sighting.word ||
        (has_regions_ && low.sighting.offset + low.sighting.size > high.sighting.offset)) {
      Fail(absl::StrFormat("%s, shares its memory with %s", Locate(low.object),
                           Locate(high.object)));
    }
  }
}

bool Walk::Reached(Word object) const {
  const uint32_t visit = model_.RecordOf(object).visit;
  return visit < visits_.size() && visits_[visit].object == object;
}

Word Walk::ObjectAt(RawWord word) const {
  const auto found = std::ranges::lower_bound(visit_by_word_, std::pair(word, uint32_t{0}));
  return found != visit_by_word_.end() && found->first == word ? visits_[found->second].object : 0;
}

std::string Walk::Locate(Word object) const {
  if (!ref::IsObject(object) || !Reached(object)) return model_.Describe(object);
  return model_.Describe(object) + ", at " + PathOf(visits_[model_.RecordOf(object).visit].edge);
}

std::string Walk::PathOf(Edge edge) const {
  constexpr size_t kLongest = 12;
  std::vector<std::string> steps;
  size_t left_out = 0;
  for (; edge.from == From::kObject; edge = visits_[edge.source].edge) {
    if (steps.size() < kLongest) {
      steps.push_back(SourceOf(edge));
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) steps.push_back(absl::StrFormat("(%d more steps)", left_out));
  steps.push_back(SourceOf(edge));
  return absl::StrJoin(steps.rbegin(), steps.rend(), ".");
}

std::string Walk::SourceOf(Edge edge) const {
  switch (edge.from) {
    case From::kRoot:
      return model_.names[edge.source];
    case From::kPin:
      return "(pin " + model_.names[edge.source] + ")";
    case From::kWeakHandle:
      if (model_.IsTracker(edge.source)) return "(an object with a finalizer or a queue)";
      return "(weak handle " + model_.names[edge.source] + ")";
    case From::kDueFinalizers:
      return "(an object whose finalizer is due)";
    case From::kQueue:
      return absl::StrCat("(queue ", edge.source, ")");
    case From::kObject:
      break;
  }
  const Word object = visits_[edge.source].object;
  const size_t first = model_.graph.SlotsOf(object).size() - model_.FieldsOf(object).size();
  if (edge.slot >= first) return absl::StrCat(edge.slot - first);
  if (model_.graph.KindOf(object) != ObjectKind::kEphemeron) return "referent";
  return edge.slot == kReferentSlot ? "key" : "value";
}

void Walk::Fail(std::string message) {
  if (!finding_) finding_ = {Property::kSafety, std::move(message)};
}

}  // namespace tenure::props
