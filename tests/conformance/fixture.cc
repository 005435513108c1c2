#include "tests/conformance/fixture.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

namespace tenure::test {

void PrintTo(const HeapType& type, std::ostream* out) {
  *out << type.collector << (type.build == Build::kChecked ? "Checked" : "") << "_" << type.slots;
}

std::vector<HeapType> HeapTypesWhere(bool (*wanted)(const HeapType&)) {
  std::vector<HeapType> types;
  for (const auto& build : {RefHeapTypes(), ProductionHeapTypes(), CheckedHeapTypes()}) {
    std::ranges::copy_if(build, std::back_inserter(types), wanted);
  }
  return types;
}

Runtime::Runtime(const HeapType& type, std::string_view flags)
    : heap(type.create(Options::Parse(flags).value()).value()) {}

uint64_t Runtime::Pauses() const {
  uint64_t pauses = 0;
  for (const CollectorStats& collector : heap->stats().collectors.values) pauses += collector.count;
  return pauses;
}

Value Program::NewCell(uint64_t number) const {
  const Value cell = m_->Allocate(runtime_.cell);
  if (cell.is_null()) Fatal("a test's heap has no room for a cell");
  std::memcpy(m_->Payload(cell, runtime_.cell.FixedBytes()), &number, sizeof(number));
  return cell;
}

uint64_t Program::NumberOf(Value cell) const {
  uint64_t number = UINT64_MAX;
  if (cell.is_null() || m_->LayoutOf(cell) != runtime_.cell.id()) return number;
  std::memcpy(&number, m_->Payload(cell, runtime_.cell.FixedBytes()), sizeof(number));
  return number;
}

void Program::StoreNewCell(Value holder, size_t slot, uint64_t number) const {
  const Local kept(*m_, holder);
  const Value cell = NewCell(number);
  m_->Store(kept, slot, cell);
}

void Program::Churn(uint64_t bytes) const {
  constexpr size_t kLength = 1000;
  for (uint64_t done = 0; done < bytes; done += kLength) {
    const Value garbage = m_->Allocate(runtime_.bytes, kLength);
    ASSERT_FALSE(garbage.is_null());
    std::memset(m_->Payload(garbage, runtime_.bytes.TailBytes()), 0xa8, kLength);
  }
}

void Program::CollectEveryWay(const std::function<void()>& check) const {
  const auto checked = [&](const char* after) {
    SCOPED_TRACE(after);
    Churn(8 * kKB);
    check();
  };
  m_->Collect(Collection::kYoung);
  checked("a young collection");
  m_->InjectCopyFailure(2);
  m_->Collect(Collection::kYoung);
  m_->InjectCopyFailure(0);
  checked("failed copies");
  m_->RunCycleTo(CyclePoint::kIdle);
  checked("a marking cycle");
  m_->Collect(Collection::kMixed);
  checked("a mixed collection");
  m_->Collect(Collection::kFull);
  checked("a full collection");
}

size_t Program::CountSurvivors() const {
  size_t count = 0;
  m_->Collect(Collection::kFull);
  m_->Inspect(
      [&](const Inspector& heap) { heap.ForEachObject([&](const ObjectInfo&) { ++count; }); });
  return count;
}

size_t Program::FillHeap(Local<AnyMutator>& list, size_t bytes) const {
  for (size_t count = 0;; ++count) {
    const Value link = m_->Allocate(runtime_.link, bytes);
    if (link.is_null()) return count;
    m_->Store(link, 0, list);
    list = link;
  }
}

void Program::RunThreads(size_t count,
                         const std::function<void(const Program&, size_t)>& body) const {
  const Blocking outside(*m_);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.emplace_back([&, i] { body(Program(runtime_), i); });
}

std::vector<Value> ImmediatesLike(Value reference, SlotFormat format) {
  std::vector<Value> immediates;
  for (uint64_t bit = 1; bit != 0; bit <<= 1) {
    if ((format.immediate_mask & bit) == 0) continue;
    immediates.push_back(Value::FromWord(reference.word() | bit));
  }
  if (immediates.empty()) return immediates;
  immediates.push_back(Value::FromWord(format.wide() ? UINT64_MAX : UINT32_MAX));
  return immediates;
}

}  // namespace tenure::test
