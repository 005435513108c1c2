#include "props/oracle/model.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {
namespace {

size_t CollectorSlots(ObjectKind kind) {
  return Geometry({.kind = kind}, Wide<>::kFormat).first_slot;
}

const char* NounOf(ObjectKind kind) {
  static constexpr std::array kNouns = {"object", "soft reference", "weak reference",
                                        "phantom reference", "ephemeron"};
  return kNouns.at(static_cast<size_t>(kind));
}

}  // namespace

Model::Model(const Scenario& scenario)
    : names(scenario.names),
      roots(names.size()),
      holders(names.size()),
      pins(names.size()),
      weak_handles(names.size()) {}

Word Model::Add(const Record& record) {
  const Shape& shape = shapes[record.blueprint.type];
  const Word object = graph.Add(shape.kind, CollectorSlots(shape.kind) + shape.slots +
                                                record.blueprint.length * shape.tail.slots);
  if (ref::IndexOf(object) >= records.size()) records.resize(ref::IndexOf(object) + 1);
  RecordOf(object) = record;
  RecordOf(object).number = ++births;
  return object;
}

std::span<Word> Model::FieldsOf(Word object) const {
  const ObjectKind kind = graph.KindOf(object);
  return graph.SlotsOf(object).subspan(kind == ObjectKind::kPlain ? 0 : CollectorSlots(kind));
}

RawWord Model::RawOf(Word value) const {
  if (IsNull(value)) return 0;
  if (!ref::IsObject(value)) return value;
  const Record& record = RecordOf(value);
  if (record.moving) {
    scheduled::Unobserved([&] {
      const RawWord now = subject->ForwardeeOf(record.word);
      record.moving = std::exchange(record.word, now) == now;
    });
  }
  return record.word;
}

std::string Model::Describe(Word value) const {
  if (IsNull(value)) return "null";
  if (!ref::IsObject(value)) return absl::StrFormat("the immediate %#x", value);
  return absl::StrFormat("the %s made on line %d", NounOf(graph.KindOf(value)),
                         RecordOf(value).line);
}

WeakId Model::AddTracker(Word object) {
  if (free_trackers.empty()) {
    free_trackers.push_back(weak_handles.size());
    weak_handles.push_back(0);
  }
  const WeakId tracker = free_trackers.back();
  free_trackers.pop_back();
  weak_handles[tracker] = object;
  return tracker;
}

bool Model::HasAmbiguousRoots() const {
  for (Name name = 1; name < names.size(); ++name) {
    if (holders[name] == Holder::kRange && !IsNull(roots[name])) return true;
  }
  return false;
}

void Model::Trace(std::span<const Word> more_roots) {
  std::vector<Word> strong = roots;
  strong.insert(strong.end(), more_roots.begin(), more_roots.end());
  for (const HeldPin& pin : pins) {
    if (pin.object != 0) strong.push_back(pin.object);
  }
  for (const auto& [number, queue] : queues)
    strong.insert(strong.end(), queue.begin(), queue.end());
  graph.Trace({.strong = strong, .phantom = weak_handles});
}

}  // namespace tenure::props
