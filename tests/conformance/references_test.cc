// Soft, weak and phantom references, queues, finalizers and ephemerons.

#include <random>
#include <set>

#include "tenure/spec/reachability.h"
#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

TEST_P(SmallHeap, ReferencesFollowALiveReferentAndTraceTheirOwnFields) {
  for (const ObjectKind kind : {ObjectKind::kSoft, ObjectKind::kWeak, ObjectKind::kPhantom}) {
    const Layout layout = rt_.Register({.slots = 1, .tail = kSlotTail, .kind = kind});
    const Local referent(*m_, m_.NewCell(1));
    const Local reference(*m_, m_->NewReference(layout, referent));
    m_.StoreNewCell(reference, layout.FixedSlot(0), 2);
    m_.CollectEveryWay([&] {
      EXPECT_FALSE(m_->IsCleared(reference));
      EXPECT_EQ(m_->Length(reference), 0);
      EXPECT_EQ(m_.NumberAt(reference, layout.FixedSlot(0)), 2);
      if (kind == ObjectKind::kPhantom) return;
      EXPECT_EQ(m_->Referent(reference), referent.get());
    });
  }
}

TEST_P(SmallHeap, ClearedReferencesWaitInTheirQueueAsRootsOldestFirst) {
  const QueueId queue = rt_.heap->NewQueue();
  const QueueId other = rt_.heap->NewQueue();
  const std::vector<Layout> layouts = {rt_.phantom, rt_.weak, rt_.ephemeron};
  for (const Layout& layout : layouts) {
    const Value referent = m_.NewCell(1);
    const Local reference(*m_, layout.kind == ObjectKind::kEphemeron
                                   ? m_->NewEphemeron(layout, referent, referent, queue)
                                   : m_->NewReference(layout, referent, queue));
    m_->Collect(Collection::kFull);
    EXPECT_TRUE(m_->IsCleared(reference));
  }
  m_.CollectEveryWay([&] { EXPECT_EQ(m_->TakeCleared(other), Value()); });
  m_->Inspect([&](const Inspector& heap) { EXPECT_EQ(heap.Enqueued(queue).size(), 3); });
  for (const Layout& layout : layouts) {
    const Value taken = m_->TakeCleared(queue);
    ASSERT_NE(taken, Value());
    EXPECT_EQ(m_->LayoutOf(taken), layout.id());
  }
  EXPECT_EQ(m_.CountSurvivors(), 0);
  EXPECT_EQ(m_->TakeCleared(queue), Value());
  for (const Event event :
       {Event::kWeakCleared, Event::kPhantomCleared, Event::kEphemeronCleared}) {
    EXPECT_EQ(rt_.Count(event), 1) << NameOf(event);
  }
}

TEST_P(SmallHeap, ADeadReferenceIsNotEnqueued) {
  const QueueId queue = rt_.heap->NewQueue();
  m_->NewReference(rt_.weak, m_.NewCell(1), queue);
  EXPECT_EQ(m_.CountSurvivors(), 0);
  EXPECT_EQ(m_->TakeCleared(queue), Value());
}

TEST_P(SmallHeap, ANullReferentOrKeyMakesAClearedObject) {
  const Local weak(*m_, m_->NewReference(rt_.weak, Value()));
  const Local ephemeron(*m_, m_->NewEphemeron(rt_.ephemeron, Value(), m_.NewCell(1)));
  EXPECT_TRUE(m_->IsCleared(weak));
  EXPECT_TRUE(m_->IsCleared(ephemeron));
  EXPECT_EQ(m_->EphemeronValue(ephemeron), Value());
  EXPECT_EQ(m_.CountSurvivors(), 2);
}

