// The seeded scheduler behind the checked build's synchronisation. Threads run one at a time, and
// a seed decides at which atomic operations and locks they switch, and how long each store stays in
// its thread's buffer, so a run can be replayed.
//
//   ScheduleReport report = RunScheduled({.seed = 7}, [] {
//     auto heap = G1Heap<>::Create(options).value();    // Its threads are scheduled too.
//     RunTogether({first_mutator, second_mutator});
//   });
//
// Scheduled threads are fibers of the caller's thread. They must not wait for one another by any
// means but fast/sync and RunTogether.

#ifndef TENURE_PROPS_SCHEDULER_SCHEDULER_H_
#define TENURE_PROPS_SCHEDULER_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "props/scheduler/style.h"
#include "tenure/spec/result.h"

namespace tenure::props {

struct Schedule {
  uint64_t seed = 0;
  ScheduleStyle style = {};
  // So many steps without a call to NoteProgress are a livelock.
  uint64_t patience = 200'000'000;
};

struct ScheduleReport {
  // A deadlock or a livelock, with each thread's stack and the last steps.
  std::optional<Error> failure;
  uint64_t steps = 0;
  uint64_t switches = 0;
  uint64_t stale_loads = 0;  // That missed a store which was still in another thread's buffer.
  uint64_t fingerprint = 0;  // Of where the switches came and whom they chose.
};

// Runs `body` as a scheduled thread, until it and all threads started from it have ended. The first
// exception that ends one of them is then thrown again here.
//
// After a failure the threads never run again, and what they own is never freed.
ScheduleReport RunScheduled(const Schedule& schedule, std::function<void()> body);

// Runs each body on a thread of its own, and waits for all. The threads are scheduled if the caller
// is, and ordinary otherwise. A caller that is a mutator must be Blocking.
void RunTogether(const std::vector<std::function<void()>>& bodies);

// Says that an operation has ended. Does nothing on a thread that is not scheduled.
void NoteProgress();

// The rest are for a checker that runs on the scheduled threads, beside the code that it checks.
namespace scheduled {

// From here on, the choices depend on `seed` and the schedule's own, and not on those made so far.
void Reseed(uint64_t seed);
// For a thread that is waiting for another.
void EndTurn();
// Makes every delayed store visible, for data that the checker itself takes between threads.
void CommitStores();
// Runs `look` with no steps and no switch. Its loads see the newest stores. It must not lock.
void Unobserved(absl::FunctionRef<void()> look);
// Until this thread ends, `look` runs unobserved whenever it is about to be switched out.
void BeforeEachSwitch(std::function<void()> look);

}  // namespace scheduled
}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_SCHEDULER_H_
