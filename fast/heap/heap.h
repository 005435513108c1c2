// A heap of any collector. spec/collector.h documents its interface.

#ifndef TENURE_FAST_HEAP_HEAP_H_
#define TENURE_FAST_HEAP_HEAP_H_

#include <memory>
#include <utility>

#include "tenure/fast/heap/heap_core.h"
#include "tenure/fast/heap/mutator.h"
#include "tenure/spec/collector.h"

namespace tenure::fast::inline TENURE_BUILD {

// `Kind` has CreatePlan, a PlanFactory, and kBarriers.
template <class SlotsType, class Kind>
class BasicHeap : public HeapCore {
  static_assert(SlotsType::kFormat.wide() || !Kind::kBarriers.colours, "colours need wide slots");

 public:
  using Slots = SlotsType;
  using Value = tenure::Value<Slots>;
  using Mutator = BasicMutator<Slots, Kind::kBarriers>;

  static Result<std::unique_ptr<BasicHeap>> Create(const Options& options) {
    std::unique_ptr<BasicHeap> heap(new BasicHeap());
    if (std::optional<Error> error = heap->Open(Kind::CreatePlan, options, Slots::kFormat))
      return *std::move(error);
    return heap;
  }

  using HeapCore::RegisterLayout;
  Result<Layout> RegisterLayout(const Shape& shape, NativeHooks<Slots> hooks) {
    WordHooks untyped = {.destroy = std::move(hooks.destroy), .trace = nullptr};
    if (hooks.trace) {
      untyped.trace = [trace = std::move(hooks.trace)](auto bytes, RootSink& sink) {
        Visitor visitor(sink);
        trace(bytes, visitor);
      };
    }
    return RegisterHookedLayout(shape, std::move(untyped));
  }

  RootSourceId AddWeakSource(WeakSource<Slots> source) {
    return AddWeakSweeper([source = std::move(source)](const auto& whereabouts) {
      source([&](Value value) {
        return Value::FromWord(static_cast<typename Value::Word>(whereabouts(value.word())));
      });
    });
  }
  RootSourceId AddRootSource(RootSource<Slots> source) {
    return AddRootReporter([source = std::move(source)](RootSink& sink) {
      Visitor visitor(sink);
      source(visitor);
    });
  }

  // See MovesConcurrently.
  uint64_t PeekForwardee(uint64_t word) const
    requires(Kind::kBarriers.colours)
  {
    return ForwardeeOf(word);
  }
  uint64_t PeekSlot(uint64_t object, size_t slot) const
    requires(Kind::kBarriers.colours)
  {
    return MeaningOfSlot(object, slot);
  }

 private:
  class Visitor final : public RootVisitor<Slots> {
   public:
    explicit Visitor(RootSink& sink) : sink_(sink) {}
    void Visit(Value& root) override { sink_.Add(&root); }
    void VisitPinned(Value value) override { sink_.AddPinned(value.word()); }
    void VisitAmbiguous(std::span<const std::byte> range) override { sink_.AddAmbiguous(range); }

   private:
    RootSink& sink_;
  };

  BasicHeap() = default;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_HEAP_HEAP_H_
