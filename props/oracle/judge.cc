#include "props/oracle/judge.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "props/oracle/camera.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {
namespace {

// No operation needs nearly so many.
constexpr size_t kMostPausesWithoutProgress = 500;

bool LeavesGraphAlone(OpKind kind) {
  using enum OpKind;
  static constexpr std::array kQuiet = {kGc,   kMark,    kMarkStep, kRefine,
                                        kPoll, kInspect, kRepeat,   kEnd};
  return std::ranges::count(kQuiet, kind) > 0;
}

}  // namespace

Judge::Judge(Model& model, const Target& target, const RunConfig& config, Tally& tally)
    : model_(model),
      target_(target),
      config_(config),
      tally_(tally),
      pulse_(*config.pulse),
      walk_(model, target.has_regions) {}

void Judge::BeginLine(const Op& op) {
  ResumeLine(op);
  NoteProgress();
  ++tally_.checks[Property::kProgress];
  quiet_line_ = !lines_overlap_ && LeavesGraphAlone(op.kind);
  if (!quiet_line_) quiet_cycles_ = 0;
  if (config_.spectator != nullptr && !stopped()) {
    config_.spectator->BeforeLine(op, [this](Name name) { return ResidenceOf(name); });
  }
}

Residence Judge::ResidenceOf(Name name) const {
  using enum Residence;
  const Word value = model_.roots[name];
  if (!ref::IsObject(value)) return IsNull(value) ? kNowhere : kImmediate;
  const Record& record = model_.RecordOf(value);
  if (target_.has_regions && subject_->SizeOf(record.blueprint) > RegionBytes() / 2) {
    return kHumongous;
  }
  if (!walk_.Reached(value)) return kEden;
  const Sighting& sighting = walk_.visits()[record.visit].sighting;
  return sighting.old ? kOld : sighting.survivor ? kSurvivor : kEden;
}

void Judge::Film(uint32_t line) {
  if (tally_.operations < config_.frames_from && !stopped()) return;
  Frame frame = {.line = line, .pause = std::string(view_ == nullptr ? "" : pause_)};
  const auto word_is_known = [&](Word object) { return view_ == nullptr || walk_.Reached(object); };
  scheduled::Unobserved([&] {
    bool shot = false;
    const auto shoot = [&](const View& view) {
      Photograph(model_, &view, word_is_known, frame);
      shot = true;
    };
    view_ != nullptr ? shoot(*view_) : subject_->Glimpse(shoot);
    if (!shot) Photograph(model_, nullptr, word_is_known, frame);
  });
  config_.on_frame(frame);
}

void Judge::Beat() {
  pulse_.Beat();
  props::NoteProgress();
}

void Judge::NoteProgress() {
  Beat();
  pauses_without_progress_.clear();
}

void Judge::OnPause(PauseKind kind, Cause cause, const View& view) {
  if (adjourned_ || stopped()) return;
  ++tally_.pauses;
  if (config_.spectator != nullptr) config_.spectator->AfterPause(kind, cause);
  Beat();
  Demands demands = DemandsOf(kind, cause);
  const bool exact = !model_.HasAmbiguousRoots();
  if (!exact) demands = {};
  Examine(view, demands, NameOf(kind));
  if (kind == PauseKind::kFull) {
    ++full_collections_;
    last_full_ = {exact, walk_.visits().size(), model_.destructions.deaths()};
  }
  if (cause == Cause::kLastResort && !stopped()) {
    // Completeness has held, so what the walk did not reach is new, and about to be held.
    std::vector<Walk::Visit> survivors(walk_.visits().begin(), walk_.visits().end());
    view.ForEachObject([&](const Sighting& object) {
      if (walk_.ObjectAt(object.word) == 0) survivors.push_back({.sighting = object});
    });
    last_resorts_.emplace_back(survivors, RegionBytes());
    if (!exact) unjudged_resorts_ = last_resorts_.size();
  }

  pauses_without_progress_.push_back(kind);
  if (pauses_without_progress_.size() <= kMostPausesWithoutProgress) return;
  std::string trace;
  for (const PauseKind recent : std::span(pauses_without_progress_).last(6)) {
    absl::StrAppendFormat(&trace, "\n  Pause %s", NameOf(recent));
  }
  Violate(Property::kProgress,
          absl::StrFormat("livelock: %d pauses have not ended one operation. The last ones:%s",
                          kMostPausesWithoutProgress, trace));
}

Demands Judge::DemandsOf(PauseKind kind, Cause cause) {
  using enum Demands::Soft;
  if (kind == PauseKind::kFull) {
    const Demands::Soft soft = cause == Cause::kLastResort  ? kCleared
                               : cause == Cause::kRequested ? kKept
                                                            : kFree;
    return {.thorough = true, .soft = soft, .survivors_old = true};
  }
  if ((kind == PauseKind::kConcurrentStart || kind == PauseKind::kMarkStart) && quiet_line_)
    ++quiet_cycles_;
  // By then every object was old when the cycle began, so its marking is exact.
  return {.thorough = (kind == PauseKind::kRemark || kind == PauseKind::kMarkEnd) &&
                      quiet_cycles_ >= subject_->options().max_tenuring_threshold + 2};
}

