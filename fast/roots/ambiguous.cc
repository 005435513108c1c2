#include "tenure/fast/roots/ambiguous.h"

#include <algorithm>
#include <cstring>

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {

namespace {

template <class Word, class Visit>
void ForEachAlignedWord(std::span<const std::byte> range, Visit visit) {
  const uint64_t skipped = -reinterpret_cast<uintptr_t>(range.data()) % sizeof(Word);
  for (uint64_t at = skipped; at + sizeof(Word) <= range.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &range[at], sizeof(word));
    visit(word);
  }
}

}  // namespace

// The inline paths turn a Value into an offset and then into an address, and the compiler may have
// kept any of the three.
void AmbiguousWords::Add(std::span<const std::byte> range, uint64_t tag) {
  const Objects& objects = space_.objects();
  const auto base = reinterpret_cast<uintptr_t>(objects.Address(0));
  ForEachAlignedWord<uint64_t>(range, [&](uint64_t word) {
    Consider(word - base, tag);
    Consider(word, tag);
  });
  if (objects.format().wide()) return;
  ForEachAlignedWord<uint32_t>(range, [&](uint32_t word) { Consider(objects.Decode(word), tag); });
}

void AmbiguousWords::Consider(Offset offset, uint64_t tag) {
  if (RegionIndexOf(offset, space_.region_shift()) >= space_.index_limit()) return;
  const Region& region = space_.RegionOf(offset);
  if (offset < region.top && !region.IsDead()) guesses_.push_back({offset, tag});
}

// Each region is walked once, and only as far as its last guess.
void AmbiguousWords::ForEachHit(const std::function<void(Offset, uint64_t)>& visit) {
  std::ranges::sort(guesses_, {}, &Guess::offset);
  for (auto next = guesses_.begin(); next != guesses_.end();) {
    const Region& region = space_.RegionOf(next->offset);
    const auto end = std::ranges::lower_bound(next, guesses_.end(), region.end, {}, &Guess::offset);
    const bool has_offsets = region.IsTenured() && !space_.coloured();
    const Window window = {has_offsets ? CardStart(CardIndexOf(next->offset)) : region.bottom,
                           std::prev(end)->offset + 1};
    ForEachObjectIn(space_, region, window, [&](Offset object, uint64_t header) {
      for (; next != end && next->offset < object + space_.objects().SizeOf(header); ++next) {
        if (next->offset < object || Objects::IsFiller(header)) continue;
        space_.events().Add(Event::kAmbiguousRoot);
        visit(object, next->tag);
      }
    });
    next = end;
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
