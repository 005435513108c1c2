// The lines that allocate.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/oracle/interpreter.h"

namespace tenure::props {
namespace {

// Up to these, an object without records has fixed fields and no tail.
constexpr uint64_t kMostFixedRefs = 16;
constexpr uint64_t kMostFixedBytes = 128;

struct Request {
  // Whether a layout can have these fixed fields at either slot width.
  bool representable() const {
    return std::max(refs, bytes) <= kMaxFixedBytes &&
           refs * sizeof(uint64_t) + bytes <= kMaxFixedBytes;
  }
  Shape ToShape(ObjectKind kind) const {
    return {static_cast<uint32_t>(refs), static_cast<uint32_t>(bytes), tail, kind};
  }

  uint64_t refs = 0;
  uint64_t bytes = 0;
  Element tail = {};
  uint64_t length = 0;
};

Request RequestOf(const Op& op) {
  const auto [refs, bytes, records, record_refs, record_bytes] = op.numbers;
  const Element record = {static_cast<uint32_t>(record_refs), static_cast<uint32_t>(record_bytes)};
  if (record != Element()) return {refs, bytes, record, records};
  if (refs <= kMostFixedRefs && bytes <= kMostFixedBytes) return {refs, bytes};
  if (bytes / sizeof(uint64_t) >= refs) return {refs, 0, kByteTail, bytes};
  return {0, bytes, kSlotTail, refs};
}

std::string FixedFieldsTooLarge() {
  return absl::StrFormat("the fixed fields may take at most %d bytes, at 8 a slot", kMaxFixedBytes);
}

}  // namespace

std::optional<TypeId> Interpreter::TypeOf(const Shape& shape) {
  const Stage::ShapeKey key(shape.slots, shape.bytes, shape.tail.slots, shape.tail.bytes,
                            shape.kind);
  if (const auto known = stage_.types.find(key); known != stage_.types.end()) return known->second;
  const Result<TypeId> type = stage_.subject.AddType(shape);
  if (!type.ok()) {
    Invalid(type.error().message);
    return std::nullopt;
  }
  model_.shapes.resize(std::max<size_t>(model_.shapes.size(), type.value() + 1));
  model_.shapes[type.value()] = shape;
  return stage_.types[key] = type.value();
}

RawWord Interpreter::Attempt(Blueprint blueprint, absl::FunctionRef<RawWord()> allocate) {
  const Judge::Attempt attempt = judge_.BeginAttempt();
  if (lane_ != nullptr) model_.unborn.push_back(blueprint);
  const RawWord word = allocate();
  if (lane_ != nullptr) model_.unborn.erase(std::ranges::find(model_.unborn, blueprint));
  if (judge_.stopped()) return 0;
  if (word != 0 && !sample_ && blueprint.length <= header::kMaxLength) return word;

  const uint64_t size =
      blueprint.length <= header::kMaxLength ? stage_.subject.SizeOf(blueprint) : UINT64_MAX;
  if (word == 0) {
    judge_.OnRefusal(size, attempt);
  } else if (size == UINT64_MAX) {
    Violate(Property::kSafety, "an object was allocated whose size cannot be represented");
  } else if (std::exchange(sample_, {}) != std::pair(word, size)) {
    Violate(Property::kSafety, "the sampler was given another object or size");
  }
  return judge_.stopped() ? 0 : word;
}

Word Interpreter::Adopt(Name name, Record record) {
  record.line = op_->line;
  const Word object = record.word == 0 ? 0 : model_.Add(record);
  if (record.word != 0 && object == 0) judge_.Reject("the oracle has no memory for this object");
  model_.roots[name] = object == 0 ? kChosenNull : object;
  return object;
}

void Interpreter::New(const Op& op) {
  const Name name = op.names[0];
  const Request request = RequestOf(op);
  if (!request.representable()) {
    // It cannot even be asked for. That is a refusal if no such object would fit anyway.
    const uint64_t limit = stage_.subject.options().max_heap_bytes;
    if (request.refs <= limit / sizeof(uint32_t) && request.bytes <= limit) {
      Invalid(FixedFieldsTooLarge());
    } else {
      Receive(name, actor_->Assign(name, kNull), kChosenNull);
    }
    return;
  }
  const std::optional<TypeId> type = TypeOf(request.ToShape(ObjectKind::kPlain));
  if (!type) return;
  const Blueprint blueprint = {*type, request.length};
  const RawWord word = Attempt(blueprint, [&] { return actor_->Allocate(name, blueprint); });
  if (Adopt(name, {blueprint, word}) != 0) Rewrite(name);
}

void Interpreter::ExpectOom(const Op& op) {
  New(op);
  Require(IsNull(model_.roots[op.names[0]]), [] { return "the allocation was not refused"; });
}

void Interpreter::Clone(Name to, Name from) {
  const Word original = ObjectIn(from);
  if (original == 0) return;
  if (model_.graph.KindOf(original) != ObjectKind::kPlain) {
    Invalid(absl::StrFormat("`%s` is %s, which cannot be cloned", Spelling(from),
                            model_.Describe(original)));
    return;
  }
  const Record record = model_.RecordOf(original);
  const RawWord word = Attempt(record.blueprint, [&] { return actor_->Clone(to, from); });
  if (const Word copy = Adopt(to, {record.blueprint, word, record.pattern})) {
    if (lane_ != nullptr) return CloneInRace(original, copy);
    std::ranges::copy(model_.FieldsOf(original), model_.FieldsOf(copy).begin());
  }
}

void Interpreter::NewReference(ObjectKind kind, const Op& op) {
  const auto [name, referent, value] = op.names;
  const auto numbers = std::span(op.numbers).subspan(kind == ObjectKind::kEphemeron ? 0 : 1);
  const auto queue = static_cast<uint16_t>(numbers[0]);
  const Request request = {.refs = numbers[1], .bytes = numbers[2]};
  if (!request.representable()) return Invalid(FixedFieldsTooLarge());
  const std::optional<TypeId> type = TypeOf(request.ToShape(kind));
  if (!type) return;

  const Word referent_value = model_.roots[referent];
  const Word ephemeron_value = model_.roots[value];
  const RawWord word = Attempt({*type}, [&] {
    return actor_->NewReference(op.names[0], *type, op.names[1], op.names[2], queue);
  });
  const Word object = Adopt(name, {.blueprint = {*type}, .word = word, .queue = queue});
  if (object == 0) return;
  if (!IsNull(referent_value)) {
    const std::span<Word> slots = model_.graph.SlotsOf(object);
    slots[kReferentSlot] = referent_value;
    if (kind == ObjectKind::kEphemeron) slots[kEphemeronValueSlot] = ephemeron_value;
  }
  if (queue != 0) {
    model_.queues.try_emplace(queue);
    Track(name);
  }
  Rewrite(name);
}

void Interpreter::Churn(uint64_t bytes) {
  const std::optional<TypeId> type = TypeOf({.slots = 1, .tail = kByteTail});
  if (!type) return;
  // Uneven sizes, so that the ends of buffers and regions are met in many ways.
  constexpr uint64_t kLengths = 251;
  uint64_t length = bytes % kLengths;
  for (uint64_t done = 0; done < bytes; length = (length + 97) % kLengths) {
    const Blueprint blueprint = {*type, length};
    if (Attempt(blueprint, [&] { return actor_->Allocate(kNull, blueprint); }) == 0) return;
    judge_.NoteProgress();
    done += stage_.subject.SizeOf(blueprint);
  }
}

void Interpreter::Sample(uint64_t every) {
  actor_->SampleAllocations(every, [this](RawWord word, uint64_t size) { sample_ = {word, size}; });
}

}  // namespace tenure::props
