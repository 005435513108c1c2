// Runs the oracle in a child process, so that a collector that crashes or hangs still ends in a
// verdict. The calling process must have no other threads.

#ifndef TENURE_PROPS_CHECK_ISOLATION_H_
#define TENURE_PROPS_CHECK_ISOLATION_H_

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "props/oracle/oracle.h"

namespace tenure::props {

// Memory that a child shares with its parent.
struct Board {
  Pulse pulse;
  std::atomic<uint64_t> case_number = 0;  // That it is working on.
  std::atomic<uint64_t> cases = 0;
  std::atomic<uint64_t> operations = 0;
  Tally tally;  // For the parent to read once the child has ended.
};

class Child {
 public:
  // Starts `body`, whose RunConfig beats the board's pulse and ends the child at a violation.
  // A `hasty` one takes it for a hang much sooner, and may be wrong.
  explicit Child(const std::function<Verdict(Board&, RunConfig)>& body, bool hasty = false);
  // Kills it if it still runs.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Returns when one of them may have ended, and otherwise soon.
  static void AwaitAny(std::span<const Child* const> children);
  // Nothing while it runs and gets on. Not to be called again after a verdict.
  std::optional<Verdict> Poll();
  Verdict Await();
  void Kill();

  const Board& board() const;

 private:
  struct Shared;
  using Clock = std::chrono::steady_clock;

  [[noreturn]] void End(const Verdict& verdict) const;
  // False at the end of the stream.
  bool ReadErrors();
  Verdict Reap();
  std::optional<Verdict> Diagnose();
  Verdict Violated(Property property, std::string message) const;

  const bool hasty_;
  Shared* shared_;
  pid_t pid_ = 0;  // 0 once reaped.
  int errors_ = -1;
  std::string error_text_;

  uint64_t beats_ = 0;
  Duration cpu_at_beat_ = {};
  Duration cpu_ = {};
  Clock::time_point last_beat_ = Clock::now();
  Clock::time_point last_stirred_ = Clock::now();
};

// RunScenario in a child.
Verdict RunIsolated(const Scenario& scenario, const Target& target, bool verify, Tally& tally,
                    bool hasty = false);

}  // namespace tenure::props

#endif  // TENURE_PROPS_CHECK_ISOLATION_H_
