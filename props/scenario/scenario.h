// A scenario: what a program does to a heap. docs/scenarios.md defines the `.gc` text of one.

#ifndef TENURE_PROPS_SCENARIO_SCENARIO_H_
#define TENURE_PROPS_SCENARIO_SCENARIO_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "props/scheduler/style.h"
#include "tenure/spec/options.h"
#include "tenure/spec/result.h"

namespace tenure::props {

// syntax.cc gives each one's spelling, and with it the order of its names and numbers.
enum class OpKind : uint8_t {
  kNew,
  kMake,
  kClone,
  kChurn,
  kSample,
  kSet,
  kDrop,
  kImmediate,
  kLookalike,
  kHold,
  kStore,
  kLoad,
  kSwap,
  kCas,
  kCopy,
  kFill,
  kRead,
  kRewrite,
  kHash,
  kBits,
  kReference,
  kEphemeron,
  kGet,
  kKey,
  kDequeue,
  kFinalizer,
  kRevive,
  kPin,
  kPinLoad,
  kUnpin,
  kWeakHandle,
  kWeakEntry,
  kWeakLoad,
  kWeakRelease,
  kThread,
  kDetach,
  kTogether,
  kRepeat,
  kEnd,
  kPoll,
  kGc,
  kMark,
  kMarkStep,
  kMarkRelease,
  kRefine,
  kInjectCopyFailure,
  kInjectOff,
  kListen,
  kInspect,
  kWalk,
  kExternal,
  kExpectNull,
  kExpectObject,
  kExpectSame,
  kExpectCleared,
  kExpectUncleared,
  kExpectUsedBelow,
  kExpectOom,
};

// An index into Scenario::names. One name may stand for a root, a pin and a weak handle at once.
using Name = uint32_t;
inline constexpr Name kNull = 0;

// Where the runtime keeps a root.
enum class Holder : uint8_t { kHandle, kLocal, kSource, kPinningSource, kRange };

// What `make` asks of a layout. An object that is traced keeps its slots outside the heap, and has
// a destructor too.
enum class Trait : uint8_t { kPlain, kImmovable, kDestructor, kTraced, kImmovableTraced };

inline constexpr uint64_t kMaxThread = 1023;
inline constexpr uint64_t kMaxQueue = 1023;
// Leaves room for three tag bits in a narrow slot.
inline constexpr uint64_t kMaxImmediate = (uint64_t{1} << 29) - 1;

struct Op {
  friend bool operator==(const Op& a, const Op& b) {
    return a.kind == b.kind && a.names == b.names && a.numbers == b.numbers;
  }

  OpKind kind = OpKind::kPoll;
  // Both in the order of the spelling. A choice between words is a number, and so is a field that
  // was left out, which is 0.
  std::array<Name, 3> names = {};
  std::array<uint64_t, 5> numbers = {};
  uint32_t line = 0;
};

constexpr bool OpensBlock(OpKind kind) {
  return kind == OpKind::kRepeat || kind == OpKind::kTogether;
}

struct Scenario {
  friend bool operator==(const Scenario&, const Scenario&) = default;

  std::vector<std::string> only;   // Empty for every collector.
  std::vector<std::string> flags;  // Of the heap.
  std::string plugin_options;      // For a plug-in, which takes these instead.
  // Lines that cannot be run are skipped and counted, so that any line can be deleted.
  bool lenient = false;
  // Threads are the system's to schedule, even where the seeded scheduler could do it.
  bool free_schedule = false;
  uint64_t schedule_seed = 0;
  ScheduleStyle schedule_style = {};

  std::vector<std::string> names = {"null"};
  std::vector<Op> ops;
};

// The error starts with "FILE:LINE: ".
Result<Scenario> ParseScenario(std::string_view text, std::string_view file);
Result<Scenario> ReadScenario(const std::string& file);

// Its flags, over defaults that depend on neither the machine nor the time.
Result<Options> OptionsOf(const Scenario& scenario);
// The flags with which a scenario gets these options.
std::vector<std::string> FlagsOf(const Options& options);

// Text that parses to the same operations.
std::string Print(const Scenario& scenario);
std::string Print(const Scenario& scenario, const Op& op);

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCENARIO_SCENARIO_H_
