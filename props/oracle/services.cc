// The lines that walk the heap and count external memory.

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "props/oracle/interpreter.h"

namespace tenure::props {

void Interpreter::Walk() {
  const Judge::Attempt attempt = judge_.BeginAttempt();
  absl::flat_hash_set<RawWord> live;
  uint64_t others = 0;
  actor_->ForEachLiveObject([&](RawWord word) {
    if (!judge_.IsLive(word) || !live.insert(word).second) ++others;
  });
  // Another thread may be about to adopt a new object, and may have collected since.
  if (lane_ != nullptr) return;
  const Judge::Census& census = judge_.last_full();
  if (judge_.CollectedFullySince(attempt) && live.size() == census.objects &&
      (others == 0 || !census.exact))
    return;
  Violate(Property::kCompleteness,
          absl::StrFormat("the walk visited %d of the %d live objects, and %d more", live.size(),
                          census.objects, others));
}

void Interpreter::AddExternal(uint64_t bytes) {
  constexpr uint64_t kMostAtOnce = uint64_t{1} << 40;
  bytes = std::min(bytes, kMostAtOnce);
  const uint64_t examinations = judge_.examinations();
  actor_->AddExternalBytes(bytes);
  const uint64_t total = model_.external_bytes += bytes;
  uint64_t& floor = model_.external_floor;
  if (lane_ != nullptr) {
    floor = UINT64_MAX;
    return;
  }
  const Options& options = stage_.subject.options();
  if (judge_.examinations() != examinations) floor = total;
  if (total > floor &&
      total - floor > std::max({options.external_step_bytes, floor, options.max_heap_bytes})) {
    Violate(Property::kCompleteness,
            absl::StrFormat("external memory has grown from %d bytes to %d with no collection",
                            floor, total));
  }
  if (const uint64_t counted = stage_.subject.stats().external_bytes; counted != total) {
    Violate(Property::kMetadata,
            absl::StrFormat("%d external bytes are counted, and %d are held", counted, total));
  }
}

void Interpreter::RemoveExternal(uint64_t bytes) {
  bytes = std::min(bytes, model_.external_bytes);
  model_.external_bytes -= bytes;
  stage_.subject.RemoveExternalBytes(bytes);
  if (lane_ == nullptr)
    model_.external_floor = std::min(model_.external_floor, model_.external_bytes);
}

}  // namespace tenure::props