TEST_P(SmallHeap, NewReferencesKeepTheirArgumentsThroughTheirOwnPause) {
  const Layout weak = rt_.Register({.bytes = 4000, .kind = ObjectKind::kWeak});
  const Layout ephemeron = rt_.Register({.bytes = 4000, .kind = ObjectKind::kEphemeron});
  Value key = m_.NewCell(1);
  while (rt_.Pauses() < 2) key = m_->Referent(m_->NewReference(weak, key));
  ASSERT_EQ(m_.NumberOf(key), 1);

  Value value = m_->NewEphemeron(rt_.ephemeron, key, key);
  key = m_->Referent(value);
  for (const uint64_t pauses = rt_.Pauses(); rt_.Pauses() < pauses + 2;) {
    const Value made = m_->NewEphemeron(ephemeron, key, value);
    key = m_->Referent(made);
    value = m_->EphemeronValue(made);
  }
  EXPECT_EQ(m_.NumberOf(key), 1);
  EXPECT_EQ(m_->EphemeronValue(value), key);
}

TEST_P(SmallHeap, SoftReferencesAreClearedBeforeARefusalAndNotByCollect) {
  const QueueId queue = rt_.heap->NewQueue();
  const Local strong(*m_, m_.NewCell(1));
  const Local to_strong(*m_, m_->NewReference(rt_.soft, strong, queue));
  const Local soft(*m_, m_->NewReference(rt_.soft, m_.NewCell(2), queue));
  const Local weak(*m_, m_->NewReference(rt_.weak, m_->Referent(soft)));
  m_.CollectEveryWay([&] { EXPECT_EQ(m_.NumberOf(m_->Referent(weak)), 2); });

  Local list(*m_);
  m_.FillHeap(list, 50 * kKB);
  EXPECT_TRUE(m_->IsCleared(soft));
  EXPECT_TRUE(m_->IsCleared(weak));
  EXPECT_EQ(m_->Referent(to_strong), strong.get());
  EXPECT_EQ(m_->TakeCleared(queue), soft.get());
  EXPECT_EQ(m_->TakeCleared(queue), Value());
  EXPECT_EQ(rt_.Count(Event::kSoftCleared), 1);
}

TEST_P(SmallHeap, ASoftCacheNeverCausesARefusal) {
  for (int i = 0; i < 100; ++i) {
    const Value entry = m_->Allocate(rt_.bytes, 100 * kKB);
    ASSERT_NE(entry, Value()) << i;
    const Value soft = m_->NewReference(rt_.soft, entry);
    ASSERT_NE(soft, Value()) << i;
    m_->NewHandle(soft);
  }
  EXPECT_GT(rt_.Count(Event::kSoftCleared), 50);
}

TEST_P(SmallHeap, AReferentReadDuringMarkingStaysAlive) {
  Local referent(*m_, m_.NewCell(1));
  Local handled(*m_, m_.NewCell(2));
  const Local weak(*m_, m_->NewReference(rt_.weak, referent));
  const WeakHandle handle = m_->NewWeakHandle(handled);
  m_->Collect(Collection::kFull);
  referent = Value();
  handled = Value();
  m_->RunCycleTo(CyclePoint::kTraced);
  referent = m_->Referent(weak);
  handled = m_->Get(handle);
  m_->RunCycleTo(CyclePoint::kIdle);
  m_.CollectEveryWay([&] {
    EXPECT_EQ(m_.NumberOf(m_->Referent(weak)), 1);
    EXPECT_EQ(m_.NumberOf(m_->Get(handle)), 2);
  });
}

