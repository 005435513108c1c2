// Safety and Completeness on an opaque heap. With no way to see a pause or what it has freed, the
// oracle allocates garbage over whatever may have been freed, and then reads all that the roots
// lead to through ordinary loads.

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "props/oracle/pattern.h"
#include "props/oracle/standing.h"

namespace tenure::props {
namespace {

uint64_t ResidentBytes() {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

// Depth first. The objects on the path take turns in the probe's roots.
class Interpreter::Probe {
 public:
  Probe(Interpreter& interpreter, bool demand_clearing)
      : interpreter_(interpreter),
        model_(interpreter.model_),
        actor_(*interpreter.actor_),
        standing_(interpreter.TakeStanding()),
        demand_clearing_(demand_clearing) {}

  void Run() {
    for (name_ = 1; name_ < model_.names.size(); ++name_) {
      for (const bool pin : {false, true}) {
        from_pin_ = pin;
        const Word value = pin ? model_.pins[name_].object : model_.roots[name_];
        if (!ref::IsObject(value)) continue;
        Reach(value, LoadStart());
        while (!path_.empty() && !interpreter_.judge_.stopped()) Advance();
        if (interpreter_.judge_.stopped()) return;
      }
    }
    for (size_t depth = 0; depth < std::min<size_t>(deepest_, kProbeRoots); ++depth)
      actor_.Assign(RootAt(depth), kNull);
  }

  bool LeavesFinalizerDue() const {
    return std::ranges::any_of(standing_.finalizable,
                               [&](Word object) { return standing_.Of(object) < Strength::kSoft; });
  }

 private:
  struct Step {
    Word object;
    uint64_t next_slot = 0;
  };

  Root RootAt(size_t depth) const { return model_.names.size() + depth % kProbeRoots; }
  RawWord LoadStart() {
    return from_pin_ ? actor_.LoadPin(RootAt(0), name_) : actor_.Assign(RootAt(0), name_);
  }

  // An ephemeron's value comes after its fields, if its key is sure to keep it.
  void Advance() {
    const size_t depth = path_.size() - 1;
    const Word object = path_.back().object;
    const std::span<const Word> slots = model_.FieldsOf(object);
    const Word key =
        model_.graph.KindOf(object) == ObjectKind::kEphemeron ? model_.graph.ReferentOf(object) : 0;
    const bool keeps_value = key != 0 && standing_.Of(key) == Strength::kStrong;
    if (path_.back().next_slot == slots.size() + (keeps_value ? 1 : 0)) return path_.pop_back();
    if (depth < lowest_held_) Reload();
    const uint64_t slot = path_.back().next_slot++;
    Reach(slot < slots.size() ? slots[slot] : model_.graph.SlotsOf(object)[kEphemeronValueSlot],
          LoadChild(depth));
  }

  bool IsAtValue(const Step& step) const {
    return step.next_slot > model_.FieldsOf(step.object).size();
  }
  RawWord LoadChild(size_t depth) {
    if (IsAtValue(path_[depth])) return actor_.EphemeronValue(RootAt(depth + 1), RootAt(depth));
    return actor_.Load(RootAt(depth + 1), {RootAt(depth), path_[depth].next_slot - 1});
  }

  void Reload() {
    LoadStart();
    for (size_t depth = 0; depth + 1 < path_.size(); ++depth) LoadChild(depth);
    lowest_held_ = 0;
  }

  // `seen` is in the root below the path's end.
  void Reach(Word expected, RawWord seen) {
    const size_t depth = path_.size();
    deepest_ = std::max(deepest_, depth + 1);
    lowest_held_ =
        depth == 0
            ? 0
            : std::max<size_t>(lowest_held_, depth + 1 - std::min<size_t>(depth + 1, kProbeRoots));
    if (seen != model_.RawOf(expected)) {
      return Fail(expected, !ref::IsObject(expected) ? "is not null"
                            : seen == 0              ? "is null"
                                                     : "points at something else");
    }
    if (!ref::IsObject(expected) || !visited_.insert(expected).second) return;
    interpreter_.judge_.NoteProgress();
    actor_.VisitPayload(RootAt(depth), [&](std::span<std::byte> bytes, uint64_t offset) {
      if (const auto damage = FindDamage(model_.RecordOf(expected).pattern, bytes, offset)) {
        Fail(expected, absl::StrFormat("has changed at byte %d of its payload", *damage));
      }
    });
    if (model_.graph.KindOf(expected) != ObjectKind::kPlain)
      CheckReference(expected, RootAt(depth));
    path_.push_back({expected});
  }

  void CheckReference(Word reference, Root root) {
    interpreter_.Observe(reference, actor_.IsCleared(root), &standing_);
    const Word referent = model_.graph.ReferentOf(reference);
    if (!demand_clearing_ || referent == 0 || model_.graph.KindOf(reference) == ObjectKind::kSoft)
      return;
    // What only a finalizer reaches may have been treated as strong, and so keep the referent.
    if (interpreter_.ClearsLate(reference) && !standing_.finalizable.empty()) return;
    if (standing_.WithFinalizers(referent) >= Strength::kSoft) return;
    interpreter_.judge_.Violate(Property::kCompleteness,
                                absl::StrFormat("%s, at %s, was not cleared by a full collection, "
                                                "though its referent is not even softly reachable",
                                                model_.Describe(reference), Path()));
  }

  void Fail(Word expected, const std::string& finding) {
    if (ref::IsObject(expected)) model_.lost = expected;
    interpreter_.judge_.Violate(Property::kSafety,
                                ref::IsObject(expected)
                                    ? absl::StrFormat("%s is lost: it is reachable as %s, which %s",
                                                      model_.Describe(expected), Path(), finding)
                                    : absl::StrCat(Path(), " ", finding));
  }

  std::string Path() const {
    constexpr size_t kLongest = 12;
    std::string text = from_pin_ ? "(pin " + model_.names[name_] + ")" : model_.names[name_];
    if (path_.size() > kLongest)
      absl::StrAppend(&text, ".(", path_.size() - kLongest, " more steps)");
    for (const Step& step : std::span(path_).last(std::min(path_.size(), kLongest))) {
      absl::StrAppend(&text, ".", IsAtValue(step) ? "value" : absl::StrCat(step.next_slot - 1));
    }
    return text;
  }

  Interpreter& interpreter_;
  Model& model_;
  Actor& actor_;
  const Standing standing_;
  const bool demand_clearing_;
  Name name_ = kNull;
  bool from_pin_ = false;
  std::vector<Step> path_;
  size_t lowest_held_ = 0;  // The roots of the steps above this one have been used again.
  size_t deepest_ = 0;
  absl::flat_hash_set<Word> visited_;
};

// While a cycle is held there is no probe, since the roots that it lets go could be logged, and
// would save what the marker is about to miss.
bool Interpreter::ExecuteOnOpaque(const Op& op) {
  const uint64_t number = op.numbers[0];
  bool& held = stage_.cycle_held;
  switch (op.kind) {
    case OpKind::kGc: {
      const bool full = static_cast<Collection>(number) == Collection::kFull;
      if (full && std::exchange(held, false)) actor_->ReleaseCycle();
      actor_->Collect(static_cast<Collection>(number));
      ++stage_.tally.pauses;
      if (!held) ProbeHeap(full);
      return true;
    }
    case OpKind::kMark:
      if (!stage_.target.opaque || !stage_.target.opaque->has_phases) return true;
      actor_->RunCycleTo(static_cast<CyclePoint>(number));
      held = static_cast<CyclePoint>(number) != CyclePoint::kIdle;
      if (!held) Inspect();
      return true;
    case OpKind::kMarkRelease:
      if (std::exchange(held, false)) actor_->ReleaseCycle();
      return true;
    case OpKind::kMarkStep:
      return true;
    case OpKind::kChurn:
      ChurnOpaque(number);
      return true;
    case OpKind::kRevive:
      ReviveFromOpaque(op.names[0]);
      return true;
    default:
      return false;
  }
}

// Garbage is written all over, so a heap that does not use its memory again stays resident.
void Interpreter::ChurnOpaque(uint64_t bytes) {
  if (bytes / kHeapsOfGarbage < stage_.subject.options().max_heap_bytes) return Churn(bytes);
  if (std::exchange(stage_.cycle_held, false)) actor_->ReleaseCycle();
  const uint64_t before = ResidentBytes();
  Churn(bytes);
  ++stage_.tally.checks[Property::kCompleteness];
  const uint64_t growth = std::max(ResidentBytes(), before) - before;
  if (growth <= bytes / 2) return;
  Violate(Property::kCompleteness,
          absl::StrFormat("garbage is not collected: %d MB of it made the process %d MB larger",
                          bytes / kMB, growth / kMB));
}

// Objects of the same shapes are the likeliest to be given the memory of those just freed.
void Interpreter::ProbeHeap(bool after_full_collection) {
  constexpr size_t kMostGarbageObjects = 256;
  const std::vector<Blueprint> recent = std::exchange(stage_.allocated_since_probe, {});
  for (const Blueprint blueprint :
       std::span(recent).last(std::min(recent.size(), kMostGarbageObjects))) {
    actor_->Allocate(kNull, blueprint);
  }
  const bool exact =
      after_full_collection && stage_.target.opaque && !stage_.target.opaque->conservative;
  ++stage_.tally.checks[Property::kSafety];
  Probe probe(*this, exact);
  judge_.NoteProbing(true);
  probe.Run();
  judge_.NoteProbing(false);
  if (judge_.stopped()) return;
  if (exact) stage_.finalizer_owed |= probe.LeavesFinalizerDue();
  if (stage_.verify && stage_.target.has_verifier) {
    ++stage_.tally.checks[Property::kMetadata];
    if (const auto error = stage_.subject.Verify())
      judge_.Violate(Property::kMetadata, "the collector's verifier says: " + error->message);
  }
  model_.Trace();
  model_.graph.Sweep(
      [&](Word object) { return model_.graph.StrengthOf(object) == Strength::kNone; });
}

}  // namespace tenure::props
