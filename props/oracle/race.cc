#include "props/oracle/race.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {

using Kind = Race::Writing::Kind;

Race::Race(Model& model, Judge& judge, size_t threads)
    : model_(model), judge_(judge), threads_(threads, {.clock = Clock(threads)}) {}

Race::History* Race::HistoryOf(Word& slot) {
  const auto found = histories_.find(&slot);
  return found == histories_.end() ? nullptr : &found->second;
}

void Race::Refresh() {
  if (examinations_ != judge_.examinations()) histories_.clear();
  examinations_ = judge_.examinations();
}

Word Race::Write(size_t thread, Actor& actor, const Op& op, const Writing& writing,
                 absl::FunctionRef<RawWord()> call) {
  Refresh();
  LookAtOthers(thread, actor, writing.target);
  LookAtOthers(thread, actor, writing.source);
  Thread& self = threads_[thread];
  self.op = &op;
  self.actor = &actor;
  self.writing = writing;
  self.began = ++now_;

  const RawWord result = call();

  Look(thread, actor, writing.target);
  Word found = 0;
  for (uint64_t i = 0; i < writing.target.count && !judge_.stopped(); ++i) {
    found = Conclude(thread, i, result);
  }
  self.op = nullptr;
  self.clock[thread] = now_;
  return found;
}

// Only where it matters who came first. The rest can wait until another line begins there.
void Race::OnSwitchOut(size_t thread) {
  const Thread& self = threads_[thread];
  if (self.op == nullptr) return;
  for (const Thread& other : threads_) {
    if (&other == &self || other.op == nullptr) continue;
    Look(thread, *self.actor, other.writing.target);
    Look(thread, *self.actor, other.writing.source);
  }
}

void Race::LookAtOthers(size_t thread, Actor& actor, SlotRange range) {
  for (size_t other = 0; other < threads_.size(); ++other) {
    if (other != thread && threads_[other].op != nullptr) Look(other, actor, range);
  }
}

void Race::Look(size_t writer, Actor& actor, SlotRange range) {
  const SlotRange target = threads_[writer].writing.target;
  if (target.object != range.object) return;
  const uint64_t end = std::min(target.first + target.count, range.first + range.count);
  scheduled::Unobserved([&] {
    for (uint64_t i = std::max(target.first, range.first); i < end && !judge_.stopped(); ++i) {
      const RawWord seen = actor.LoadFrom(model_.RawOf(target.object), i);
      if (seen != model_.RawOf(SlotAt(target.object, i))) Enter(writer, i - target.first, seen);
    }
  });
}

void Race::Enter(size_t writer, uint64_t index, RawWord seen) {
  const Thread& self = threads_[writer];
  const Writing& writing = self.writing;
  Word& slot = SlotAt(writing.target.object, writing.target.first + index);
  const std::optional<Word> value = ValueToWrite(writer, index, seen);
  if (!value) {
    return Violate(writer, index,
                   absl::StrFormat("was given %#x, which this line had no way to write", seen));
  }
  if (writing.kind == Kind::kCompareExchange && !Same(slot, writing.expected)) {
    return Violate(writer, index, "was set, though by then it held " + model_.Describe(slot));
  }
  History& history = histories_[&slot];
  if (history.entries.empty()) {
    history = {.entries = {{slot}}, .last_read = decltype(history.last_read)(threads_.size())};
  }
  if (std::ranges::count(SinceLineBegan(writer, history).subspan(1), writer, &Entry::thread) > 0) {
    return Violate(writer, index, "was written twice");
  }
  Entry& entry = history.entries.emplace_back(*value, writer, ++now_, self.clock);
  if (writing.target.count == 1) entry.released[writer] = now_;
  slot = *value;
}