TEST_P(SmallHeap, WeakThenFinalThenPhantomAndAFinalizerRunsOnce) {
  Local object(*m_, m_.NewCell(1));
  m_.StoreNewCell(object, 0, 2);
  const Local weak(*m_, m_->NewReference(rt_.weak, object));
  const Local phantom(*m_, m_->NewReference(rt_.phantom, object));
  const WeakHandle handle = m_->NewWeakHandle(object);
  EXPECT_TRUE(m_->RegisterFinalizer(object));
  EXPECT_FALSE(m_->RegisterFinalizer(object));
  m_.CollectEveryWay([&] { EXPECT_EQ(m_->TakeFinalizable(), Value()); });

  object = Value();
  m_->Collect(Collection::kFull);
  EXPECT_TRUE(m_->IsCleared(weak));
  m_.CollectEveryWay([&] { EXPECT_FALSE(m_->IsCleared(phantom)); });
  m_->Inspect([&](const Inspector& heap) {
    EXPECT_EQ(heap.DueFinalizers(), std::vector{heap.PeekCell(handle.cell)});
  });

  object = m_->TakeFinalizable();
  ASSERT_EQ(m_.NumberOf(object), 1);
  EXPECT_FALSE(m_->RegisterFinalizer(object));
  m_.CollectEveryWay([&] { EXPECT_EQ(m_.NumberAt(object, 0), 2); });
  EXPECT_EQ(m_->Get(handle), object.get());

  object = Value();
  EXPECT_EQ(m_.CountSurvivors(), 2);
  EXPECT_TRUE(m_->IsCleared(phantom));
  EXPECT_EQ(m_->Get(handle), Value());
  EXPECT_EQ(m_->TakeFinalizable(), Value());
  EXPECT_EQ(rt_.Count(Event::kFinalizerDue), 1);
}

TEST_P(SmallHeap, FinalizersAreTakenInTheOrderTheyBecameDue) {
  std::vector<Handle> handles;
  for (size_t i = 0; i < 3; ++i) {
    handles.push_back(m_->NewHandle(m_.NewCell(i)));
    m_->RegisterFinalizer(m_->Get(handles.back()));
  }
  for (const size_t i : {2, 0, 1}) {
    m_->Release(handles[i]);
    m_->Collect(Collection::kFull);
  }
  for (const size_t i : {2, 0, 1}) EXPECT_EQ(m_.NumberOf(m_->TakeFinalizable()), i);
}

TEST_P(SmallHeap, AnEphemeronKeepsItsValueOnlyWhileItsKeyLivesWithoutIt) {
  Local key(*m_, m_.NewCell(1));
  const Value value = m_.NewCell(2);
  m_->Store(value, 0, key);
  const Local ephemeron(*m_, m_->NewEphemeron(rt_.ephemeron, key, value));
  m_.CollectEveryWay([&] {
    EXPECT_EQ(m_->Referent(ephemeron), key.get());
    EXPECT_EQ(m_.NumberOf(m_->EphemeronValue(ephemeron)), 2);
  });
  key = Value();
  EXPECT_EQ(m_.CountSurvivors(), 1);
  EXPECT_EQ(m_->Referent(ephemeron), Value());
  EXPECT_EQ(m_->EphemeronValue(ephemeron), Value());
}

TEST_P(SmallHeap, AnImmediateKeyKeepsItsValue) {
  for (const Value key : ImmediatesLike(m_.NewCell(0), GetParam().format)) {
    const Local ephemeron(*m_, m_->NewEphemeron(rt_.ephemeron, key, m_.NewCell(1)));
    m_->Collect(Collection::kYoung);
    EXPECT_EQ(m_.CountSurvivors(), 2);
    EXPECT_EQ(m_->Referent(ephemeron), key);
  }
  EXPECT_EQ(m_.CountSurvivors(), 0);
}

