// Each kind of misuse stops `ref` and a checked build with its own message.

#include <optional>
#include <string>
#include <thread>

#include "tests/conformance/fixture.h"

namespace tenure::test {
namespace {

// A heap that is in order until one more call. It is made in the child process, so that the parent
// has no threads when it forks.
struct Scene {
  explicit Scene(const HeapType& type) : rt(type, "-Xmx1m") {}

  Runtime rt;
  Program m{rt};
  Value cell = m->Get(m->NewPin(m.NewCell(1)));
  Value array = m->Get(m->NewPin(m->Allocate(rt.array, 4)));
  Value weak = m->Get(m->NewPin(m->NewReference(rt.weak, cell)));
  Value phantom = m->Get(m->NewPin(m->NewReference(rt.phantom, cell)));
};

using Misdeed = void (*)(Scene&);

class MisuseDeathTest : public AnyCollector {
 protected:
  static void ExpectEachStops(std::string_view message, std::initializer_list<Misdeed> misdeeds) {
    int number = 0;
    for (const Misdeed misdeed : misdeeds) {
      EXPECT_DEATH(Commit(misdeed), std::string(message)) << "misdeed " << ++number;
    }
  }

 private:
  static void Commit(Misdeed misdeed) {
    Scene scene(GetParam());
    misdeed(scene);
    std::_Exit(0);
  }
};

TEST_P(MisuseDeathTest, Unattached) {
  ExpectEachStops(misuse::kUnattached,
                  {
                      [](Scene& s) { s.m->Leave(), s.m->Allocate(s.rt.cell); },
                      [](Scene& s) { s.m->Leave(), s.m->Load(s.cell, 0); },
                      [](Scene& s) { s.m->Leave(), s.m->NewHandle(Value()); },
                      [](Scene& s) { s.m->Leave(), s.m->Poll(); },
                      [](Scene& s) { s.m->Leave(), s.m->Leave(); },
                      [](Scene& s) { std::thread([&] { s.m->Store(s.cell, 0, s.cell); }).join(); },
                  });
}

TEST_P(MisuseDeathTest, TwoMutators) {
  ExpectEachStops(misuse::kTwoMutators, {
                                            [](Scene& s) { s.rt.heap->Attach(); },
                                            [](Scene& s) { s.m->Enter(); },
                                        });
}

TEST_P(MisuseDeathTest, NotAnObject) {
  ExpectEachStops(misuse::kNotAnObject,
                  {
                      [](Scene& s) { s.m->Load(Value(), 0); },
                      [](Scene& s) { s.m->Store(Value::FromWord(s.cell.word() | 1), 0, s.cell); },
                      [](Scene& s) { s.m->Clone(Value()); },
                      [](Scene& s) { s.m->IdentityHash(Value::FromWord(1)); },
                      [](Scene& s) { s.m->NewPin(Value()); },
                      [](Scene& s) { s.m->RegisterFinalizer(Value()); },
                  });
}

// Large, so that it does not share a region with the scene's pinned objects.
Value Stale(Scene& s) {
  const Value object = s.m->Allocate(s.rt.array, 20'000);
  s.m->Collect(Collection::kFull);
  return object;
}

Value StaleCell(Scene& s) {
  s.m.Churn(100 * kKB);
  const Value object = s.m.NewCell(2);
  s.m->Collect(Collection::kYoung);
  return object;
}

TEST_P(MisuseDeathTest, Stale) {
  ExpectEachStops(misuse::kStale, {
                                      [](Scene& s) { s.m->Load(Stale(s), 0); },
                                      [](Scene& s) { s.m->Load(StaleCell(s), 0); },
                                      [](Scene& s) { s.m->Store(s.cell, 0, StaleCell(s)); },
                                      [](Scene& s) { s.m->Fill(s.array, 0, 1, Stale(s)); },
                                      [](Scene& s) { s.m->NewHandle(Stale(s)); },
                                      [](Scene& s) { s.m->NewReference(s.rt.weak, Stale(s)); },
                                  });
}

TEST_P(MisuseDeathTest, SlotRange) {
  ExpectEachStops(misuse::kSlotRange,
                  {
                      [](Scene& s) { s.m->Load(s.cell, 2); },
                      [](Scene& s) { s.m->Store(s.array, 4, Value()); },
                      [](Scene& s) { s.m->Exchange(s.array, SIZE_MAX, Value()); },
                      [](Scene& s) { s.m->CompareExchange(s.cell, 2, s.cell, Value()); },
                      [](Scene& s) { s.m->Load(s.weak, kReferentSlot); },
                      [](Scene& s) { s.m->Copy(s.array, 3, s.cell, 0, 2); },
                      [](Scene& s) { s.m->Copy(s.array, 0, s.cell, 1, 2); },
                      [](Scene& s) { s.m->Fill(s.array, 1, SIZE_MAX, Value()); },
                  });
}

TEST_P(MisuseDeathTest, PayloadRange) {
  ExpectEachStops(misuse::kPayloadRange,
                  {
                      [](Scene& s) { s.m->Payload(s.cell, 0); },
                      [](Scene& s) { s.m->Payload(s.cell, s.rt.cell.empty_size + 1); },
                      [](Scene& s) { s.m->Payload(s.array, s.rt.array.TailBytes(4) + 1); },
                  });
}

TEST_P(MisuseDeathTest, WrongKind) {
  ExpectEachStops(misuse::kWrongKind,
                  {
                      [](Scene& s) { s.m->Allocate(s.rt.weak); },
                      [](Scene& s) { s.m->Allocate(s.rt.cell, 1); },
                      [](Scene& s) { s.m->Allocate(Layout(kLastLayoutId, s.rt.cell)); },
                      [](Scene& s) { s.m->Clone(s.weak); },
                      [](Scene& s) { s.m->Length(s.cell); },
                      [](Scene& s) { s.m->NewReference(s.rt.cell, s.cell); },
                      [](Scene& s) { s.m->NewReference(s.rt.ephemeron, s.cell); },
                      [](Scene& s) { s.m->NewEphemeron(s.rt.weak, s.cell, s.cell); },
                      [](Scene& s) { s.m->Referent(s.cell); },
                      [](Scene& s) { s.m->Referent(s.phantom); },
                      [](Scene& s) { s.m->EphemeronValue(s.weak); },
                      [](Scene& s) { s.m->IsCleared(s.cell); },
                  });
}

TEST_P(MisuseDeathTest, LocalOrder) {
  ExpectEachStops(misuse::kLocalOrder, {[](Scene& s) {
                    std::optional<Local<AnyMutator>> first(std::in_place, *s.m);
                    const Local second(*s.m);
                    first.reset();
                  }});
}

TEST_P(MisuseDeathTest, StillAttached) {
  ExpectEachStops(misuse::kStillAttached, {
                                              [](Scene& s) { s.rt.~Runtime(); },
                                              [](Scene& s) { s.m->Leave(), s.rt.~Runtime(); },
                                          });
}

INSTANTIATE_TEST_SUITE_P(On, MisuseDeathTest,
                         testing::ValuesIn(HeapTypesWhere([](const HeapType& type) {
                           return type.build != Build::kProduction &&
                                  type.format.immediate_mask != 0;
                         })),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tenure::test
