// G1 with a fault at the end of each full collection, for testing what becomes of a finding.
// TENURE_PLANTED_FAULT chooses it.

#include <cstdlib>
#include <ctime>
#include <memory>
#include <string_view>

#include "fuzz/targets.h"
#include "props/subject/targets.h"

namespace tenure::fuzz {
namespace {

char* volatile escaped = nullptr;
// So late that the input is a mutated one, whose time-out libFuzzer reports differently.
int collections_until_slow = 300;

void Misbehave(std::string_view fault, const props::View& view) {
  if (fault == "damage") {
    view.ForEachObject([&](const props::Sighting& object) {
      view.VisitPayload(object, [](std::span<std::byte> bytes, uint64_t) { bytes[0] = ~bytes[0]; });
    });
  } else if (fault == "overflow") {
    const auto buffer = std::make_unique<char[]>(4);
    escaped = buffer.get();
    escaped[4] = 0;
  } else if (fault == "leak") {
    for (int i = 0; i < 2; ++i) escaped = new char;
  } else if (fault == "slow" && --collections_until_slow == 0) {
    // Longer than a time-out of one second may take to strike, and shorter than a livelock.
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC * 9 / 4;) {
    }
  } else if (fault == "hang") {
    while (escaped == nullptr) {
    }
  }
}

}  // namespace

std::vector<props::Target> FuzzedTargets() {
  const char* fault = std::getenv("TENURE_PLANTED_FAULT");
  std::vector<props::Target> targets = props::CheckedTargets();
  if (fault == nullptr) return targets;
  for (props::Target& target : targets) {
    target.create = [fault, create = target.create](props::Setup setup) {
      setup.on_pause = [fault, judge = setup.on_pause](PauseKind kind, Cause cause,
                                                       const props::View& view) {
        if (kind == PauseKind::kFull) Misbehave(fault, view);
        judge(kind, cause, view);
      };
      return create(std::move(setup));
    };
  }
  return targets;
}

}  // namespace tenure::fuzz