// A random heap, built both in a collector and as the definition of reachability sees it.
class RandomHeap {
 public:
  RandomHeap(const Program& m, const std::vector<Layout>& layouts, uint32_t seed) : m_(m) {
    std::minstd_rand random(seed);
    const size_t count = 2 + random() % 12;
    const Local all(*m, m->Allocate(layouts[0], count));
    // A referent exists before its reference, and fields may lead anywhere.
    for (size_t i = 0; i < count; ++i) {
      const Layout& layout = layouts[i == 0 ? 0 : random() % layouts.size()];
      AbstractHeap::Object& object = model_.objects.emplace_back();
      object.kind = layout.kind;
      object.slots.resize(layout.first_slot + 1);
      const auto older = [&](size_t slot) {
        return m->Load(all, object.slots[slot].emplace(random() % i));
      };
      Value made;
      if (layout.kind == ObjectKind::kPlain) {
        made = m->Allocate(layout, 1);
      } else if (layout.kind == ObjectKind::kEphemeron) {
        const Value key = older(kReferentSlot);
        made = m->NewEphemeron(layout, key, older(kEphemeronValueSlot));
      } else {
        made = m->NewReference(layout, older(kReferentSlot));
      }
      m->Store(all, i, made);
    }
    for (size_t i = 0; i < count; ++i) {
      AbstractHeap::Object& object = model_.objects[i];
      const Value made = m->Load(all, i);
      if (random() % 3 != 0) {
        m->Store(made, object.slots.size() - 1,
                 m->Load(all, object.slots.back().emplace(random() % count)));
      }
      watched_.push_back(m->NewWeakHandle(made));
      if (random() % 4 == 0) {
        object.root = Strength::kStrong;
        roots_.push_back(m->NewHandle(made));
      } else if (random() % 5 == 0) {
        object.root = Strength::kFinal;
        m->RegisterFinalizer(made);
      }
    }
  }

  // Once, after one full collection.
  void CheckAndDrop() {
    const std::vector<Strength> before = StrengthsOf(model_);
    std::set<uint64_t> due;
    for (size_t i = 0; i < before.size(); ++i) {
      if (model_.objects[i].root != Strength::kFinal || before[i] >= Strength::kSoft) continue;
      model_.objects[i].root = Strength::kStrong;
      due.insert(m_->Get(watched_[i]).word());
    }
    std::set<uint64_t> taken;
    for (Value object; (object = m_->TakeFinalizable()) != Value();) taken.insert(object.word());
    EXPECT_EQ(taken, due);

    const std::vector<Strength> after = StrengthsOf(model_);
    for (size_t i = 0; i < after.size(); ++i) {
      const AbstractHeap::Object& object = model_.objects[i];
      const Value survivor = m_->Get(watched_[i]);
      m_->Release(watched_[i]);
      ASSERT_EQ(!survivor.is_null(), after[i] >= Strength::kSoft) << "object " << i;
      if (survivor.is_null() || object.kind == ObjectKind::kPlain) continue;
      const bool decided_first = object.kind == ObjectKind::kWeak && before[i] >= Strength::kSoft;
      const size_t referent = object.slots[kReferentSlot].value_or(i);
      EXPECT_EQ(m_->IsCleared(survivor),
                (decided_first ? before : after)[referent] < Strength::kSoft)
          << "object " << i;
    }
    for (const Handle root : roots_) m_->Release(root);
    m_->Collect(Collection::kFull);
    while (m_->TakeFinalizable() != Value()) continue;
  }

 private:
  const Program& m_;
  AbstractHeap model_;
  std::vector<WeakHandle> watched_;
  std::vector<Handle> roots_;
};

TEST_P(SmallHeap, AFullCollectionDoesWhatTheDefinitionOfReachabilitySays) {
  std::vector<Layout> layouts = {rt_.array};
  for (const ObjectKind kind : {ObjectKind::kSoft, ObjectKind::kWeak, ObjectKind::kPhantom,
                                ObjectKind::kEphemeron, ObjectKind::kEphemeron}) {
    layouts.push_back(rt_.Register({.slots = 1, .kind = kind}));
  }
  for (uint32_t seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomHeap heap(m_, layouts, seed);
    m_->Collect(Collection::kFull);
    heap.CheckAndDrop();
  }
  for (const Event event : {Event::kWeakCleared, Event::kPhantomCleared, Event::kEphemeronCleared,
                            Event::kFinalizerDue}) {
    EXPECT_GT(rt_.Count(event), 10) << NameOf(event);
  }
}

}  // namespace
}  // namespace tenure::test
