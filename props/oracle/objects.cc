// The lines that use roots, slots and payloads.

#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/strings/str_format.h"
#include "props/oracle/interpreter.h"
#include "props/oracle/pattern.h"
#include "tenure/spec/colours.h"

namespace tenure::props {

bool Interpreter::AccessObject(const Op& op) {
  const auto [a, b, c] = op.names;
  const uint64_t i = op.numbers[0];
  const uint64_t j = op.numbers[1];
  switch (op.kind) {
    case OpKind::kSet:
    case OpKind::kDrop:
      Receive(a, actor_->Assign(a, b), model_.roots[b]);
      break;
    case OpKind::kImmediate:
      // Where slots are wide, it also fills the bits that colours take.
      SetImmediate(
          a,
          i << kGranuleShift |
              (stage_.target.immediate_mask > UINT32_MAX ? i % 256 << colour::kOffsetBits : 0),
          j);
      break;
    case OpKind::kLookalike:
      if (const Word object = ObjectIn(b)) SetImmediate(a, model_.RawOf(object), i);
      break;
    case OpKind::kHold:
      actor_->Hold(a, static_cast<Holder>(i));
      model_.holders[a] = static_cast<Holder>(i);
      break;
    case OpKind::kStore:
      Store({a, i}, b);
      break;
    case OpKind::kLoad:
      Load(a, {b, i});
      break;
    case OpKind::kSwap:
      Swap(a, {b, i}, c);
      break;
    case OpKind::kCas:
      Cas({a, i}, b, c);
      break;
    case OpKind::kCopy:
      Copy({a, i}, {b, j}, op.numbers[2]);
      break;
    case OpKind::kFill:
      Fill({a, i}, j, b);
      break;
    case OpKind::kRead:
      if (ObjectIn(a) != 0) Read(a);
      break;
    case OpKind::kRewrite:
      if (ObjectIn(a) != 0) Rewrite(a);
      break;
    case OpKind::kHash:
      if (ObjectIn(a) != 0) Hash(a);
      break;
    case OpKind::kBits:
      if (ObjectIn(a) != 0) SetBits(a, i);
      break;
    default:
      return false;
  }
  return true;
}

void Interpreter::SetImmediate(Name to, RawWord bits, uint64_t tag) {
  uint64_t tags = stage_.target.immediate_mask;
  for (tag %= std::popcount(tags); tag > 0; --tag) tags &= tags - 1;
  const RawWord immediate = bits | (uint64_t{1} << std::countr_zero(tags));
  actor_->AssignImmediate(to, immediate);
  model_.roots[to] = immediate;
}

Word Interpreter::ValueLoaded(Word object, uint64_t slot, RawWord seen) {
  if (lane_ == nullptr) return model_.FieldsOf(object)[slot];
  return lane_->race.Read(lane_->thread, *actor_, object, slot, seen, /*acquire=*/true);
}

void Interpreter::Load(Name to, Place place) {
  if (!SlotsAt(place, 1)) return;
  const RawWord seen = actor_->Load(to, place);
  Receive(to, seen, ValueLoaded(model_.roots[place.object], place.slot, seen));
}

void Interpreter::Store(Place place, Name value) {
  const auto slot = SlotsAt(place, 1);
  if (!slot) return;
  actor_->Store(place, value);
  slot->front() = model_.roots[value];
}

void Interpreter::Swap(Name to, Place place, Name value) {
  const auto slot = SlotsAt(place, 1);
  if (!slot) return;
  const RawWord seen = actor_->Exchange(to, place, value);
  Receive(to, seen, std::exchange(slot->front(), model_.roots[value]));
}

void Interpreter::Cas(Place place, Name expected, Name desired) {
  const auto slot = SlotsAt(place, 1);
  if (!slot) return;
  const RawWord seen = actor_->CompareExchange(place, expected, desired);
  Compare(seen, slot->front());
  if (seen == model_.RawOf(model_.roots[expected])) slot->front() = model_.roots[desired];
}

void Interpreter::Copy(Place from, Place to, uint64_t count) {
  const auto source = SlotsAt(from, count);
  const auto target = source ? SlotsAt(to, count) : std::nullopt;
  if (!source || !target || count == 0) return;
  actor_->Copy(from, to, count);
  std::memmove(target->data(), source->data(), source->size_bytes());
}

void Interpreter::Fill(Place first, uint64_t count, Name value) {
  const auto slots = SlotsAt(first, count);
  if (!slots) return;
  actor_->Fill(first, count, value);
  std::ranges::fill(*slots, model_.roots[value]);
}

void Interpreter::Read(Name name) {
  const Word object = model_.roots[name];
  const Description seen = actor_->Describe(name);
  const Record& record = model_.RecordOf(object);
  if (seen.blueprint != record.blueprint || seen.runtime_bits != record.runtime_bits) {
    Violate(Property::kSafety, absl::StrFormat("`%s`, %s, has another layout, length or "
                                               "runtime bits than it should",
                                               Spelling(name), model_.Describe(object)));
    return;
  }
  CheckPayload(name);
  if (RacesOnNativeSlots(object)) return;
  for (size_t i = 0, slots = model_.FieldsOf(object).size(); i < slots; ++i) {
    const RawWord loaded = actor_->Load(kNull, {name, i});
    Compare(loaded, ValueLoaded(object, i, loaded));
  }
}

void Interpreter::CheckPayload(Name name) {
  const Word object = model_.roots[name];
  const uint64_t pattern = model_.RecordOf(object).pattern;
  actor_->VisitPayload(name, [&](std::span<std::byte> bytes, uint64_t offset) {
    const std::optional<uint64_t> damage = FindDamage(pattern, bytes, offset);
    if (!damage || judge_.stopped()) return;
    Violate(Property::kSafety,
            absl::StrFormat("byte %d of the payload of `%s`, %s, %s", *damage, Spelling(name),
                            model_.Describe(object),
                            pattern == 0 ? "does not start as zero" : "has changed"));
  });
}

void Interpreter::Rewrite(Name name) {
  const Word object = model_.roots[name];
  if (model_.ShapeOf(object).bytes == 0 && model_.ShapeOf(object).tail.bytes == 0) return;
  CheckPayload(name);
  const uint64_t pattern = model_.RecordOf(object).pattern = ++stage_.patterns;
  actor_->VisitPayload(name, [&](std::span<std::byte> bytes, uint64_t offset) {
    WritePattern(pattern, bytes, offset);
  });
}

void Interpreter::Hash(Name name) {
  const uint32_t hash = actor_->IdentityHash(name);
  const Word object = model_.roots[name];
  const uint32_t before = std::exchange(model_.RecordOf(object).hash, hash);
  if (hash != 0 && (before == 0 || before == hash)) return;
  Violate(Property::kSafety,
          absl::StrFormat("the hash of `%s`, %s, is %#x%s", Spelling(name), model_.Describe(object),
                          hash, before == 0 ? "" : absl::StrFormat("; it was %#x", before)));
}

void Interpreter::SetBits(Name name, uint64_t bits) {
  actor_->SetRuntimeBits(name, bits);
  model_.RecordOf(model_.roots[name]).runtime_bits = bits;
}

}  // namespace tenure::props
