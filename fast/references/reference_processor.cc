#include "tenure/fast/references/reference_processor.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kNanosecondsPerReference = 20;
constexpr uint64_t kPrefetchDistance = 8;

// A holder waits among the ephemerons, as an odd number.
Offset StandIn(size_t holder) { return 2 * holder + 1; }
bool IsStandIn(Offset waiter) { return waiter % 2 != 0; }

void Enrol(const Tracer& tracer, WaitingEphemerons& waiting, Offset waiter, Offset key) {
  if (tracer.Resolve(key) != 0) {
    waiting.ready().push_back(waiter);
  } else {
    waiting.Wait(waiter, key);
  }
}

// Traces from `slots`, and from the holdings that the stand-ins name, which are updated.
void TraceHeld(Tracer& tracer, const std::vector<Offset>& stand_ins,
               const std::vector<Offset>& slots, WaitingEphemerons& waiting) {
  Holdings& holdings = tracer.holdings();
  std::vector<Offset> held;
  for (const Offset stand_in : stand_ins) {
    std::ranges::copy(holdings.Of(holdings.holders[stand_in / 2]), std::back_inserter(held));
  }
  tracer.TraceFrom(held, slots, waiting);
  auto moved = held.begin();
  for (const Offset stand_in : stand_ins) {
    for (Offset& object : holdings.Of(holdings.holders[stand_in / 2])) object = *moved++;
  }
}

}  // namespace

bool ReferenceProcessor::RegisterFinalizer(Offset object) {
  const auto bit = header::HasFinalizer::Set<uint64_t>(0, 1);
  if ((space_.objects().At<uint64_t>(object).FetchOr(bit, kRelaxed) & bit) != 0) return false;
  const Lock lock(mutex_);
  young_finalizable_.push_back(object);
  return true;
}

void ReferenceProcessor::Process(Tracer& tracer, Scope scope, bool may_defer) {
  WaitingEphemerons waiting;
  const std::vector<Holdings::Holder>& holders = tracer.holdings().holders;
  for (size_t i = 0; i < holders.size(); ++i) Enrol(tracer, waiting, StandIn(i), holders[i].object);
  TraceEphemerons(tracer, waiting);
  const auto reached = [&](Offset object) { return tracer.Resolve(object) != 0; };
  const bool defer = may_defer && std::ranges::all_of(young_finalizable_, reached) &&
                     std::ranges::all_of(old_finalizable_, reached);
  const auto settle_weak = [&] {
    Settle(tracer, &Discovered::weak, gang_);
    if (!defer) SettleUnqueued(tracer, gang_);
  };
  settle_weak();

  FinalizeUnreached(tracer, scope, waiting);
  TraceEphemerons(tracer, waiting);

  settle_weak();
  Settle(tracer, &Discovered::phantom, gang_);
  waiting.ForEachWaiting([&](Offset ephemeron) {
    if (IsStandIn(ephemeron)) return;
    if (Clear(ephemeron) != ObjectKind::kPlain) space_.events().Add(Event::kEphemeronCleared);
  });
  const auto resolve = [&](Offset object) { return tracer.Resolve(object); };
  roots_.SweepWeak(resolve);
  roots_.natives().Sweep(resolve, /*young_only=*/scope == Scope::kYoung);
}

Offset ReferenceProcessor::ReferentOf(Offset reference) const {
  const Objects& objects = space_.objects();
  return objects.Decode(objects.ReadSlot(objects.SlotOf(reference, kReferentSlot)));
}

void ReferenceProcessor::TraceEphemerons(Tracer& tracer, WaitingEphemerons& waiting) {
  const Objects& objects = space_.objects();
  std::vector<Offset> stand_ins;
  std::vector<Offset> values;
  // After the first round, only worker 0 has traced.
  for (uint32_t workers = tracer.worker_count();; workers = 1) {
    for (uint32_t worker = 0; worker < workers; ++worker) {
      std::vector<Offset>& found = tracer.discovered(worker).ephemerons;
      for (const Offset ephemeron : found) Enrol(tracer, waiting, ephemeron, ReferentOf(ephemeron));
      found.clear();
    }
    if (waiting.ready().empty()) return;
    stand_ins.clear();
    values.clear();
    for (const Offset ephemeron : waiting.ready()) {
      if (IsStandIn(ephemeron)) {
        stand_ins.push_back(ephemeron);
        continue;
      }
      tracer.Redirect(0, objects.SlotOf(ephemeron, kReferentSlot),
                      tracer.Resolve(ReferentOf(ephemeron)));
      values.push_back(objects.SlotOf(ephemeron, kEphemeronValueSlot));
    }
    waiting.ready().clear();
    TraceHeld(tracer, stand_ins, values, waiting);
  }
}

