#include "fuzz/states.h"

#include <algorithm>
#include <array>

#include "props/scenario/syntax.h"

namespace tenure::fuzz {
namespace {

using props::Residence;

template <class Enum>
constexpr size_t Index(Enum value) {
  return static_cast<size_t>(value);
}

constexpr size_t kPhases = Index(States::Phase::kCount);
constexpr size_t kResidences = Index(Residence::kCount);
constexpr size_t kEvents = Index(Event::kCount);
// These enums have no count. The tables have room for them to grow, and are indexed with at().
constexpr size_t kOperations = 96;
constexpr size_t kPauses = 12;
constexpr size_t kCauses = 8;

// libFuzzer clears this section before each input, and takes a byte that is set for new coverage.
// It reads whole words, and there must be no red zone in it.
struct alignas(64) Counters {
  std::array<uint8_t, kOperations * kPhases * kResidences * kResidences> lines;
  std::array<uint8_t, kPauses * kPauses * kCauses * kPhases> pauses;
  std::array<uint8_t, kEvents * kEvents> events;
};
[[gnu::section("__libfuzzer_extra_counters"), gnu::used, clang::no_sanitize("address")]]
Counters counters;

States::Phase PhaseAfter(PauseKind kind, States::Phase before) {
  using enum States::Phase;
  switch (kind) {
    case PauseKind::kConcurrentStart:
    case PauseKind::kMarkStart:
      return kMarking;
    case PauseKind::kRemark:
    case PauseKind::kMarkEnd:
      return kRebuilding;
    case PauseKind::kCleanup:
    case PauseKind::kPrepareMixed:
    case PauseKind::kMixed:
    case PauseKind::kRelocateStart:
      return kReclaiming;
    case PauseKind::kYoung:
      return before == kReclaiming ? kIdle : before;
    case PauseKind::kFull:
      return kIdle;
  }
  return before;
}

}  // namespace

void States::BeforeLine(const props::Op& op,
                        absl::FunctionRef<Residence(props::Name)> residence_of) {
  std::array<Residence, 2> places = {};
  size_t found = 0;
  for (const props::Term& term : SyntaxOf(op.kind).terms) {
    if (term.has_name() && !term.assigned && term.space == props::Namespace::kRoot && found < 2) {
      places[found++] = residence_of(op.names[term.name]);
    }
  }
  const size_t line = Index(op.kind) * kPhases + Index(phase_);
  counters.lines.at((line * kResidences + Index(places[0])) * kResidences + Index(places[1])) = 1;
}

void States::AfterPause(PauseKind kind, Cause cause) {
  const size_t pair = Index(last_pause_) * kPauses + Index(kind);
  counters.pauses.at((pair * kCauses + Index(cause)) * kPhases + Index(phase_)) = 1;
  last_pause_ = kind;
  phase_ = PhaseAfter(kind, phase_);
}

void States::AfterRun(const props::Tally& tally) {
  const auto& counts = tally.events.values;
  for (size_t i = 0; i < kEvents; ++i) {
    if (counts[i] == 0) continue;
    counters.events[i * kEvents + i] = std::min<uint64_t>(counts[i], UINT8_MAX);
    for (size_t j = 0; j < i; ++j) counters.events[i * kEvents + j] = counts[j] == 0 ? 0 : 1;
  }
}

}  // namespace tenure::fuzz