Word Race::Conclude(size_t writer, uint64_t index, RawWord result) {
  const Thread& self = threads_[writer];
  const Writing& writing = self.writing;
  const bool exchanges = writing.kind == Kind::kExchange || writing.kind == Kind::kCompareExchange;
  Word& slot = SlotAt(writing.target.object, writing.target.first + index);
  History* history = HistoryOf(slot);
  if (history != nullptr) {
    const std::span<const Entry> since = SinceLineBegan(writer, *history);
    for (size_t i = 1; i < since.size(); ++i) {
      if (since[i].thread != writer) continue;
      const Entry& replaced = since[i - 1];
      if (exchanges) Acquire(writer, *history, replaced);
      return IsNull(replaced.value) ? kChosenNull : replaced.value;
    }
  }
  if (writing.kind == Kind::kCompareExchange && result != model_.RawOf(writing.expected)) {
    return Read(writer, *self.actor, writing.target.object, writing.target.first, result, true);
  }
  if (!CouldBeUnchanged(writer, index)) Violate(writer, index, "never got its new value");
  if (history != nullptr) history->ambiguous = true;
  return IsNull(writing.value) ? kChosenNull : writing.value;
}

bool Race::CouldBeUnchanged(size_t writer, uint64_t index) {
  const Writing& writing = threads_[writer].writing;
  if (writing.kind == Kind::kCompareExchange && !Same(writing.expected, writing.value))
    return false;
  const auto rewritten = [&](Word held) {
    return ValueToWrite(writer, index, model_.RawOf(held)).has_value();
  };
  Word& slot = SlotAt(writing.target.object, writing.target.first + index);
  const History* history = HistoryOf(slot);
  if (history == nullptr) return rewritten(slot);
  return std::ranges::any_of(SinceLineBegan(writer, *history), rewritten, &Entry::value);
}

std::optional<Word> Race::ValueToWrite(size_t writer, uint64_t index, RawWord word) {
  const Thread& self = threads_[writer];
  Word value = self.writing.value;
  if (self.writing.kind == Kind::kCopy) {
    Word& source = SlotAt(self.writing.source.object, self.writing.source.first + index);
    const History* history = HistoryOf(source);
    if (history != nullptr) {
      for (const Entry& entry : Readable(writer, *history)) {
        // Where the ranges overlap, a copy reads a slot before it writes it.
        const bool own = entry.thread == writer && entry.time > self.began;
        if (!own && model_.RawOf(entry.value) == word) return entry.value;
      }
      return std::nullopt;
    }
    value = source;
  }
  return model_.RawOf(value) == word ? std::optional(value) : std::nullopt;
}

Word Race::Read(size_t thread, Actor& actor, Word object, uint64_t slot, RawWord seen,
                bool acquire) {
  Refresh();
  LookAtOthers(thread, actor, {object, slot, 1});
  Word& newest = SlotAt(object, slot);
  History* history = HistoryOf(newest);
  if (history == nullptr) return newest;
  const std::span<const Entry> readable = Readable(thread, *history);
  const auto matches = [&](const Entry& entry) { return model_.RawOf(entry.value) == seen; };
  const auto first = std::ranges::find_if(readable, matches);
  if (first == readable.end()) return newest;
  history->last_read[thread] = &*first - history->entries.data();
  if (acquire && std::none_of(first + 1, readable.end(), matches))
    Acquire(thread, *history, *first);
  return seen == 0 ? kChosenNull : first->value;
}

std::span<const Race::Entry> Race::Readable(size_t thread, const History& history) const {
  const Clock& clock = threads_[thread].clock;
  size_t first = history.entries.size() - 1;
  for (; first > history.last_read[thread]; --first) {
    if (const Entry& entry = history.entries[first]; entry.time <= clock[entry.thread]) break;
  }
  return std::span(history.entries).subspan(first);
}

// What the slot held then, and each change since.
std::span<const Race::Entry> Race::SinceLineBegan(size_t thread, const History& history) const {
  size_t first = history.entries.size() - 1;
  while (history.entries[first].time > threads_[thread].began) --first;
  return std::span(history.entries).subspan(first);
}

void Race::Acquire(size_t thread, const History& history, const Entry& entry) {
  if (history.ambiguous) return;
  Clock& clock = threads_[thread].clock;
  for (size_t i = 0; i < entry.released.size(); ++i)
    clock[i] = std::max(clock[i], entry.released[i]);
}

void Race::Violate(size_t writer, uint64_t index, const std::string& what) {
  const Thread& self = threads_[writer];
  judge_.ResumeLine(*self.op);
  judge_.Violate(Property::kSafety,
                 absl::StrFormat("slot %d of %s %s", self.writing.target.first + index,
                                 model_.Describe(self.writing.target.object), what));
}

}  // namespace tenure::props
