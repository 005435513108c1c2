#include "tenure/ref/objects.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "tenure/ref/require.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {
namespace {

// 2^32 divided by the golden ratio. It is odd, so hashes repeat only after 2^32 of them.
constexpr uint32_t kHashStep = 0x9e37'79b9;

}  // namespace

Result<Layout> Objects::Register(const Shape& shape, WordHooks hooks) {
  const bool has_hooks = hooks.destroy || hooks.trace;
  if (std::optional<Error> error = CheckShape(shape, format_, has_hooks)) return *error;
  const std::lock_guard lock(mutex_);
  const LayoutId id = kFirstLayoutId + registered_.size();
  if (id > kLastLayoutId) {
    return Error{
        absl::StrFormat("the heap has reached its limit of %d layouts", registered_.size())};
  }
  hooks.bytes = shape.bytes;
  if (has_hooks) natives_.AddLayout(id, std::move(hooks));
  return registered_.emplace_back(id, Geometry(shape, format_, has_hooks));
}

const Layout& Objects::FindLayout(LayoutId id) {
  const size_t index = id - kFirstLayoutId;
  if (index >= known_.size()) {
    const std::lock_guard lock(mutex_);
    Require(index < registered_.size(), misuse::kWrongKind);
    while (known_.size() <= index) known_.push_back(&registered_[known_.size()]);
  }
  return *known_[index];
}

Word Objects::New(const Layout& layout, uint64_t length) {
  const uint64_t slots = layout.element_slots > 0 ? layout.TailSlot(length) : layout.end_slot;
  const Word object =
      graph_.Add(layout.kind, slots + (layout.has_hooks ? 1 : 0), layout.SizeOf(length));
  if (object == 0) return 0;
  HeaderOf(object) = header::Make<uint64_t>(layout.id(), length);
  used_ += layout.SizeOf(length);
  return object;
}

void Objects::CopyContents(Word from, Word to) {
  std::ranges::copy(graph_.SlotsOf(from), graph_.SlotsOf(to).begin());
  std::copy_n(graph_.ExtraBytesOf(from) + header::kBytes, SizeOf(from) - header::kBytes,
              graph_.ExtraBytesOf(to) + header::kBytes);
  if (LayoutOf(to).has_tail()) TailHashOf(to) = 0;
}

uint64_t Objects::Sweep(const std::function<bool(Word)>& is_dead) {
  uint64_t hooked = 0;
  graph_.Sweep([&](Word object) {
    if (!is_dead(object)) return false;
    used_ -= SizeOf(object);
    if (!LayoutOf(object).has_hooks) return true;
    natives_.MakeDestructorDue(LayoutOf(object).id(), FixedBytesOf(object));
    ++hooked;
    return true;
  });
  return hooked;
}

void Objects::RequireValue(Word word) const { Require(IsValue(word), misuse::kStale); }

void Objects::RequireObject(Word word) const {
  Require(IsReferenceWord(word, format_.immediate_mask), misuse::kNotAnObject);
  RequireValue(word);
}

uint64_t Objects::LengthOf(Word object) {
  return LayoutOf(object).has_tail() ? header::Length::Get(HeaderOf(object)) : 0;
}

uint32_t Objects::TakeHash(Word object) {
  if (const uint32_t hash = PeekHash(object); hash != 0) return hash;
  last_hash_ += kHashStep;
  if (last_hash_ == 0) last_hash_ = kHashStep;
  if (LayoutOf(object).has_tail()) {
    TailHashOf(object) = last_hash_;
  } else {
    HeaderOf(object) = header::Hash::Set<uint64_t>(HeaderOf(object), last_hash_);
  }
  return last_hash_;
}

ObjectInfo Objects::Describe(Word object) {
  return {.word = object,
          .layout = LayoutOf(object).id(),
          .length = LengthOf(object),
          .size = SizeOf(object),
          .hash = PeekHash(object),
          .address = graph_.ExtraBytesOf(object)};
}

uint32_t Objects::PeekHash(Word object) {
  return LayoutOf(object).has_tail() ? TailHashOf(object) : header::Hash::Get(HeaderOf(object));
}

uint32_t& Objects::TailHashOf(Word object) {
  std::byte* const end = graph_.ExtraBytesOf(object) + SizeOf(object);
  return *reinterpret_cast<uint32_t*>(end - header::kTailHashBytes);
}

}  // namespace tenure::ref
