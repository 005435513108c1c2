#include "tenure/ref/collect.h"

#include <vector>

#include "tenure/ref/outside.h"

namespace tenure::ref {
namespace {

Event ClearingOf(ObjectKind kind) {
  if (kind == ObjectKind::kSoft) return Event::kSoftCleared;
  if (kind == ObjectKind::kWeak) return Event::kWeakCleared;
  return kind == ObjectKind::kPhantom ? Event::kPhantomCleared : Event::kEphemeronCleared;
}

class FullCollection {
 public:
  FullCollection(Objects& objects, RootSet& roots, Monitor& monitor)
      : objects_(objects), graph_(objects.graph()), roots_(roots), monitor_(monitor) {}

  void Run(Strength keep) {
    Decide(keep);
    roots_.SweepWeak([&](Word word) {
      objects_.RequireValue(word);
      return IsDead(word) ? 0 : word;
    });
    monitor_.Count(Event::kDestructorDue,
                   objects_.Sweep([&](Word object) { return IsDead(object); }));
  }

 private:
  void Decide(Strength keep) {
    const Outside outside(objects_, roots_, monitor_);
    const std::vector<Word>& strong = outside.strong_roots();
    graph_.Trace({.strong = strong}, keep);

    const std::vector<Word> references = FindReferences();
    ClearDeadReferents(references, ObjectKind::kSoft);
    ClearDeadReferents(references, ObjectKind::kWeak);

    if (MakeFinalizersDue()) graph_.Trace({.strong = strong}, keep);

    for (const Word reference : references) ClearIfReferentIsDead(reference);
  }

  bool IsDead(Word word) const { return graph_.StrengthOf(word) == Strength::kNone; }

  std::vector<Word> FindReferences() const {
    std::vector<Word> references;
    for (const Word object : graph_.objects()) {
      if (graph_.KindOf(object) != ObjectKind::kPlain) references.push_back(object);
    }
    return references;
  }

  void ClearDeadReferents(const std::vector<Word>& references, ObjectKind kind) {
    for (const Word reference : references) {
      if (graph_.KindOf(reference) == kind) ClearIfReferentIsDead(reference);
    }
  }

  void ClearIfReferentIsDead(Word reference) {
    if (IsDead(reference) || !IsDead(graph_.ReferentOf(reference))) return;
    graph_.Clear(reference);
    monitor_.Count(ClearingOf(graph_.KindOf(reference)));
    const auto queue = static_cast<QueueId>(graph_.SlotsOf(reference)[kQueueSlot]);
    if (queue != QueueId::kNone) roots_.Queue(queue).push_back(reference);
  }

  bool MakeFinalizersDue() {
    bool any = false;
    for (const Word object : graph_.objects()) {
      if (graph_.FinalizerOf(object) != Finalizer::kRegistered || !IsDead(object)) continue;
      graph_.SetFinalizer(object, Finalizer::kDue);
      roots_.due_finalizers().push_back(object);
      monitor_.Count(Event::kFinalizerDue);
      any = true;
    }
    return any;
  }

  Objects& objects_;
  Graph& graph_;
  RootSet& roots_;
  Monitor& monitor_;
};

}  // namespace

void MarkAndSweep(Objects& objects, RootSet& roots, Monitor& monitor, Strength keep) {
  FullCollection(objects, roots, monitor).Run(keep);
}

}  // namespace tenure::ref
