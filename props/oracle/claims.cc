#include "props/oracle/claims.h"

#include "props/scenario/syntax.h"

namespace tenure::props {
namespace {

using Claim = Claims::Claim;

// Of an object, all that is not a slot; of the table of names, the queues.
constexpr uint64_t kRest = UINT64_MAX;

bool Conflict(const Claim& a, const Claim& b) {
  return a.object == b.object && a.first <= b.last && b.first <= a.last && (a.changes || b.changes);
}

bool ChangesItsName(OpKind kind) {
  using enum OpKind;
  return kind == kDrop || kind == kHold || kind == kUnpin || kind == kWeakRelease;
}

std::vector<Claim> ClaimsOf(const Op& op, const Model& model) {
  std::vector<Claim> claims;
  for (const Term& term : SyntaxOf(op.kind).terms) {
    if (!term.has_name()) continue;
    const Name name = op.names[term.name];
    claims.push_back({0, name, name, term.assigned || ChangesItsName(op.kind)});
  }
  const auto claim = [&](size_t operand, uint64_t first, uint64_t count, bool changes) {
    const Word object = model.roots[op.names[operand]];
    if (ref::IsObject(object)) claims.push_back({object, first, first + count - 1, changes});
  };
  const auto& numbers = op.numbers;
  switch (op.kind) {
    case OpKind::kLoad:
    case OpKind::kSwap:
      claim(1, numbers[0], 1, op.kind == OpKind::kSwap);
      break;
    case OpKind::kStore:
    case OpKind::kCas:
      claim(0, numbers[0], 1, true);
      break;
    case OpKind::kCopy:
      claim(0, numbers[0], numbers[2], false);
      claim(1, numbers[1], numbers[2], true);
      break;
    case OpKind::kFill:
      claim(0, numbers[0], numbers[1], true);
      break;
    case OpKind::kClone:
    case OpKind::kRead:
      claim(op.kind == OpKind::kClone ? 1 : 0, 0, kRest, false);
      claim(op.kind == OpKind::kClone ? 1 : 0, kRest, 1, false);
      break;
    case OpKind::kRewrite:
    case OpKind::kBits:
    case OpKind::kFinalizer:
      claim(0, kRest, 1, true);
      break;
    case OpKind::kRevive:
    case OpKind::kDequeue:
      claims.push_back({0, kRest, kRest, true});
      break;
    default:
      break;
  }
  return claims;
}

}  // namespace

bool Claims::TryClaim(uint64_t thread, const Op& op, const Model& model) {
  std::vector<Claim> wanted = ClaimsOf(op, model);
  for (const auto& [other, held] : by_thread_) {
    if (std::ranges::find_first_of(held, wanted, Conflict) != held.end()) return false;
  }
  by_thread_[thread] = std::move(wanted);
  return true;
}

}  // namespace tenure::props
