// The lines that allocate.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "props/oracle/interpreter.h"

namespace tenure::props {
namespace {

// Up to these, an object without records has fixed fields and no tail.
constexpr uint64_t kMostFixedRefs = 16;
constexpr uint64_t kMostFixedBytes = 128;

std::string FixedFieldsTooLarge() {
  return absl::StrFormat("the fixed fields may take at most %d bytes, at 8 a slot", kMaxFixedBytes);
}

}  // namespace

struct Interpreter::Request {
  static Request Of(uint64_t refs, uint64_t bytes) {
    if (refs <= kMostFixedRefs && bytes <= kMostFixedBytes) return {refs, bytes};
    if (bytes / sizeof(uint64_t) >= refs) return {refs, 0, kByteTail, bytes};
    return {0, bytes, kSlotTail, refs};
  }

  // Whether a layout can have these fixed fields at either slot width.
  bool representable() const {
    return std::max(refs, bytes) <= kMaxFixedBytes &&
           refs * sizeof(uint64_t) + bytes <= kMaxFixedBytes;
  }
  Shape ToShape(ObjectKind kind) const {
    return {static_cast<uint32_t>(refs), static_cast<uint32_t>(bytes), tail, kind, immovable};
  }

  uint64_t refs = 0;
  uint64_t bytes = 0;
  Element tail = {};
  uint64_t length = 0;
  bool immovable = false;
  Hooks hooks = Hooks::kNone;
};

std::optional<TypeId> Interpreter::TypeOf(const Shape& shape, Hooks hooks) {
  const Stage::ShapeKey key(shape.slots, shape.bytes, shape.tail.slots, shape.tail.bytes,
                            shape.kind, shape.immovable, hooks);
  if (const auto known = stage_.types.find(key); known != stage_.types.end()) return known->second;
  const Result<TypeId> type = stage_.subject.AddType(shape, hooks);
  if (!type.ok()) {
    Invalid(type.error().message);
    return std::nullopt;
  }
  model_.shapes.resize(std::max<size_t>(model_.shapes.size(), type.value() + 1));
  model_.hooks.resize(model_.shapes.size());
  model_.shapes[type.value()] = shape;
  model_.hooks[type.value()] = hooks;
  return stage_.types[key] = type.value();
}

RawWord Interpreter::Attempt(Blueprint blueprint, absl::FunctionRef<RawWord()> allocate,
                             bool may_collect) {
  const Judge::Attempt attempt = judge_.BeginAttempt();
  if (lane_ != nullptr) model_.unborn.push_back(blueprint);
  const RawWord word = allocate();
  if (lane_ != nullptr) model_.unborn.erase(std::ranges::find(model_.unborn, blueprint));
  if (judge_.stopped()) return 0;

  const uint64_t size =
      blueprint.length <= header::kMaxLength ? stage_.subject.SizeOf(blueprint) : UINT64_MAX;
  // An opaque heap is seldom filled, so what is checked is that it does not refuse.
  if (word != 0 && stage_.target.opaque) ++stage_.tally.checks[Property::kHonestRefusal];
  if (word == 0) {
    may_collect ? judge_.OnRefusal(size, attempt) : judge_.OnRefusalWithoutCollecting(size);
  } else if (size > stage_.subject.options().max_heap_bytes) {
    Violate(Property::kSafety, "an object was allocated that is larger than the heap");
  } else if (const std::optional<Sampled> sampled = std::exchange(sample_, {});
             sampled &&
             (sampled->size != size ||
              (sampled->word != word && sampled->examinations == judge_.examinations()))) {
    Violate(Property::kSafety, "the sampler was given another object or size");
  }
  return judge_.stopped() ? 0 : word;
}

Word Interpreter::Adopt(Name name, Record record) {
  record.line = op_->line;
  const Word object = record.word == 0 ? 0 : model_.Add(record);
  if (record.word != 0 && object == 0) judge_.Reject("the oracle has no memory for this object");
  if (stage_.target.opaque && object != 0) stage_.allocated_since_probe.push_back(record.blueprint);
  model_.roots[name] = object == 0 ? kChosenNull : object;
  return object;
}

void Interpreter::New(const Op& op) {
  const auto [refs, bytes, records, record_refs, record_bytes] = op.numbers;
  const Element record = {static_cast<uint32_t>(record_refs), static_cast<uint32_t>(record_bytes)};
  Allocate(op.names[0],
           record == Element() ? Request::Of(refs, bytes) : Request{refs, bytes, record, records},
           /*may_collect=*/true);
}

void Interpreter::Make(const Op& op) {
  const auto trait = static_cast<Trait>(op.numbers[1]);
  const bool traced = trait >= Trait::kTraced;
  const uint64_t refs = op.numbers[2];
  Request request = Request::Of(traced ? 0 : refs, op.numbers[3]);
  if (traced) request.refs = refs;
  request.immovable = trait == Trait::kImmovable || trait == Trait::kImmovableTraced;
  request.hooks = traced                        ? Hooks::kTraced
                  : trait == Trait::kDestructor ? Hooks::kDestructor
                                                : Hooks::kNone;
  const bool may_collect = op.numbers[0] == 0;
  const uint64_t examinations = judge_.examinations();
  Allocate(op.names[0], request, may_collect);
  if (!may_collect && judge_.examinations() != examinations) {
    Violate(Property::kSafety, "there was a pause during an allocation that is no safepoint");
  }
}

void Interpreter::Allocate(Name name, const Request& request, bool may_collect) {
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
  const std::optional<TypeId> type = TypeOf(request.ToShape(ObjectKind::kPlain), request.hooks);
  if (!type) return;
  const Blueprint blueprint = {*type, request.length};
  const auto allocate = [&] {
    return may_collect ? actor_->Allocate(name, blueprint) : actor_->TryAllocate(name, blueprint);
  };
  const Word object = Adopt(name, {blueprint, Attempt(blueprint, allocate, may_collect)});
  if (object == 0) return;
  if (request.hooks != Hooks::kNone) {
    const uint32_t serial = actor_->Describe(name).serial;
    model_.RecordOf(object).serial = serial;
    model_.destructions.OnBirth(serial);
  }
  Rewrite(name);
}

void Interpreter::ExpectOom(const Op& op) {
  New(op);
  Require(IsNull(model_.roots[op.names[0]]), [] { return "the allocation was not refused"; });
}

void Interpreter::Clone(Name to, Name from) {
  const Word original = ObjectIn(from);
  if (original == 0) return;
  if (model_.graph.KindOf(original) != ObjectKind::kPlain ||
      model_.HooksOf(original) != Hooks::kNone) {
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
  // A plug-in's calls are slow, and much of its churn is there only to fill memory.
  const uint64_t scale = stage_.target.opaque ? 1 + bytes / (16 * kMB) : 1;
  uint64_t length = bytes % kLengths;
  for (uint64_t done = 0; done < bytes; length = (length + 97) % kLengths) {
    const Blueprint blueprint = {*type, length * std::min<uint64_t>(scale, 32)};
    if (Attempt(blueprint, [&] { return actor_->Allocate(kNull, blueprint); }) == 0) return;
    judge_.NoteProgress();
    done += stage_.subject.SizeOf(blueprint);
  }
}

void Interpreter::Sample(uint64_t every) {
  actor_->SampleAllocations(every, [this](RawWord word, uint64_t size) {
    sample_ = {word, size, judge_.examinations()};
  });
}

}  // namespace tenure::props
