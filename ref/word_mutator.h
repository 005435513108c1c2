// A mutator of the reference heap, on 64-bit words. spec/collector.h says what each operation
// does. Each checks its arguments first.

#ifndef TENURE_REF_WORD_MUTATOR_H_
#define TENURE_REF_WORD_MUTATOR_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <thread>

#include "tenure/ref/word_heap.h"
#include "tenure/spec/collector.h"

namespace tenure::ref {

class WordMutator {
 public:
  explicit WordMutator(WordHeap& heap);
  ~WordMutator();
  WordMutator(const WordMutator&) = delete;
  WordMutator& operator=(const WordMutator&) = delete;

  void PushLocal(LocalLink& link);
  void PopLocal(LocalLink& link);

  void Poll();
  void Leave();
  void Enter();
  void AddExternalBytes(uint64_t bytes);
  void Inspect(const std::function<void(const Inspector&)>& look);
  // The only kind of collection is a full one, and a cycle is one at its end.
  void Collect(Collection kind);
  void RunCycleTo(CyclePoint point);
  void StepCycle(uint64_t /*objects*/) { Poll(); }
  void ReleaseCycle() { Poll(); }
  void StepRefinement(uint64_t /*cards*/) { Poll(); }
  void InjectCopyFailure(uint64_t /*every*/) { Poll(); }

 protected:
  Word Allocate(const Layout& layout, size_t length);
  Word TryAllocate(const Layout& layout, size_t length);
  Word Clone(Word object);
  void ForEachLiveObject(const std::function<void(Word)>& visit);
  void KeepAlive(Word value) const { RequireValue(value); }
  Word NewReference(const Layout& layout, Word referent, QueueId queue);
  Word NewEphemeron(const Layout& layout, Word key, Word value, QueueId queue);
  void SampleAllocations(size_t mean_bytes, AllocationSampler<Word> sampler);

  Word Load(Word object, size_t slot);
  Word Exchange(Word object, size_t slot, Word value);
  Word CompareExchange(Word object, size_t slot, Word expected, Word desired);
  void Copy(Word from, size_t from_slot, Word to, size_t to_slot, size_t count);
  void Fill(Word object, size_t slot, size_t count, Word value);

  std::byte* Payload(Word object, size_t offset);
  size_t Length(Word object);
  LayoutId LayoutOf(Word object);
  uint32_t IdentityHash(Word object);
  uint32_t RuntimeBits(Word object);
  void SetRuntimeBits(Word object, uint32_t bits);

  Handle NewHandle(Word value);
  WeakHandle NewWeakHandle(Word value);
  Pin NewPin(Word object);
  Word Get(Word* cell);
  void Set(Word* cell, Word value);
  void ReleaseStrong(Word* cell);
  void ReleaseWeak(Word* cell);

  Word Referent(Word object);
  Word EphemeronValue(Word object);
  bool IsCleared(Word object);
  Word TakeCleared(QueueId queue);
  bool RegisterFinalizer(Word object);
  Word TakeFinalizable();

 private:
  class Keep;
  class Sampler;

  void RequireInHeap() const;
  void RequireValue(Word value) const;
  const Layout& RequireObject(Word object) const;
  std::span<Word> RequireSlots(Word object, size_t first, size_t count) const;
  const Layout& RequireLayout(const Layout& layout) const;
  const Layout& RequirePlainLayout(const Layout& layout, size_t length) const;

  void TakeTurn();
  void StressIfAsked();
  Word New(const Layout& layout, size_t length, const std::function<void(Word)>& initialize);
  Word NewReferenceObject(const Layout& layout, Word referent, Word value, QueueId queue);
  void DeliverNotifications();

  WordHeap& heap_;
  Objects& objects_;
  Graph& graph_;
  RootSet& roots_;
  // The thread on which it is in the heap, if it is. Atomic, since misuse reads it from another.
  std::atomic<std::thread::id> thread_;
  LocalLink* locals_ = nullptr;
  std::unique_ptr<Sampler> sampler_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_WORD_MUTATOR_H_
