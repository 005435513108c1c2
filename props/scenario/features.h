#ifndef TENURE_PROPS_SCENARIO_FEATURES_H_
#define TENURE_PROPS_SCENARIO_FEATURES_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "props/scenario/scenario.h"

namespace tenure::props {

// What a collector may lack. It is asked only for what it has.
enum class Feature : uint8_t {
  kObjects,  // Every collector has these.
  kImmediates,
  kReferences,
  kEphemerons,
  kFinalizers,
  kWeakHandles,
  kPins,
  kThreads,
  kCount,
};

class Features {
 public:
  static Features All() { return Features(Bits().set()); }
  static Features NeededBy(const Scenario& scenario);

  Features() = default;

  bool has(Feature feature) const { return bits_[static_cast<size_t>(feature)]; }
  Features With(Feature feature, bool present = true) const {
    return Features(Bits(bits_).set(static_cast<size_t>(feature), present));
  }
  // The name of one that `other` has and this lacks, or nothing.
  std::string_view FirstMissing(Features other) const;

 private:
  using Bits = std::bitset<static_cast<size_t>(Feature::kCount)>;

  explicit Features(Bits bits) : bits_(bits) {}

  Bits bits_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCENARIO_FEATURES_H_
