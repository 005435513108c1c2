// Compares marking with the definition of reachability, on heaps given as data.

#ifndef TENURE_TESTS_REF_MODEL_H_
#define TENURE_TESTS_REF_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tenure/ref/graph.h"
#include "tenure/spec/reachability.h"

namespace tenure::ref {

// Graph::Trace, or a faulty copy.
using TraceFunction = std::function<void(Graph&, const Roots&, Strength)>;

// Every heap of exactly `objects` objects in which a plain object has up to two slots and a
// reference object or ephemeron has up to `reference_fields` beyond the collector's. A slot is
// empty or holds any object; an object is a strong, final or phantom root, or none. Objects come in
// order of their root's strength, which leaves out only renamings of other heaps.
struct Bound {
  size_t objects;
  size_t reference_fields;
};
inline constexpr Bound kSmallHeaps[] = {{1, 2}, {2, 1}, {3, 0}};

// Stops when `visit` gives false. Returns the number of heaps visited.
uint64_t ForEachHeap(Bound bound, const std::function<bool(const AbstractHeap&)>& visit);

// Each is nothing if `trace` agrees with StrengthsOf, and otherwise describes a heap where it does
// not.
std::optional<std::string> Disagreement(const TraceFunction& trace, const AbstractHeap& heap,
                                        Strength weakest);
std::optional<std::string> DisagreementOnSmallHeaps(const TraceFunction& trace);
std::optional<std::string> DisagreementOnRandomHeaps(const TraceFunction& trace);

}  // namespace tenure::ref

#endif  // TENURE_TESTS_REF_MODEL_H_
