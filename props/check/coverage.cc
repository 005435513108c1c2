#include "props/check/coverage.h"

namespace tenure::props {

std::string_view Coverage::status() const {
  if (count > 0) return "checked";
  return skipped_because.empty() ? "never reached" : "skipped";
}

std::vector<Coverage> PropertyCoverage(const Tally& tally, const Target& target, bool verify) {
  std::vector<Coverage> all;
  for (size_t i = 0; i <= static_cast<size_t>(Property::kMetadata); ++i) {
    const auto property = static_cast<Property>(i);
    all.push_back({NameOf(property), tally.checks[property]});
  }
  const Features& has = target.features;
  if (!has.has(Feature::kReferences) && !has.has(Feature::kEphemerons) &&
      !has.has(Feature::kFinalizers)) {
    all[static_cast<size_t>(Property::kReferences)].skipped_because = "the collector declares none";
  }
  if (!verify) all.back().skipped_because = "the verifier is turned off";
  if (!target.has_verifier) all.back().skipped_because = "the collector has no verifier";
  return all;
}

std::vector<Coverage> EventCoverage(const Tally& tally, const Target& target) {
  std::vector<Coverage> all;
  if (target.opaque) return all;
  for (size_t i = 0; i < static_cast<size_t>(Event::kCount); ++i) {
    const auto event = static_cast<Event>(i);
    all.push_back({NameOf(event), tally.events[event],
                   target.events[event] ? "" : "the collector has no such path"});
  }
  return all;
}

}  // namespace tenure::props
