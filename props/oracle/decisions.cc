#include "props/oracle/decisions.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"

namespace tenure::props {
namespace {

const char* AdverbOf(Strength strength) {
  static constexpr std::array kAdverbs = {"not",    "only phantom-", "finalizer-",
                                          "weakly", "softly",        "strongly"};
  return kAdverbs.at(static_cast<size_t>(strength));
}

class Decisions {
 public:
  Decisions(Model& model, const Walk& walk, Demands demands)
      : model_(model), graph_(model.graph), walk_(walk), demands_(demands) {}

  Finding Judge(const View& view) {
    model_.Trace();
    NoteStrongReferences();
    if (Finding finding = IdentifyDue()) return finding;
    if (Finding finding = JudgeSoft()) return finding;
    if (Finding finding = JudgeWeak()) return finding;
    if (Finding finding = JudgeFinalizers()) return finding;
    if (Finding finding = JudgePhantoms()) return finding;
    if (Finding finding = demands_.thorough ? JudgeSurvivors(view) : Finding()) return finding;
    for (const Word object : due_) model_.due_finalizers.push_back(object);
    for (const Word object : due_) graph_.SetFinalizer(object, ref::Finalizer::kDue);
    return JudgeQueues();
  }

 private:
  Strength ReferentStrength(Word reference) const {
    return graph_.StrengthOf(graph_.ReferentOf(reference));
  }

  // Such as "the object made on line 3, at a.0, is softly reachable".
  std::string Standing(Word value) const {
    const std::string adverb = AdverbOf(graph_.StrengthOf(value));
    return absl::StrFormat("%s, is %s%sreachable", walk_.Locate(value), adverb,
                           adverb.ends_with('-') ? "" : " ");
  }

  Violation About(Property property, Word reference, const char* deed) const {
    return {property, absl::StrFormat("%s, %s its referent, %s", walk_.Locate(reference), deed,
                                      Standing(graph_.ReferentOf(reference)))};
  }

  void NoteStrongReferences() {
    for (const Walk::Visit& visit : walk_.visits()) {
      if (graph_.KindOf(visit.object) == ObjectKind::kPlain) continue;
      references_.push_back(visit.object);
      if (graph_.StrengthOf(visit.object) == Strength::kStrong) strong_.push_back(visit.object);
    }
  }

  Finding IdentifyDue() {
    absl::flat_hash_set<Word> seen;
    for (const RawWord word : walk_.newly_due()) {
      const Word object = walk_.ObjectAt(word);
      if (object == 0) {
        return Violation{Property::kReferences,
                         absl::StrFormat("the finalizer of %#x became due, which is no object that "
                                         "awaits one, or whose weak handles were cleared",
                                         word)};
      }
      if (graph_.FinalizerOf(object) != ref::Finalizer::kRegistered ||
          !seen.insert(object).second) {
        return Violation{Property::kReferences,
                         walk_.Locate(object) + ", became due without a finalizer, or twice"};
      }
      due_.push_back(object);
    }
    return {};
  }

  // Follows the collector in clearing references of `kind`, whose referents must have been less
  // than `limit`. The strengths are then out of date.
  Finding FollowClearing(ObjectKind kind, Strength limit) {
    for (const Word reference : walk_.cleared_references()) {
      if (graph_.KindOf(reference) != kind) continue;
      if (ReferentStrength(reference) >= limit) {
        return About(Property::kReferences, reference, "was cleared while");
      }
      if (kind == ObjectKind::kWeak) weakly_dead_.insert(graph_.ReferentOf(reference));
      graph_.Clear(reference);
      stale_ = true;
    }
    return {};
  }

  // Each reference of `kind` that is itself reachable at `strength` has a referent that is too.
  Finding RequireCleared(ObjectKind kind, Strength strength) const {
    for (const Word reference : references_) {
      if (graph_.KindOf(reference) == kind && graph_.StrengthOf(reference) >= strength &&
          ReferentStrength(reference) < strength) {
        return About(Property::kCompleteness, reference, "was not cleared, though");
      }
    }
    return {};
  }

  void Retrace() {
    if (std::exchange(stale_, false)) model_.Trace();
  }

  Finding JudgeSoft() {
    for (const Word reference : walk_.cleared_references()) {
      if (demands_.soft == Demands::Soft::kKept && graph_.KindOf(reference) == ObjectKind::kSoft &&
          graph_.StrengthOf(reference) >= Strength::kSoft) {
        return Violation{Property::kReferences,
                         walk_.Locate(reference) + ", was cleared by a requested full collection"};
      }
    }
    if (Finding finding = FollowClearing(ObjectKind::kSoft, Strength::kStrong)) return finding;
    Retrace();
    if (demands_.soft != Demands::Soft::kCleared) return {};
    return RequireCleared(ObjectKind::kSoft, Strength::kStrong);
  }

  Finding JudgeWeak() {
    if (Finding finding = FollowClearing(ObjectKind::kWeak, Strength::kSoft)) return finding;
    weakly_dead_.insert(due_.begin(), due_.end());
    for (const Word reference : strong_) {
      if (graph_.KindOf(reference) != ObjectKind::kWeak) continue;
      if (!weakly_dead_.contains(graph_.ReferentOf(reference))) continue;
      return Violation{
          Property::kReferences,
          absl::StrFormat("%s, was not cleared, though another weak reference to %s, "
                          "was, or its finalizer became due",
                          walk_.Locate(reference), walk_.Locate(graph_.ReferentOf(reference)))};
    }
    return demands_.thorough ? RequireCleared(ObjectKind::kWeak, Strength::kSoft) : Finding();
  }

