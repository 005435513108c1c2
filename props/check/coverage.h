// What a run checked, and what it did not.

#ifndef TENURE_PROPS_CHECK_COVERAGE_H_
#define TENURE_PROPS_CHECK_COVERAGE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "props/oracle/verdict.h"
#include "props/subject/subject.h"

namespace tenure::props {

struct Coverage {
  // "checked", "skipped" or "never reached".
  std::string_view status() const;

  std::string_view name;
  uint64_t count = 0;
  std::string_view skipped_because = {};
};

std::vector<Coverage> PropertyCoverage(const Tally& tally, const Target& target, bool verify);
std::vector<Coverage> EventCoverage(const Tally& tally, const Target& target);

}  // namespace tenure::props

#endif  // TENURE_PROPS_CHECK_COVERAGE_H_
