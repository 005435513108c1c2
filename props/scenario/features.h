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
  kReferences,  // Of at least one of the next three kinds.
  kSoft,
  kWeak,
  kPhantom,
  kQueues,
  kEphemerons,
  kFinalizers,
  kWeakHandles,
  kPins,
  kThreads,
  kLimits,           // A size that is known, and a count of what is in use.
  kRuntimeServices,  // Special layouts, weak tables, roots that pin, external memory and the heap
                     // walk.
  kCount,
};

class Features {
 public:
  static Features All() { return Features(Bits().set()); }
  static Features NeededBy(const Scenario& scenario);

  Features() = default;

  // Takes out of a lenient scenario whatever needs more than these.
  void Restrict(Scenario& scenario) const;

  bool has(Feature feature) const { return bits_[static_cast<size_t>(feature)]; }
  Features With(Feature feature, bool present = true) const {
    return Features(Bits(bits_).set(static_cast<size_t>(feature), present));
  }
  // The name of one that `other` has and this lacks, or nothing.
  std::string_view FirstMissing(Features other) const;

 private:
  using Bits = std::bitset<static_cast<size_t>(Feature::kCount)>;

  explicit Features(Bits bits) : bits_(bits) {}
  Features WithNeedsOf(const Op& op) const;

  Bits bits_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCENARIO_FEATURES_H_
