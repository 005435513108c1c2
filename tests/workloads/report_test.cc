#include <gmock/gmock.h>

#include "bench/command.h"

namespace tenure::bench {
namespace {

using std::chrono::milliseconds;
using testing::EndsWith;

TEST(ReportTest, CountsPausesUpToTheGoalAndRanksThem) {
  Report report;
  for (int length = 250; length > 0; --length) report.pauses.emplace_back(milliseconds(length));
  EXPECT_THAT(
      ToJson(report, milliseconds(10)),
      EndsWith(
          R"("pauses":250,"pauses_within_goal":10,"pause_p99_ms":248.00,"pause_max_ms":250.00})"));
}

TEST(ReportTest, AllowsARunWithNoPause) {
  EXPECT_THAT(
      ToJson({}, milliseconds(10)),
      EndsWith(R"("pauses":0,"pauses_within_goal":0,"pause_p99_ms":0.00,"pause_max_ms":0.00})"));
}

}  // namespace
}  // namespace tenure::bench
