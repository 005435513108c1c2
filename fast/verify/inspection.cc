#include "tenure/fast/verify/inspection.h"

#include "tenure/fast/regions/walk.h"

namespace tenure::fast::inline TENURE_BUILD {

bool LooksLikeObject(Space& space, Offset offset) {
  if (offset % kGranuleBytes != 0 ||
      RegionIndexOf(offset, space.region_shift()) >= space.index_limit()) {
    return false;
  }
  const Region& region = space.RegionOf(offset);
  if (region.IsFree() || (region.humongous_object != 0 && region.humongous_object != offset)) {
    return false;
  }
  if (offset < region.parsable_bottom.Load(kRelaxed) && !space.bitmap().IsMarked(offset)) {
    return false;
  }
  const uint64_t header = space.objects().Header(offset);
  return header::Forwarded::Get(header) == 0 &&
         space.layouts().IsRegistered(header::LayoutId::Get(header));
}

ObjectInfo Inspection::Describe(Offset object) const {
  const Objects& objects = heap_.space.objects();
  const uint64_t header = objects.Header(object);
  return {
      .word = objects.Encode(object),
      .layout = static_cast<LayoutId>(header::LayoutId::Get(header)),
      .length = objects.LengthOf(header),
      .size = objects.SizeOf(header),
      .hash = objects.GeometryOf(header).has_tail()
                  ? objects.TailHash(object, header).Load(kRelaxed)
                  : static_cast<uint32_t>(header::Hash::Get(header)),
      .address = objects.Address(object),
      .pool = PoolOf(heap_.space.RegionOf(object)),
      .moving = heap_.relocator != nullptr && heap_.relocator->IsPending(object),
  };
}

void Inspection::ForEachObject(const std::function<void(const ObjectInfo&)>& visit) const {
  fast::ForEachObject(heap_.space, [&](Offset object, uint64_t) { visit(Describe(object)); });
}

std::optional<ObjectInfo> Inspection::Find(uint64_t word) const {
  Space& space = heap_.space;
  const Offset object = space.objects().Decode(word);
  if (space.objects().Encode(object) != word || !LooksLikeObject(space, object))
    return std::nullopt;
  Region& region = space.RegionOf(object);
  const Offset top =
      region.StartsHumongous() ? space.HumongousRegions(region).back().top : region.top;
  if (object + space.objects().SizeOf(space.objects().Header(object)) > top) return std::nullopt;
  return Describe(object);
}

uint64_t Inspection::PeekSlot(uint64_t object, size_t slot) const {
  const Objects& objects = heap_.space.objects();
  return heap_.PeekSlot(objects.Decode(object), objects.SlotOf(objects.Decode(object), slot));
}

std::vector<uint64_t> Inspection::Waiting(QueueId queue) const {
  const auto& queues = heap_.roots.mailboxes().queues();
  const auto found = queues.find(queue);
  if (found == queues.end()) return {};
  return {found->second.begin(), found->second.end()};
}

std::vector<uint64_t> Inspection::DueFinalizers() const { return Waiting(Mailboxes::kFinalizers); }

std::vector<uint64_t> Inspection::Enqueued(QueueId queue) const {
  return queue == QueueId::kNone ? std::vector<uint64_t>() : Waiting(queue);
}

}  // namespace tenure::fast::inline TENURE_BUILD
