// The seeded scheduler behind the checked build's synchronisation. Threads run one at a time, and
// a seed decides at which atomic operations and locks they switch, so a run can be replayed.
//
//   ScheduleReport report = RunScheduled({.seed = 7}, [] {
//     auto heap = G1Heap<>::Create(options).value();    // Its threads are scheduled too.
//     RunTogether({first_mutator, second_mutator});
//   });
//
// Every order that it explores is sequentially consistent; weaker ones are left to TSan and the
// proofs. A scheduled thread must not wait for another by any means but fast/sync and RunTogether.

#ifndef TENURE_PROPS_SCHEDULER_SCHEDULER_H_
#define TENURE_PROPS_SCHEDULER_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tenure/spec/result.h"

namespace tenure::props {

enum class Strategy : uint8_t {
  kBySeed,  // One of the others.
  kRandom,  // At the end of each turn, any thread that can run.
  // PCT (Burckhardt and others, 2010): always the thread of highest priority, which at the end of
  // its turn becomes the lowest. It finds orders in which one thread is held back for long.
  kPriorities,
};

struct Schedule {
  uint64_t seed = 0;
  Strategy strategy = Strategy::kBySeed;
  // The mean length of a turn, in loads and stores. With 0, the seed decides.
  uint64_t mean_turn = 0;
  // So many steps without a call to NoteProgress are a livelock.
  uint64_t patience = 200'000'000;
};

struct ScheduleReport {
  // A deadlock or a livelock, with each thread's stack and the last steps.
  std::optional<Error> failure;
  uint64_t steps = 0;
  uint64_t switches = 0;
  uint64_t fingerprint = 0;  // Of where the switches came and whom they chose.
};

// Runs `body` on a new thread, until it and all threads started from it have ended. The first
// exception that ends one of them is then thrown again here.
//
// After a failure the threads never run again, and what they own is never freed.
ScheduleReport RunScheduled(const Schedule& schedule, std::function<void()> body);

// Runs each body on a thread of its own, and waits for all. The threads are scheduled if the caller
// is, and ordinary otherwise. A caller that is a mutator must be Blocking.
void RunTogether(const std::vector<std::function<void()>>& bodies);

// Says that an operation has ended. Does nothing on a thread that is not scheduled.
void NoteProgress();

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_SCHEDULER_H_
