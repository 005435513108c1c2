// The theorem about spec/colours.h. edits/ also runs it on edited copies of the header.

#include <gtest/gtest.h>

#include "tenure/spec/proofs/engine/induction.h"
#include "tenure/spec/proofs/engine/search.h"
#include "tenure/spec/proofs/relocation.h"

namespace tenure::proofs {
namespace {

TEST(Colours, HideRelocation) {
  const RelocationModel model;
  const std::optional<Obligation> obligation = FindUnprovedObligation(model);
  if (!obligation) return;
  const std::optional<Execution> execution = FindViolation(model, 10);
  FAIL() << obligation->failure
         << (execution ? "\nCounterexample:\n" + execution->ToString()
                       : "\nNo short execution goes wrong.");
}

}  // namespace
}  // namespace tenure::proofs
