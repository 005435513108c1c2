#include "props/check/campaign.h"

#include <chrono>
#include <list>
#include <vector>

#include "props/check/isolation.h"
#include "props/generate/machine.h"

namespace tenure::props {
namespace {

using Clock = std::chrono::steady_clock;

// A heap that cannot be destroyed is used for a round of cases, which then has a process to itself.
bool RoundsEndProcesses(const Campaign& campaign) {
  const std::optional<Opaque>& opaque = campaign.targets.front().opaque;
  return opaque && !opaque->has_teardown;
}

// Each worker takes a whole round at a time, so that all do alike.
uint64_t CasesInRound(const Campaign& campaign) {
  constexpr uint64_t kCasesOnOneHeap = 50;
  return RoundsEndProcesses(campaign) ? kCasesOnOneHeap : campaign.targets.size();
}

uint64_t NextCase(const Campaign& campaign, uint64_t number) {
  const uint64_t round = CasesInRound(campaign);
  return number + 1 + ((number + 1) % round == 0 ? (campaign.jobs - 1) * round : 0);
}

bool IsWanted(const Campaign& campaign, uint64_t number, Clock::time_point start) {
  const bool first_trial = number == 0 && campaign.targets.front().opaque;
  return number < campaign.cases && (first_trial || Clock::now() - start < campaign.time);
}

// Rounds take the option sets in turn, and each set's first case shows that it collects at all.
Scenario OpaqueCase(const Campaign& campaign, const Opaque& opaque, uint64_t number,
                    uint64_t seed) {
  const uint64_t round = number / CasesInRound(campaign);
  const bool first = round < opaque.option_sets.size() && number % CasesInRound(campaign) == 0;
  Scenario scenario =
      first ? ReclamationTrial(opaque)
            : GenerateScenario(seed, campaign.targets.front().features, {Threading::kStepped});
  scenario.flags.clear();
  scenario.plugin_options = opaque.option_sets[round % opaque.option_sets.size()];
  return scenario;
}

Verdict Work(const Campaign& campaign, uint64_t first, Clock::time_point start, Board& board,
             RunConfig config) {
  config.verify = campaign.verify;
  for (uint64_t number = first; IsWanted(campaign, number, start);
       number = NextCase(campaign, number)) {
    board.case_number = number;
    const Case next(campaign, number);
    Verdict verdict = RunScenario(next.scenario, *next.target, config, board.tally);
    if (verdict.outcome != Outcome::kHeld && verdict.outcome != Outcome::kSkipped) return verdict;
    board.cases = board.tally.cases;
    board.operations = board.tally.operations;
    if (RoundsEndProcesses(campaign) && (number + 1) % CasesInRound(campaign) == 0) break;
  }
  return {};
}

}  // namespace

Case::Case(const Campaign& campaign, uint64_t case_number)
    : number(case_number), target(&campaign.targets[number % campaign.targets.size()]) {
  const uint64_t seed = campaign.seed * 0x9e37'79b9'7f4a'7c15 + number;
  scenario = target->opaque ? OpaqueCase(campaign, *target->opaque, number, seed)
                            : GenerateScenario(seed, target->features, campaign.threadings);
}

CampaignResult RunCampaign(const Campaign& campaign,
                           const std::function<void(CampaignProgress)>& on_progress) {
  const Clock::time_point start = Clock::now();
  std::list<Child> workers;
  const auto start_worker = [&](uint64_t first) {
    if (IsWanted(campaign, first, start))
      workers.emplace_back(std::bind_front(Work, campaign, first, start));
  };
  for (uint64_t job = 0; job < campaign.jobs; ++job) start_worker(job * CasesInRound(campaign));

  CampaignResult result;
  while (!workers.empty() && !result.failed_case) {
    std::vector<const Child*> running;
    CampaignProgress progress = {Clock::now() - start, result.tally.cases, result.tally.operations};
    for (const Child& worker : workers) {
      running.push_back(&worker);
      progress.cases += worker.board().cases;
      progress.operations += worker.board().operations;
    }
    if (on_progress) on_progress(progress);
    Child::AwaitAny(running);
    for (auto worker = workers.begin(); worker != workers.end() && !result.failed_case;) {
      const std::optional<Verdict> verdict = worker->Poll();
      if (!verdict) {
        ++worker;
        continue;
      }
      result.tally += worker->board().tally;
      const uint64_t last = worker->board().case_number;
      worker = workers.erase(worker);
      if (verdict->outcome != Outcome::kHeld) {
        result.failed_case.emplace(campaign, last);
        result.verdict = *verdict;
      } else if (RoundsEndProcesses(campaign)) {
        start_worker(NextCase(campaign, last));
      }
    }
  }

  for (Child& worker : workers) {
    worker.Kill();
    result.tally += worker.board().tally;
  }
  result.elapsed = Clock::now() - start;
  return result;
}

}  // namespace tenure::props
