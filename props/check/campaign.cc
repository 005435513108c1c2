#include "props/check/campaign.h"

#include <chrono>
#include <deque>
#include <vector>

#include "props/check/isolation.h"
#include "props/generate/machine.h"

namespace tenure::props {
namespace {

using Clock = std::chrono::steady_clock;

// Each worker takes a whole round of the targets at a time, so that all do alike.
uint64_t NextCase(const Campaign& campaign, uint64_t number) {
  const uint64_t round = campaign.targets.size();
  return number + 1 + ((number + 1) % round == 0 ? (campaign.jobs - 1) * round : 0);
}

Verdict Work(const Campaign& campaign, uint64_t job, Clock::time_point start, Board& board,
             RunConfig config) {
  config.verify = campaign.verify;
  for (uint64_t number = job * campaign.targets.size();
       number < campaign.cases && Clock::now() - start < campaign.time;
       number = NextCase(campaign, number)) {
    board.case_number = number;
    const Case next(campaign, number);
    Verdict verdict = RunScenario(next.scenario, *next.target, config, board.tally);
    if (verdict.outcome != Outcome::kHeld && verdict.outcome != Outcome::kSkipped) return verdict;
    board.cases = board.tally.cases;
    board.operations = board.tally.operations;
  }
  return {};
}

}  // namespace

Case::Case(const Campaign& campaign, uint64_t case_number)
    : number(case_number),
      target(&campaign.targets[number % campaign.targets.size()]),
      scenario(GenerateScenario(campaign.seed * 0x9e37'79b9'7f4a'7c15 + number, target->features,
                                campaign.threadings)) {}

CampaignResult RunCampaign(const Campaign& campaign,
                           const std::function<void(CampaignProgress)>& on_progress) {
  const Clock::time_point start = Clock::now();
  std::deque<Child> workers;
  std::vector<Child*> running;
  running.reserve(campaign.jobs);
  for (uint64_t job = 0; job < campaign.jobs; ++job) {
    running.push_back(&workers.emplace_back(std::bind_front(Work, campaign, job, start)));
  }

  CampaignResult result;
  while (!running.empty() && !result.failed_case) {
    Child::AwaitAny(running);
    std::erase_if(running, [&](Child* worker) {
      std::optional<Verdict> verdict = worker->Poll();
      if (verdict && verdict->outcome != Outcome::kHeld && !result.failed_case) {
        result.failed_case.emplace(campaign, worker->board().case_number);
        result.verdict = *verdict;
      }
      return verdict.has_value();
    });
    CampaignProgress progress = {Clock::now() - start, 0, 0};
    for (const Child& worker : workers) {
      progress.cases += worker.board().cases;
      progress.operations += worker.board().operations;
    }
    if (on_progress) on_progress(progress);
  }

  for (Child& worker : workers) {
    worker.Kill();
    result.tally += worker.board().tally;
  }
  result.elapsed = Clock::now() - start;
  return result;
}

}  // namespace tenure::props
