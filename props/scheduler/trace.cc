#include "props/scheduler/trace.h"

#include <execinfo.h>

#include <algorithm>
#include <map>
#include <span>

#include "absl/debugging/symbolize.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace tenure::props {

std::string Trace::Text() const {
  static constexpr std::array kVerbs = {"loads", "stores", "modifies", "locks", "has unlocked"};
  std::map<const void*, size_t> numbers;
  std::string text;
  for (uint64_t i = steps_ - std::min(steps_, kKept); i < steps_; ++i) {
    const Step& step = last_[i % kKept];
    absl::StrAppendFormat(&text, "  %d: thread %d %s #%d\n", i, step.thread,
                          kVerbs.at(static_cast<size_t>(step.access)),
                          numbers.try_emplace(step.address, numbers.size()).first->second);
  }
  return text;
}

std::string StackText() {
  std::array<void*, 24> frames = {};
  const int depth = backtrace(frames.data(), frames.size());
  std::string text;
  for (void* frame : std::span(frames).first(depth)) {
    std::array<char, 256> name = {};
    // A return address can lie just past its function.
    if (!absl::Symbolize(static_cast<char*>(frame) - 1, name.data(), name.size())) continue;
    if (absl::StrContains(name.data(), "SeededScheduler") ||
        absl::StrContains(name.data(), "StackText") || absl::StrContains(name.data(), "Fiber")) {
      continue;
    }
    absl::StrAppendFormat(&text, "    %s\n", name.data());
  }
  return text;
}

}  // namespace tenure::props
