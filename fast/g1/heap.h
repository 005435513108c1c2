// G1: a generational collector on regions, with parallel evacuation pauses that keep to a goal and
// concurrent marking. spec/collector.h documents its interface.

#ifndef TENURE_FAST_G1_HEAP_H_
#define TENURE_FAST_G1_HEAP_H_

#include <memory>
#include <utility>

#include "tenure/fast/g1/heap_core.h"
#include "tenure/fast/g1/mutator.h"
#include "tenure/spec/collector.h"

namespace tenure {
namespace fast::inline TENURE_BUILD {

template <class SlotsType>
class G1Heap : public HeapCore {
 public:
  using Slots = SlotsType;
  using Value = tenure::Value<Slots>;
  using Mutator = G1Mutator<Slots>;

  static Result<std::unique_ptr<G1Heap>> Create(const Options& options) {
    std::unique_ptr<G1Heap> heap(new G1Heap());
    if (std::optional<Error> error = heap->Open(options, Slots::kFormat)) return *std::move(error);
    return heap;
  }

  RootSourceId AddRootSource(RootSource<Slots> source) {
    return AddRootReporter([source = std::move(source)](RootSink& sink) {
      Visitor visitor(sink);
      source(visitor);
    });
  }

 private:
  class Visitor final : public RootVisitor<Slots> {
   public:
    explicit Visitor(RootSink& sink) : sink_(sink) {}
    void Visit(Value& root) override { sink_.Add(&root); }
    void VisitPinned(Value value) override { sink_.AddPinned(value.word()); }

   private:
    RootSink& sink_;
  };

  G1Heap() = default;
};

}  // namespace fast::inline TENURE_BUILD

// As a template's argument, an alias goes by its own name. If the two builds shared that, the
// linker would merge their instantiations.
inline namespace TENURE_BUILD {
template <class Slots = Narrow<>>
using G1Heap = fast::G1Heap<Slots>;
}  // namespace TENURE_BUILD

static_assert(Collector<G1Heap<>>);

}  // namespace tenure

#endif  // TENURE_FAST_G1_HEAP_H_