void Judge::Examine(const View& view, Demands demands, std::string_view pause) {
  if (stopped()) return;
  ++examinations_;
  view_ = &view;
  pause_ = pause;
  const absl::Cleanup done = [&] {
    if (config_.on_frame && !stopped() && !pause.empty()) Film(pulse_.line);
    view_ = nullptr;
  };
  if (Finding finding = CheckProperties(view, demands)) {
    const std::string when =
        pause.empty() ? "with the world stopped" : absl::StrFormat("after Pause %s", pause);
    Violate(finding->property, when + ", " + finding->message);
    return;
  }
  Violate(model_.destructions.Check());
  model_.graph.Sweep([&](Word object) {
    if (walk_.Reached(object)) return false;
    if (const uint32_t serial = model_.RecordOf(object).serial) model_.destructions.OnDeath(serial);
    return true;
  });
}

Finding Judge::CheckProperties(const View& view, Demands demands) {
  ++tally_.checks[Property::kSafety];
  if (Finding finding = walk_.Run(view)) return finding;

  Beat();
  const bool decided = DecidedAnything(walk_);
  if (decided) ++tally_.checks[Property::kReferences];
  if (demands.thorough) ++tally_.checks[Property::kCompleteness];
  if (decided || demands.thorough) {
    if (Finding finding = JudgeDecisions(model_, walk_, view, demands)) return finding;
  }

  if (!config_.verify || !target_.has_verifier) return {};
  Beat();
  ++tally_.checks[Property::kMetadata];
  const std::optional<Error> error = view.Verify();
  if (!error) return {};
  return Violation{Property::kMetadata, "the collector's verifier says: " + error->message};
}

uint64_t Judge::RegionBytes() const {
  return target_.has_regions ? subject_->options().region_bytes : 0;
}

void Judge::OnRefusal(uint64_t size, Attempt attempt) {
  ++tally_.checks[Property::kHonestRefusal];
  if (target_.opaque) return OnOpaqueRefusal(size);
  const uint64_t limit = subject_->options().max_heap_bytes;
  if (!Occupancy({}, RegionBytes()).MustFit(size, limit)) return;
  const auto resorts = std::span(last_resorts_).subspan(attempt.last_resorts);
  if (resorts.empty()) {
    Violate(Property::kHonestRefusal,
            absl::StrFormat("%d bytes were refused without a last-resort collection", size));
    return;
  }
  if (unjudged_resorts_ > attempt.last_resorts) return;
  // Once the system has refused memory, the heap is only as large as what it has.
  const Stats stats = subject_->stats();
  const bool starved = stats.events[Event::kCommitFailed] > 0;
  const uint64_t capacity = starved ? stats.usage.committed : limit;
  const auto fits = [&](const Occupancy& after) { return after.MustFit(size, capacity, starved); };
  if (!std::ranges::all_of(resorts, fits)) return;
  Violate(Property::kHonestRefusal,
          absl::StrFormat("%d bytes were refused, and they fit: the heap has %d bytes, and %s",
                          size, capacity, resorts.back().Describe()));
}

// Before any pause, no region is much less than half used but the last of each kind.
void Judge::OnRefusalWithoutCollecting(uint64_t size) {
  const uint64_t limit = subject_->options().max_heap_bytes;
  const Stats stats = subject_->stats();
  if (examinations_ != 0 || stats.events[Event::kCommitFailed] != 0 || limit < 16 * RegionBytes() ||
      size > subject_->options().region_bytes / 2 || stats.usage.used() > limit / 4) {
    return;
  }
  Violate(Property::kHonestRefusal,
          absl::StrFormat("%d bytes were refused, with only %d of %d in use", size,
                          stats.usage.used(), limit));
}

// Nothing is known of its overheads, so most of its heap is allowed for them.
void Judge::OnOpaqueRefusal(uint64_t size) {
  const uint64_t limit = subject_->options().max_heap_bytes;
  uint64_t live = 0;
  for (const Word object : model_.graph.objects())
    live += subject_->SizeOf(model_.RecordOf(object).blueprint);
  if (size > limit || live + size > limit / 8) return;
  Violate(Property::kHonestRefusal,
          absl::StrFormat("%d bytes were refused, and at most %d of the heap's %d are live", size,
                          live, limit));
}

void Judge::Violate(Property property, std::string message) {
  Stop({.outcome = Outcome::kViolated, .property = property, .message = std::move(message)});
}

void Judge::Reject(std::string message) {
  Stop({.outcome = Outcome::kBadInput, .message = std::move(message)});
}

void Judge::Stop(Verdict verdict) {
  if (stopped()) return;
  verdict_ = std::move(verdict);
  verdict_.line = pulse_.line.load(std::memory_order_relaxed);
  if (config_.on_frame && !adjourned_) Film(verdict_.line);
  if (verdict_.outcome == Outcome::kViolated && config_.on_violation)
    config_.on_violation(verdict_);
}

}  // namespace tenure::props
