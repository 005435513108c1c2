#ifndef TENURE_TOOLS_CLI_SUMMARY_H_
#define TENURE_TOOLS_CLI_SUMMARY_H_

#include <optional>
#include <string>

#include "props/check/campaign.h"
#include "props/check/failure.h"

namespace tenure::cli {

// How `tenure check` closes.
struct Summary {
  // A run that saw no collection has shown nothing.
  bool passed() const { return !failure && result.tally.pauses > 0; }

  std::string Text() const;
  std::string Json() const;

  props::Campaign campaign;
  props::CampaignResult result;
  std::optional<props::Failure> failure = std::nullopt;
};

}  // namespace tenure::cli

#endif  // TENURE_TOOLS_CLI_SUMMARY_H_
