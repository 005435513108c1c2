#include "tenure/fast/roots/native_objects.h"

#include <algorithm>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

namespace {

uint64_t WordsFor(uint64_t bytes) { return AlignUp(bytes, kGranuleBytes) / kGranuleBytes; }

}  // namespace

void NativeObjects::AddLayout(const Layout& layout, uint32_t fixed_bytes, WordHooks hooks) {
  const Lock lock(mutex_);
  types_.emplace(layout.id(), Type{layout.FixedBytes(), fixed_bytes, std::move(hooks)});
}

void NativeObjects::Add(Offset object, LayoutId layout) {
  const Lock lock(mutex_);
  const Type& type = types_.at(layout);
  (type.hooks.trace ? traced_ : young_).push_back({object, &type});
}

void NativeObjects::Trace(RootSink& sink, const std::function<void(Offset)>& begin) const {
  for (const Entry& entry : traced_) {
    begin(entry.object);
    entry.type->hooks.trace(BytesOf(entry), sink);
  }
}

void NativeObjects::Sweep(const std::function<Offset(Offset)>& resolve, bool young_only) {
  if (traced_.empty() && young_.empty() && old_.empty()) return;
  const Lock lock(mutex_);
  const auto sweep = [&](std::vector<Entry>& entries) {
    size_t kept = 0;
    for (const Entry entry : entries) {
      const Offset now = resolve(entry.object);
      if (now == 0) {
        MakeDue(entry);
      } else if (&entries == &young_ && !space_.RegionOf(now).IsYoung()) {
        old_.push_back({now, entry.type});
      } else {
        entries[kept++] = {now, entry.type};
      }
    }
    entries.resize(kept);
  };
  if (!young_only) sweep(old_);
  sweep(young_);
  sweep(traced_);
}

void NativeObjects::MakeDue(const Entry& entry) {
  if (!entry.type->hooks.destroy) return;
  const size_t first = due_.words.size();
  due_.types.push_back(entry.type);
  due_.words.resize(first + WordsFor(entry.type->bytes));
  std::ranges::copy(BytesOf(entry),
                    std::as_writable_bytes(std::span(due_.words).subspan(first)).begin());
  any_due_.Store(true, kRelaxed);
  space_.events().Add(Event::kDestructorDue);
}

void NativeObjects::ForEach(const std::function<void(Offset&)>& visit) {
  for (std::vector<Entry>* entries : {&traced_, &young_, &old_}) {
    for (Entry& entry : *entries) visit(entry.object);
  }
}

void NativeObjects::RunDestructors() {
  if (!HasDueDestructors()) return;
  const Lock running(running_mutex_);
  Lock lock(mutex_);
  while (!due_.types.empty()) {
    const Due due = std::exchange(due_, {});
    lock.unlock();
    std::span<const uint64_t> words = due.words;
    for (const Type* type : due.types) {
      type->hooks.destroy(std::as_bytes(words).first(type->bytes));
      words = words.subspan(WordsFor(type->bytes));
    }
    lock.lock();
  }
  // Release: pairs with the acquire in HasDueDestructors.
  any_due_.Store(false, kRelease);
}

}  // namespace tenure::fast::inline TENURE_BUILD
