// The state of the generators' state machine: a rough picture of the program's graph, good enough
// to aim the next operation at something that is there. It knows nothing of what the collector has
// cleared or refused, so generated scenarios are lenient.

#ifndef TENURE_PROPS_GENERATE_SKETCH_H_
#define TENURE_PROPS_GENERATE_SKETCH_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "props/scenario/scenario.h"
#include "tenure/spec/collector.h"

namespace tenure::props {

class Sketch {
 public:
  // Names run from 1 to this. The last is for a value that one move makes and lets go.
  static constexpr Name kNames = 12;
  static constexpr Name kScratch = kNames;

  using ObjectId = uint32_t;  // 0 is none.

  struct Edge {
    uint64_t slot;
    ObjectId target;
  };

  struct Object {
    ObjectKind kind = ObjectKind::kPlain;
    uint64_t slots = 0;
    ObjectId referent = 0;  // An ephemeron's value.
    std::vector<Edge> edges = {};
  };

  void Apply(const Op& op);

  // Null unless the name is thought to hold an object.
  const Object* At(Name name) const {
    return roots_[name] == 0 ? nullptr : &objects_[roots_[name]];
  }
  bool HoldsPin(Name name) const { return pins_[name] != 0; }
  bool HoldsWeakHandle(Name name) const { return weak_handles_[name] != 0; }
  CyclePoint held_at() const { return held_at_; }

 private:
  ObjectId Add(Object object);
  ObjectId Load(Name holder, uint64_t slot) const;
  void Store(Name holder, uint64_t slot, uint64_t count, ObjectId target);
  void ApplyToGraph(const Op& op);

  std::vector<Object> objects_ = {{}};
  std::array<ObjectId, kNames + 1> roots_ = {};
  std::array<ObjectId, kNames + 1> pins_ = {};
  std::array<ObjectId, kNames + 1> weak_handles_ = {};
  std::vector<ObjectId> finalizable_;
  CyclePoint held_at_ = CyclePoint::kIdle;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_SKETCH_H_
