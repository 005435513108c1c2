#include "props/oracle/verdict.h"

#include <algorithm>
#include <functional>

namespace tenure::props {

std::string_view NameOf(Property property) {
  static constexpr EnumArray<Property, std::string_view> kNames = {
      {"Safety", "References", "Completeness", "Honest refusal", "Progress", "Metadata",
       "Expectation", "Crash"}};
  return kNames[property];
}

Tally& Tally::operator+=(const Tally& other) {
  cases += other.cases;
  operations += other.operations;
  skipped_operations += other.skipped_operations;
  pauses += other.pauses;
  scheduled_cases += other.scheduled_cases;
  switches += other.switches;
  stale_loads += other.stale_loads;
  std::ranges::transform(checks.values, other.checks.values, checks.values.begin(), std::plus());
  std::ranges::transform(events.values, other.events.values, events.values.begin(), std::plus());
  return *this;
}

}  // namespace tenure::props
