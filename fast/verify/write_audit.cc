#include "tenure/fast/verify/write_audit.h"

#include "absl/strings/str_format.h"
#include "tenure/fast/regions/walk.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

template <class Visit>
void WriteAudit::ForEachSlot(Visit visit) const {
  const Objects& objects = space_.objects();
  objects.WithWord([&]<class Word>() {
    ForEachObject(space_, [&](Offset object, uint64_t header) {
      objects.ForEachSlot<Word>(object, header, {},
                                [&](Offset slot) { visit(object, slot, objects.ReadSlot(slot)); });
    });
  });
}

void WriteAudit::NoteStore(Offset slot, uint64_t word) {
  const Lock lock(mutex_);
  stored_.emplace(slot, word);
}

std::optional<Error> WriteAudit::Check() const {
  const Objects& objects = space_.objects();
  std::optional<Error> error;
  ForEachSlot([&](Offset object, Offset slot, uint64_t word) {
    const auto found = before_.find(slot);
    const uint64_t before = found == before_.end() ? 0 : found->second;
    if (word == before || error || stored_.contains({slot, word})) return;
    error = Error{absl::StrFormat(
        "%s: slot %d of the object %#x, of layout %d, holds %#x, which no mutator stored there",
        misuse::kRawWrite.data(), (slot - objects.SlotOf(object, 0)) / objects.format().bytes,
        objects.Encode(object), header::LayoutId::Get(objects.Header(object)), word)};
  });
  return error;
}

void WriteAudit::Restart() {
  stored_.clear();
  before_.clear();
  ForEachSlot([&](Offset /*object*/, Offset slot, uint64_t word) {
    if (word != 0) before_.emplace(slot, word);
  });
}

}  // namespace tenure::fast::inline TENURE_BUILD
