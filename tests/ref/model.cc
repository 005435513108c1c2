#include "tests/ref/model.h"

#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tenure::ref {
namespace {

using Object = AbstractHeap::Object;

constexpr std::array kKinds = {ObjectKind::kPlain, ObjectKind::kSoft, ObjectKind::kWeak,
                               ObjectKind::kPhantom, ObjectKind::kEphemeron};
constexpr std::array kRootStrengths = {Strength::kNone, Strength::kPhantom, Strength::kFinal,
                                       Strength::kStrong};

size_t CollectorSlots(ObjectKind kind) {
  return Geometry({.kind = kind}, Wide<>::kFormat).first_slot;
}
size_t FirstValueSlot(ObjectKind kind) { return kind == ObjectKind::kPlain ? 0 : kReferentSlot; }

const char* NameOf(Strength strength) {
  constexpr std::array kNames = {"none", "phantom", "final", "weak", "soft", "strong"};
  return kNames.at(static_cast<size_t>(strength));
}

std::string Describe(const AbstractHeap& heap) {
  constexpr std::array kKindNames = {"plain", "soft", "weak", "phantom", "ephemeron"};
  std::string text;
  for (size_t i = 0; i < heap.objects.size(); ++i) {
    const Object& object = heap.objects[i];
    absl::StrAppendFormat(&text, "\n  %d: %s, root %s, slots", i,
                          kKindNames.at(static_cast<size_t>(object.kind)), NameOf(object.root));
    for (const std::optional<size_t> slot : object.slots) {
      absl::StrAppend(&text, " ", slot.has_value() ? absl::StrCat(*slot) : "-");
    }
  }
  return text;
}

// Every object within the bound, in order of root strength.
std::vector<Object> EveryObject(Bound bound) {
  std::vector<Object> objects;
  for (const Strength root : kRootStrengths) {
    for (const ObjectKind kind : kKinds) {
      const size_t fewest = CollectorSlots(kind);
      const size_t most = kind == ObjectKind::kPlain ? 2 : fewest + bound.reference_fields;
      std::vector<Object> growing = {{.kind = kind, .root = root}};
      growing.back().slots.resize(FirstValueSlot(kind));
      while (!growing.empty()) {
        Object object = std::move(growing.back());
        growing.pop_back();
        if (object.slots.size() >= fewest) objects.push_back(object);
        if (object.slots.size() == most) continue;
        growing.emplace_back(object).slots.emplace_back();
        for (size_t target = 0; target < bound.objects; ++target) {
          growing.emplace_back(object).slots.emplace_back(target);
        }
      }
    }
  }
  return objects;
}

// Its numbers name objects modulo the size of the heap, so that it shrinks freely.
using Recipe = std::vector<std::tuple<uint8_t, uint8_t, std::vector<uint8_t>>>;

AbstractHeap Cook(const Recipe& recipe) {
  AbstractHeap heap;
  for (const auto& [kind, root, targets] : recipe) {
    Object& object = heap.objects.emplace_back();
    // Ephemerons are common and roots are rare, or nearly everything would be strong.
    object.kind = kKinds[std::min<size_t>(kind % 6, kKinds.size() - 1)];
    object.root = root % 24 < kRootStrengths.size() ? kRootStrengths[root % 24] : Strength::kNone;
    object.slots.resize(FirstValueSlot(object.kind));
    for (const uint8_t target : targets) {
      object.slots.push_back(target < 16 ? std::nullopt : std::optional(target % recipe.size()));
    }
    object.slots.resize(std::max(object.slots.size(), CollectorSlots(object.kind)));
  }
  return heap;
}

}  // namespace

uint64_t ForEachHeap(Bound bound, const std::function<bool(const AbstractHeap&)>& visit) {
  const std::vector<Object> choices = EveryObject(bound);
  const size_t per_root = choices.size() / kRootStrengths.size();
  std::vector<size_t> chosen(bound.objects);
  AbstractHeap heap = {std::vector<Object>(bound.objects, choices.front())};
  for (uint64_t visited = 1;; ++visited) {
    if (!visit(heap)) return visited;
    size_t turning = chosen.size();
    while (turning > 0 && chosen[turning - 1] + 1 == choices.size()) --turning;
    if (turning-- == 0) return visited;
    ++chosen[turning];
    for (size_t i = turning; i < chosen.size(); ++i) {
      if (i > turning) chosen[i] = chosen[turning] / per_root * per_root;
      heap.objects[i] = choices[chosen[i]];
    }
  }
}

std::optional<std::string> Disagreement(const TraceFunction& trace, const AbstractHeap& heap,
                                        Strength weakest) {
  Graph graph;
  for (const Object& object : heap.objects) graph.Add(object.kind, object.slots.size());
  const std::span<const uint32_t> words = graph.objects();
  std::vector<Word> strong;
  std::vector<Word> phantom;
  for (size_t i = 0; i < words.size(); ++i) {
    const Object& object = heap.objects[i];
    // The definition does not tell null from an immediate, nor a root from a due finalizer, so the
    // objects take turns. The immediates and the queue ids look like the last object.
    const std::array<Word, 3> empty = {0, words.back() | 1U, words.back() | Word{1} << 63};
    std::ranges::transform(object.slots, graph.SlotsOf(words[i]).begin(), [&](auto target) {
      return target.has_value() ? words[*target] : empty[i % empty.size()];
    });
    if (object.kind != ObjectKind::kPlain) graph.SlotsOf(words[i])[kQueueSlot] = words.back();
    if (object.root == Strength::kPhantom) phantom.push_back(words[i]);
    if (object.root == Strength::kFinal) graph.SetFinalizer(words[i], Finalizer::kRegistered);
    if (object.root == Strength::kStrong) {
      i == 1 ? graph.SetFinalizer(words[i], Finalizer::kDue) : strong.push_back(words[i]);
    }
  }

  trace(graph, {.strong = strong, .phantom = phantom}, weakest);

  const std::vector<Strength> defined = StrengthsOf(heap);
  for (size_t i = 0; i < words.size(); ++i) {
    const Strength expected = defined[i] >= weakest ? defined[i] : Strength::kNone;
    if (graph.StrengthOf(words[i]) == expected) continue;
    return absl::StrFormat("traced down to %s, object %d is %s and should be %s in%s",
                           NameOf(weakest), i, NameOf(graph.StrengthOf(words[i])), NameOf(expected),
                           Describe(heap));
  }
  return std::nullopt;
}

std::optional<std::string> DisagreementOnSmallHeaps(const TraceFunction& trace) {
  std::optional<std::string> found;
  for (const Bound bound : kSmallHeaps) {
    ForEachHeap(bound, [&](const AbstractHeap& heap) {
      found = Disagreement(trace, heap, Strength::kPhantom);
      return !found.has_value();
    });
    if (found.has_value()) break;
  }
  return found;
}

std::optional<std::string> DisagreementOnRandomHeaps(const TraceFunction& trace) {
  const auto property = [&] {
    const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>());
    const auto slots = rc::gen::resize(4, rc::gen::container<std::vector<uint8_t>>(byte));
    const Recipe recipe = *rc::gen::container<Recipe>(rc::gen::tuple(byte, byte, slots));
    const Strength weakest = *rc::gen::elementOf(kStrongestFirst);
    if (const auto found = Disagreement(trace, Cook(recipe), weakest)) RC_FAIL(*found);
  };
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 2000;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  if (result.is<rc::detail::SuccessResult>()) return std::nullopt;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  return message.str();
}

}  // namespace tenure::ref