// Clears or redirects each reference on the workers' lists.
void ReferenceProcessor::Settle(Tracer& tracer, ReferenceList Discovered::* list, Gang& gang) {
  std::vector<ReferenceList::Batch> batches;
  uint64_t total = 0;
  for (uint32_t worker = 0; worker < tracer.worker_count(); ++worker) {
    for (ReferenceList::Batch& batch : (tracer.discovered(worker).*list).Take()) {
      total += batch.size();
      batches.push_back(std::move(batch));
    }
  }
  if (total == 0) return;

  const Objects& objects = space_.objects();
  const auto settle_batch = [&](uint32_t worker, uint64_t index) {
    const std::span<const Offset> batch = batches[index];
    std::array<uint64_t, static_cast<size_t>(ObjectKind::kEphemeron)> cleared = {};
    for (uint64_t at = 0; at < batch.size(); ++at) {
      if (at + 2 * kPrefetchDistance < batch.size()) {
        objects.Prefetch(batch[at + 2 * kPrefetchDistance]);
        objects.Prefetch(ReferentOf(batch[at + kPrefetchDistance]));
      }
      if (const Offset target = tracer.Resolve(ReferentOf(batch[at]))) {
        tracer.Redirect(worker, objects.SlotOf(batch[at], kReferentSlot), target);
      } else {
        ++cleared[static_cast<size_t>(Clear(batch[at]))];
      }
    }
    space_.events().Add(Event::kSoftCleared, cleared[static_cast<size_t>(ObjectKind::kSoft)]);
    space_.events().Add(Event::kWeakCleared, cleared[static_cast<size_t>(ObjectKind::kWeak)]);
    space_.events().Add(Event::kPhantomCleared, cleared[static_cast<size_t>(ObjectKind::kPhantom)]);
  };
  gang.ForEach(gang.WorkersFor(total * kNanosecondsPerReference), batches.size(), settle_batch);
}

ObjectKind ReferenceProcessor::Clear(Offset reference) {
  const Objects& objects = space_.objects();
  const ObjectKind kind = objects.GeometryOf(objects.Header(reference)).kind;
  const auto queue = static_cast<QueueId>(objects.ReadSlot(objects.SlotOf(reference, kQueueSlot)));
  return objects.WithWord([&]<class Word>() {
    const AtomicRef<Word> referent = objects.At<Word>(objects.SlotOf(reference, kReferentSlot));
    if (referent.Load(kRelaxed) == 0) return ObjectKind::kPlain;
    if (kind == ObjectKind::kEphemeron) {
      objects.SetTarget<Word>(objects.SlotOf(reference, kEphemeronValueSlot), 0);
    }
    if (queue == QueueId::kNone) {
      referent.Store(0, kRelaxed);
      return kind;
    }
    // Two workers may hold a reference that was discovered twice, and it is enqueued once.
    if (referent.Exchange(0, kRelaxed) == 0) return ObjectKind::kPlain;
    roots_.mailboxes().Post(queue, objects.Encode(reference));
    return kind;
  });
}

// All are chosen before any is traced, so that one that another refers to is due as well.
void ReferenceProcessor::FinalizeUnreached(Tracer& tracer, Scope scope,
                                           WaitingEphemerons& waiting) {
  std::vector<Offset> registered = std::exchange(young_finalizable_, {});
  if (scope == Scope::kAll) {
    registered.insert(registered.begin(), old_finalizable_.begin(), old_finalizable_.end());
    old_finalizable_.clear();
  }
  std::vector<Offset> due;
  for (const Offset object : registered) {
    if (const Offset now = tracer.Resolve(object)) {
      (space_.RegionOf(now).IsYoung() ? young_finalizable_ : old_finalizable_).push_back(now);
    } else {
      due.push_back(object);
    }
  }
  if (due.empty()) return;
  tracer.TraceFrom(due, {}, waiting);
  for (const Offset object : due) {
    roots_.mailboxes().Post(Mailboxes::kFinalizers, space_.objects().Encode(object));
  }
  space_.events().Add(Event::kFinalizerDue, due.size());
}

void ReferenceProcessor::ForEachWeakRoot(const std::function<void(Offset&)>& visit) {
  std::ranges::for_each(young_finalizable_, visit);
  std::ranges::for_each(old_finalizable_, visit);
  roots_.natives().ForEach(visit);
  roots_.SweepWeak([&](Offset object) {
    visit(object);
    return object;
  });
}

}  // namespace tenure::fast::inline TENURE_BUILD