  // Clearing weak references has changed no strength from kSoft up.
  Finding JudgeFinalizers() {
    for (const Word object : due_) {
      if (graph_.StrengthOf(object) < Strength::kSoft) continue;
      return Violation{Property::kReferences, "a finalizer became due while " + Standing(object)};
    }
    if (!demands_.thorough) return {};
    const absl::flat_hash_set<Word> due(due_.begin(), due_.end());
    for (const Word object : graph_.objects()) {
      if (graph_.FinalizerOf(object) == ref::Finalizer::kRegistered && !due.contains(object) &&
          graph_.StrengthOf(object) < Strength::kSoft) {
        return Violation{Property::kCompleteness,
                         "a finalizer did not become due, though " + Standing(object)};
      }
    }
    return {};
  }

  Finding JudgePhantoms() {
    Retrace();
    for (const WeakId weak : walk_.cleared_weak_handles()) {
      const Word value = std::exchange(model_.weak_handles[weak], kChosenNull);
      if (graph_.StrengthOf(value) >= Strength::kFinal) {
        return Violation{Property::kReferences,
                         "a weak handle was cleared while its object, " + Standing(value)};
      }
      if (model_.IsTracker(weak)) model_.cleared_trackers.push_back(weak);
    }
    if (Finding finding = FollowClearing(ObjectKind::kPhantom, Strength::kFinal)) return finding;
    return FollowClearing(ObjectKind::kEphemeron, Strength::kFinal);
  }

  // A reference object that only a finalizer reaches may have been treated as strong.
  void ExcuseFinalizerReferences() {
    std::erase_if(references_,
                  [&](Word object) { return graph_.StrengthOf(object) > Strength::kFinal; });
    std::vector<Word> excused;
    for (size_t traced = 0;; traced = excused.size()) {
      for (const Word reference : references_) {
        if (graph_.StrengthOf(reference) >= Strength::kFinal &&
            ReferentStrength(reference) < Strength::kFinal) {
          excused.push_back(graph_.ReferentOf(reference));
        }
      }
      if (excused.size() == traced) return;
      model_.Trace(excused);
    }
  }

  Finding JudgeSurvivors(const View& view) {
    ExcuseFinalizerReferences();
    for (const Walk::Visit& visit : walk_.visits()) {
      if (graph_.StrengthOf(visit.object) < Strength::kFinal) {
        return Violation{Property::kCompleteness,
                         "an object was kept, though " + Standing(visit.object)};
      }
      if (demands_.survivors_old && !visit.sighting.old) {
        return Violation{Property::kCompleteness,
                         walk_.Locate(visit.object) + ", is still young after a full collection"};
      }
    }
    uint64_t live = 0;
    std::vector<Sighting> dead;
    std::vector<Blueprint> unborn = model_.unborn;
    view.ForEachObject([&](const Sighting& sighting) {
      if (walk_.ObjectAt(sighting.word) != 0) {
        ++live;
      } else if (const auto one = std::ranges::find(unborn, sighting.blueprint);
                 one != unborn.end()) {
        unborn.erase(one);
      } else if (dead.empty()) {
        dead.push_back(sighting);
      }
    });
    if (!dead.empty()) {
      return Violation{Property::kCompleteness,
                       absl::StrFormat("a dead object of %d bytes, at %#x, is still in the heap",
                                       dead[0].size, dead[0].word)};
    }
    if (live == walk_.visits().size()) return {};
    return Violation{Property::kMetadata,
                     absl::StrFormat("walking the heap finds %d objects, and %d are live", live,
                                     walk_.visits().size())};
  }

  // Exactly the references just cleared have joined their queues, once each.
  Finding JudgeQueues() {
    absl::flat_hash_set<Word> awaited;
    for (const Word reference : walk_.cleared_references()) {
      if (model_.RecordOf(reference).queue != 0) awaited.insert(reference);
    }
    for (const auto& [number, word] : walk_.newly_enqueued()) {
      const Word reference = walk_.ObjectAt(word);
      if (awaited.erase(reference) == 0 || model_.RecordOf(reference).queue != number) {
        return Violation{
            Property::kReferences,
            absl::StrFormat(
                "%s joined queue %d, which is not its queue, or not when it was cleared",
                reference == 0 ? "a dead object" : walk_.Locate(reference) + ",", number)};
      }
      model_.queues[number].push_back(reference);
    }
    if (awaited.empty()) return {};
    return Violation{Property::kReferences, walk_.Locate(*std::ranges::min_element(awaited)) +
                                                ", was cleared and did not join its queue"};
  }

  Model& model_;
  ref::Graph& graph_;
  const Walk& walk_;
  const Demands demands_;

  std::vector<Word> references_;  // All that the walk reached.
  std::vector<Word> strong_;      // Those that were strongly reachable before the pause.
  std::vector<Word> due_;
  absl::flat_hash_set<Word> weakly_dead_;
  bool stale_ = false;
};

}  // namespace

bool DecidedAnything(const Walk& walk) {
  return !walk.cleared_references().empty() || !walk.cleared_weak_handles().empty() ||
         !walk.newly_due().empty() || !walk.newly_enqueued().empty();
}

Finding JudgeDecisions(Model& model, const Walk& walk, const View& view, Demands demands) {
  return Decisions(model, walk, demands).Judge(view);
}

}  // namespace tenure::props
