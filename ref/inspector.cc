#include "tenure/ref/inspector.h"

#include "absl/strings/str_format.h"
#include "tenure/ref/require.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {

void HeapInspector::ForEachObject(const std::function<void(const ObjectInfo&)>& visit) const {
  for (const Word object : objects_.graph().objects()) visit(objects_.Describe(object));
}

std::optional<ObjectInfo> HeapInspector::Find(uint64_t word) const {
  if (!objects_.graph().Contains(word)) return std::nullopt;
  return objects_.Describe(word);
}

uint64_t HeapInspector::PeekSlot(uint64_t object, size_t slot) const {
  objects_.RequireObject(object);
  const std::span<const Word> slots = objects_.graph().SlotsOf(object);
  Require(slot < slots.size(), misuse::kSlotRange);
  return slots[slot];
}

std::vector<uint64_t> HeapInspector::DueFinalizers() const {
  return {roots_.due_finalizers().begin(), roots_.due_finalizers().end()};
}

std::vector<uint64_t> HeapInspector::Enqueued(QueueId queue) const {
  return {roots_.Queue(queue).begin(), roots_.Queue(queue).end()};
}

std::optional<Error> HeapInspector::Verify() const {
  const Graph& graph = objects_.graph();
  uint64_t used = 0;
  for (const Word object : graph.objects()) {
    used += objects_.SizeOf(object);
    const std::span<const Word> slots = graph.SlotsOf(object);
    const size_t first = graph.KindOf(object) == ObjectKind::kPlain ? 0 : kReferentSlot;
    for (size_t slot = first; slot < slots.size(); ++slot) {
      if (objects_.IsValue(slots[slot])) continue;
      return Error{
          absl::StrFormat("NoDanglingSlot: slot %d of object %#x holds %#x, which is freed", slot,
                          object, slots[slot])};
    }
  }
  if (used == objects_.used()) return std::nullopt;
  return Error{absl::StrFormat("UsedBytes: the objects take %d bytes, and %d are counted", used,
                               objects_.used())};
}

}  // namespace tenure::ref
