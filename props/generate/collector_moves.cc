// Moves that steer the collector and the threads.

#include "props/generate/author.h"

namespace tenure::props {
namespace {

using enum OpKind;

template <class Enum>
constexpr uint64_t Number(Enum value) {
  return static_cast<uint64_t>(value);
}

}  // namespace

void Author::CollectYoung() { Emit(kGc, {}, {Number(Collection::kYoung)}); }

// Through every age that a survivor can have.
void Author::Age() {
  const Name name = AnyName();
  EmitNew(name);
  Repeat(options_.max_tenuring_threshold + 1, [&] { CollectYoung(); });
  Touch();
  if (plan_.features.has(Feature::kFinalizers)) Emit(kFinalizer, {name});
}

void Author::CollectMixed() {
  if (choices_.OneIn(2)) Emit(kMark, {}, {Number(CyclePoint::kIdle)});
  Emit(kGc, {}, {Number(Collection::kMixed)});
}

void Author::CollectFully() { Emit(kGc, {}, {Number(Collection::kFull)}); }

// Mostly to the next point, so that the mutator works in every phase.
void Author::AdvanceCycle() {
  constexpr uint64_t kPoints = Number(CyclePoint::kIdle) + 1;
  const uint64_t stride = choices_.OneIn(4) ? choices_.Between(1, kPoints) : 1;
  Emit(kMark, {}, {(Number(sketch_.held_at()) + stride) % kPoints});
}

void Author::StepCycle() {
  if (choices_.OneIn(8)) return Emit(kMarkRelease);
  if (sketch_.held_at() == CyclePoint::kIdle) return AdvanceCycle();
  Emit(kMarkStep, {}, {choices_.Magnitude(64)});
}

// Enough quiet cycles that Completeness applies.
void Author::SettleDown() {
  if (options_.max_tenuring_threshold > 2) return;
  const uint64_t unfinished = sketch_.held_at() == CyclePoint::kIdle ? 0 : 1;
  Repeat(options_.max_tenuring_threshold + 2 + unfinished,
         [&] { Emit(kMark, {}, {Number(CyclePoint::kIdle)}); });
}

void Author::Refine() { Emit(kRefine, {}, {choices_.Magnitude(64)}); }

void Author::Churn() { Emit(kChurn, {}, {choices_.Magnitude(options_.max_heap_bytes / 2)}); }

void Author::Inject() {
  if (choices_.OneIn(3)) return Emit(kInjectOff);
  Emit(kInjectCopyFailure, {}, {choices_.Magnitude(16)});
}

void Author::Observe() {
  const OpKind kind = choices_.Among<OpKind>({kInspect, kPoll, kSample, kListen});
  const bool sized = kind == kSample || kind == kListen;
  Emit(kind, {}, {sized ? choices_.Magnitude(options_.max_heap_bytes / 4) - 1 : 0});
}

// A mutator that leaves or detaches may still have entries in its buffers.
void Author::ChangeThread() {
  if (choices_.OneIn(3)) return Emit(kDetach);
  Emit(kThread, {}, {choices_.Below(4)});
}

}  // namespace tenure::props
