// All that decides a schedule, besides its seed.

#ifndef TENURE_PROPS_SCHEDULER_STYLE_H_
#define TENURE_PROPS_SCHEDULER_STYLE_H_

#include <array>
#include <cstdint>

namespace tenure::props {

enum class Strategy : uint8_t {
  // PCT (Burckhardt and others, 2010): always the thread of highest priority, which at the end of
  // its turn becomes the lowest. It finds orders in which one thread is held back for long.
  kPriorities,
  kRandom,  // At the end of each turn, any thread that can run.
};

// How far a thread's atomic stores may lag behind it.
enum class Buffering : uint8_t {
  kNone,          // Sequential consistency.
  kTotalOrder,    // They become visible in order, and before its next lock or exchange, as on x86.
  kPartialOrder,  // In any order, but that a release waits for all before it.
};

// As a scenario spells them.
inline constexpr std::array kStrategyNames = {"pct", "random"};
inline constexpr std::array kBufferingNames = {"none", "tso", "pso"};

// Turns and delays are counted in steps. Each order of magnitude up to the longest is about as
// likely as the next, since a race needs a short turn of one thread and a long one of another.
struct ScheduleStyle {
  // Well short of any patience, so that a thread that spins for a turn is no livelock.
  static constexpr uint64_t kMostSteps = 1 << 16;

  friend bool operator==(const ScheduleStyle&, const ScheduleStyle&) = default;

  Strategy strategy = Strategy::kPriorities;
  uint64_t longest_turn = 256;
  Buffering buffering = Buffering::kNone;
  uint64_t longest_delay = 256;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_STYLE_H_
