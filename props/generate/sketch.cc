#include "props/generate/sketch.h"

#include <algorithm>

namespace tenure::props {

Sketch::ObjectId Sketch::Add(Object object) {
  objects_.push_back(std::move(object));
  return objects_.size() - 1;
}

Sketch::ObjectId Sketch::Load(Name holder, uint64_t slot) const {
  const std::vector<Edge>& edges = objects_[roots_[holder]].edges;
  const auto edge = std::ranges::find(edges, slot, &Edge::slot);
  return edge == edges.end() ? 0 : edge->target;
}

// Of a range, only the first slot is remembered.
void Sketch::Store(Name holder, uint64_t slot, uint64_t count, ObjectId target) {
  if (roots_[holder] == 0) return;
  std::vector<Edge>& edges = objects_[roots_[holder]].edges;
  std::erase_if(edges, [&](Edge edge) { return edge.slot - slot < count; });
  if (target != 0 && count > 0) edges.push_back({slot, target});
}

void Sketch::Apply(const Op& op) {
  const Name a = op.names[0];
  const Name b = op.names[1];
  switch (op.kind) {
    case OpKind::kFinalizer:
      finalizable_.push_back(roots_[a]);
      break;
    case OpKind::kRevive:
      roots_[a] = finalizable_.empty() ? 0 : finalizable_.front();
      if (!finalizable_.empty()) finalizable_.erase(finalizable_.begin());
      break;
    case OpKind::kPin:
    case OpKind::kUnpin:
      pins_[a] = roots_[b];
      break;
    case OpKind::kPinLoad:
      roots_[a] = pins_[b];
      break;
    case OpKind::kWeakHandle:
    case OpKind::kWeakEntry:
    case OpKind::kWeakRelease:
      weak_handles_[a] = roots_[b];
      break;
    case OpKind::kWeakLoad:
      roots_[a] = weak_handles_[b];
      break;
    case OpKind::kMark:
      held_at_ = static_cast<CyclePoint>(op.numbers[0]);
      break;
    default:
      ApplyToGraph(op);
  }
}

void Sketch::ApplyToGraph(const Op& op) {
  const auto [a, b, c] = op.names;
  const auto& n = op.numbers;
  switch (op.kind) {
    case OpKind::kNew:
      roots_[a] = Add({.slots = n[0] + n[2] * n[3]});
      break;
    case OpKind::kMake:
      roots_[a] = Add({.slots = n[2]});
      break;
    case OpKind::kClone:
      roots_[a] = Add(objects_[roots_[b]]);
      break;
    case OpKind::kReference:
      roots_[a] = Add({static_cast<ObjectKind>(n[0] + 1), n[2], roots_[b]});
      break;
    case OpKind::kEphemeron:
      roots_[a] = Add({ObjectKind::kEphemeron, n[1], roots_[c]});
      break;
    case OpKind::kSet:
    case OpKind::kDrop:
      roots_[a] = roots_[b];
      break;
    case OpKind::kImmediate:
    case OpKind::kLookalike:
    case OpKind::kKey:
    case OpKind::kDequeue:
    case OpKind::kExpectOom:
      roots_[a] = 0;
      break;
    case OpKind::kGet:
      roots_[a] = objects_[roots_[b]].referent;
      break;
    case OpKind::kLoad:
      roots_[a] = Load(b, n[0]);
      break;
    case OpKind::kStore:
      Store(a, n[0], 1, roots_[b]);
      break;
    case OpKind::kSwap: {
      const ObjectId previous = Load(b, n[0]);
      Store(b, n[0], 1, roots_[c]);
      roots_[a] = previous;
      break;
    }
    case OpKind::kCas:
      if (Load(a, n[0]) == roots_[b]) Store(a, n[0], 1, roots_[c]);
      break;
    case OpKind::kCopy:
      Store(b, n[1], n[2], Load(a, n[0]));
      break;
    case OpKind::kFill:
      Store(a, n[0], n[1], roots_[b]);
      break;
    default:
      break;
  }
}

}  // namespace tenure::props
