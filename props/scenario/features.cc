#include "props/scenario/features.h"

#include <array>

#include "props/scenario/syntax.h"

namespace tenure::props {

Features Features::NeededBy(const Scenario& scenario) {
  Features needed;
  for (const Op& op : scenario.ops) needed = needed.With(SyntaxOf(op.kind).needs);
  return needed;
}

std::string_view Features::FirstMissing(Features other) const {
  static constexpr std::array kNames = {"objects",    "immediates",           "reference objects",
                                        "ephemerons", "finalizers",           "weak handles",
                                        "pins",       "more than one mutator"};
  static_assert(kNames.size() == Bits().size());
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (other.bits_[i] && !bits_[i]) return kNames[i];
  }
  return {};
}

}  // namespace tenure::props
