// Generates cases and runs them in worker processes, until one fails or enough have held.

#ifndef TENURE_PROPS_CHECK_CAMPAIGN_H_
#define TENURE_PROPS_CHECK_CAMPAIGN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "props/generate/configuration.h"
#include "props/oracle/verdict.h"
#include "props/scenario/scenario.h"
#include "props/subject/subject.h"

namespace tenure::props {

struct Campaign {
  // The cases take these in turn. An opaque one stands alone.
  std::span<const Target> targets;
  uint64_t seed = 0;
  // It ends at whichever comes first.
  uint64_t cases = UINT64_MAX;
  Duration time = Duration::max();
  uint64_t jobs = 1;
  bool verify = true;
  std::vector<Threading> threadings = {};  // Empty for all.
};

// Decided by the campaign's seed, its targets, its threadings and the number alone.
struct Case {
  Case(const Campaign& campaign, uint64_t case_number);

  uint64_t number;
  const Target* target;
  Scenario scenario;
};

struct CampaignProgress {
  Duration elapsed;
  uint64_t cases;
  uint64_t operations;
};

struct CampaignResult {
  Tally tally;
  Duration elapsed = {};
  std::optional<Case> failed_case;
  Verdict verdict;  // Of that case.
};

CampaignResult RunCampaign(const Campaign& campaign,
                           const std::function<void(CampaignProgress)>& on_progress = {});

}  // namespace tenure::props

#endif  // TENURE_PROPS_CHECK_CAMPAIGN_H_
