#include "tenure/fast/references/reference_processor.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kNanosecondsPerReference = 20;
constexpr uint64_t kPrefetchDistance = 8;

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
    if (Clear(ephemeron) != ObjectKind::kPlain) space_.events().Add(Event::kEphemeronCleared);
  });
  SettleWeakHandles(tracer);
}

Offset ReferenceProcessor::ReferentOf(Offset reference) const {
  const Objects& objects = space_.objects();
  return objects.Decode(objects.ReadSlot(objects.SlotOf(reference, kReferentSlot)));
}

void ReferenceProcessor::TraceEphemerons(Tracer& tracer, WaitingEphemerons& waiting) {
  const Objects& objects = space_.objects();
  std::vector<Offset> no_objects;
  std::vector<Offset> values;
  // After the first round, only worker 0 has traced.
  for (uint32_t workers = tracer.worker_count();; workers = 1) {
    for (uint32_t worker = 0; worker < workers; ++worker) {
      std::vector<Offset>& found = tracer.discovered(worker).ephemerons;
      for (const Offset ephemeron : found) {
        const Offset key = ReferentOf(ephemeron);
        if (tracer.Resolve(key) != 0) {
          waiting.ready().push_back(ephemeron);
        } else {
          waiting.Wait(ephemeron, key);
        }
      }
      found.clear();
    }
    if (waiting.ready().empty()) return;
    values.clear();
    for (const Offset ephemeron : waiting.ready()) {
      tracer.Redirect(0, objects.SlotOf(ephemeron, kReferentSlot),
                      tracer.Resolve(ReferentOf(ephemeron)));
      values.push_back(objects.SlotOf(ephemeron, kEphemeronValueSlot));
    }
    waiting.ready().clear();
    tracer.TraceFrom(no_objects, values, waiting);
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

void ReferenceProcessor::SettleWeakHandles(const Tracer& tracer) {
  const Objects& objects = space_.objects();
  for (uint64_t& cell : roots_.weak_handles().cells()) {
    if (const Offset target = objects.Decode(cell)) cell = objects.Encode(tracer.Resolve(target));
  }
}

void ReferenceProcessor::ForEachWeakRoot(const std::function<void(Offset&)>& visit) {
  std::ranges::for_each(young_finalizable_, visit);
  std::ranges::for_each(old_finalizable_, visit);
  const Objects& objects = space_.objects();
  for (uint64_t& cell : roots_.weak_handles().cells()) {
    if (Offset target = objects.Decode(cell)) {
      visit(target);
      cell = objects.Encode(target);
    }
  }
}

}  // namespace tenure::fast::inline TENURE_BUILD
