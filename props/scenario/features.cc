#include "props/scenario/features.h"

#include <array>

#include "props/scenario/syntax.h"

namespace tenure::props {

namespace {

// Of a reference object or an ephemeron.
size_t QueueField(OpKind kind) { return kind == OpKind::kReference ? 1 : 0; }

bool MakesReference(OpKind kind) {
  return kind == OpKind::kReference || kind == OpKind::kEphemeron;
}

}  // namespace

Features Features::WithNeedsOf(const Op& op) const {
  using enum Feature;
  static constexpr std::array kKinds = {kSoft, kWeak, kPhantom};
  Features all = With(SyntaxOf(op.kind).needs);
  if (op.kind == OpKind::kReference) all = all.With(kKinds.at(op.numbers[0]));
  if (MakesReference(op.kind) && op.numbers.at(QueueField(op.kind)) != 0) all = all.With(kQueues);
  const bool pins = op.kind == OpKind::kHold && Holder(op.numbers[0]) >= Holder::kPinningSource;
  return pins ? all.With(kRuntimeServices) : all;
}

Features Features::NeededBy(const Scenario& scenario) {
  Features needed;
  for (const Op& op : scenario.ops) needed = needed.WithNeedsOf(op);
  return needed;
}

void Features::Restrict(Scenario& scenario) const {
  for (Op& op : scenario.ops) {
    if (MakesReference(op.kind) && !has(Feature::kQueues)) op.numbers.at(QueueField(op.kind)) = 0;
    if (op.kind == OpKind::kTogether && !has(Feature::kThreads))
      op = {OpKind::kRepeat, {}, {1}, op.line};
  }
  std::erase_if(scenario.ops, [&](const Op& op) { return WithNeedsOf(op).bits_ != bits_; });
}

std::string_view Features::FirstMissing(Features other) const {
  static constexpr std::array kNames = {"objects",
                                        "immediates",
                                        "reference objects",
                                        "soft references",
                                        "weak references",
                                        "phantom references",
                                        "reference queues",
                                        "ephemerons",
                                        "finalizers",
                                        "weak handles",
                                        "pins",
                                        "more than one mutator",
                                        "a heap of known size",
                                        "Tenure's services for runtimes"};
  static_assert(kNames.size() == Bits().size());
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (other.bits_[i] && !bits_[i]) return kNames[i];
  }
  return {};
}

}  // namespace tenure::props
