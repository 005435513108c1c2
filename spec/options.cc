// Checks options and chooses their defaults.

#include "tenure/spec/options.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/str_format.h"
#include "tenure/spec/flags.h"
#include "tenure/spec/host.h"

namespace tenure {
namespace {

using Field = uint64_t Options::*;
using flags::SizeText;

constexpr uint64_t kMinRegions = 8;
constexpr uint64_t kMaxRegions = uint64_t{1} << 20;

// "MaxHeapSize (-Xmx) 64m"
std::string Describe(const Options& options, Field field) {
  const flags::Number& flag = *std::ranges::find(flags::kNumbers, field, &flags::Number::field);
  return flags::Title(flag) + " " + flags::ValueText(flag, options.*field);
}

std::optional<Error> CheckRanges(const Options& options) {
  const Options defaults;
  for (const flags::Number& flag : flags::kNumbers) {
    const uint64_t value = options.*flag.field;
    if (value == defaults.*flag.field || (value >= flag.min && value <= flag.max)) continue;
    return flags::RangeError(flag, flags::ValueText(flag, value));
  }
  if (options.region_bytes != 0 && !std::has_single_bit(options.region_bytes)) {
    return Error{absl::StrFormat(
        "%s must be a power of two from %s to %s", Describe(options, &Options::region_bytes),
        SizeText(flags::kMinRegionBytes), SizeText(flags::kMaxRegionBytes))};
  }
  return std::nullopt;
}

std::optional<Error> CheckReach(const Options& options, SlotFormat format) {
  for (const Field field :
       {&Options::max_heap_bytes, &Options::initial_heap_bytes, &Options::min_heap_bytes}) {
    if (options.*field <= format.reach()) continue;
    return Error{absl::StrFormat("%s is more than the %s that these slots reach; use wide slots",
                                 Describe(options, field), SizeText(format.reach()))};
  }
  return std::nullopt;
}

std::optional<Error> CheckOrders(const Options& options) {
  static constexpr auto kOrders = std::to_array<std::pair<Field, Field>>({
      {&Options::min_heap_bytes, &Options::max_heap_bytes},
      {&Options::initial_heap_bytes, &Options::max_heap_bytes},
      {&Options::min_heap_bytes, &Options::initial_heap_bytes},
      {&Options::min_heap_free_percent, &Options::max_heap_free_percent},
      {&Options::min_young_percent, &Options::max_young_percent},
  });
  for (const auto& [low, high] : kOrders) {
    if (options.*low <= options.*high) continue;
    return Error{
        absl::StrFormat("%s must be at most %s", Describe(options, low), Describe(options, high))};
  }
  if (options.pause_interval_ms <= options.max_pause_ms) {
    return Error{absl::StrFormat("%s must be more than %s",
                                 Describe(options, &Options::pause_interval_ms),
                                 Describe(options, &Options::max_pause_ms))};
  }
  return std::nullopt;
}

std::optional<Error> CheckRegionCount(const Options& options) {
  const uint64_t regions = options.max_heap_bytes / options.region_bytes;
  if (regions >= kMinRegions && regions <= kMaxRegions) return std::nullopt;
  return Error{absl::StrFormat("%s and %s give %d regions; a heap has from %d to %d",
                               Describe(options, &Options::max_heap_bytes),
                               Describe(options, &Options::region_bytes), regions, kMinRegions,
                               kMaxRegions)};
}

uint64_t DefaultMaxHeap(const Host& host, const Options& options, SlotFormat format) {
  const uint64_t region = options.region_bytes;
  const uint64_t share =
      region == 0 ? host.memory_bytes / 4
                  : std::clamp(host.memory_bytes / 4, kMinRegions * region, kMaxRegions * region);
  return std::max(
      {std::min(share, format.reach()), options.initial_heap_bytes, options.min_heap_bytes});
}

uint64_t DefaultRegion(uint64_t max_heap_bytes) {
  constexpr uint64_t kAimedRegions = 2048;
  constexpr uint64_t kFewestRegions = 16;
  const uint64_t aimed = std::clamp(std::bit_ceil(max_heap_bytes / kAimedRegions), kMB, 32 * kMB);
  const uint64_t smallest = std::bit_ceil(AlignUp(max_heap_bytes, kMaxRegions) / kMaxRegions);
  return std::max({std::min(aimed, std::bit_floor(max_heap_bytes / kFewestRegions)), smallest,
                   flags::kMinRegionBytes});
}

void ChooseSizes(const Host& host, Options& options, SlotFormat format) {
  uint64_t& max = options.max_heap_bytes;
  uint64_t& initial = options.initial_heap_bytes;
  uint64_t& min = options.min_heap_bytes;
  uint64_t& region = options.region_bytes;
  if (max == 0) max = DefaultMaxHeap(host, options, format);
  if (region == 0) region = DefaultRegion(max);
  if (min == 0) min = std::min({std::max(8 * kMB, 4 * region), initial == 0 ? max : initial, max});
  if (initial == 0) initial = std::min(std::max(host.memory_bytes / 64, min), max);
}

void RoundSizes(Options& options) {
  for (uint64_t* size :
       {&options.max_heap_bytes, &options.initial_heap_bytes, &options.min_heap_bytes}) {
    *size = AlignUp(*size, options.region_bytes);
  }
  options.tlab_bytes =
      std::min(AlignUp(options.tlab_bytes, kGranuleBytes), options.region_bytes / 2);
}

void ChooseThreads(const Host& host, Options& options) {
  // Past this many CPUs, workers contend more than they help, so only five in eight get one.
  constexpr uint64_t kFullyUsed = 8;
  if (options.parallel_threads == 0) {
    const uint64_t wanted =
        host.cpus <= kFullyUsed ? host.cpus : kFullyUsed + (host.cpus - kFullyUsed) * 5 / 8;
    options.parallel_threads = std::min(wanted, flags::kMaxThreads);
  }
  if (options.concurrent_threads == 0) {
    options.concurrent_threads = std::max<uint64_t>((options.parallel_threads + 2) / 4, 1);
  }
}

}  // namespace

Result<Options> ResolveFor(const Host& host, Options options, SlotFormat format) {
  if (auto error = CheckRanges(options)) return *std::move(error);
  if (auto error = CheckReach(options, format)) return *std::move(error);
  ChooseSizes(host, options, format);
  ChooseThreads(host, options);
  if (options.pause_interval_ms == 0) options.pause_interval_ms = options.max_pause_ms + 1;
  if (auto error = CheckOrders(options)) return *std::move(error);
  RoundSizes(options);
  if (auto error = CheckRegionCount(options)) return *std::move(error);
  return options;
}

Result<Options> Options::Resolve(SlotFormat format) const {
  return ResolveFor(Host::Current(), *this, format);
}

}  // namespace tenure
