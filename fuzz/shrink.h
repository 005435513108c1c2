#ifndef TENURE_FUZZ_SHRINK_H_
#define TENURE_FUZZ_SHRINK_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "props/subject/subject.h"

namespace tenure::fuzz {

// A smaller input that still fails, be it by a violation, a sanitizer's report, a leak or a hang.
// Nothing if `text` does not fail. The process must have no other threads.
std::optional<std::string> ShrinkInput(std::string_view text,
                                       std::span<const props::Target> targets);

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_SHRINK_H_
