#include "props/oracle/claims.h"

#include <algorithm>

#include "props/scenario/syntax.h"
#include "props/scheduler/scheduler.h"

namespace tenure::props {
namespace {

using Claim = Claims::Claim;

bool Meet(const Claim& a, const Claim& b) { return a.kind == b.kind && a.which == b.which; }

bool Conflict(const Claim& a, const Claim& b) { return Meet(a, b) && (a.exclusive || b.exclusive); }

bool Rival(const Claim& a, const Claim& b) {
  return Meet(a, b) && (a.kind == Claim::Kind::kFinalizer || a.kind == Claim::Kind::kQueue);
}

bool ChangesItsName(OpKind kind) {
  using enum OpKind;
  return kind == kDrop || kind == kHold || kind == kUnpin || kind == kWeakRelease;
}

}  // namespace

Claims::List Claims::ClaimsOf(const Op& op) const {
  using Kind = Claim::Kind;
  List claims;
  for (const Term& term : SyntaxOf(op.kind).terms) {
    if (!term.has_name()) continue;
    claims.push_back({Kind::kName, op.names[term.name], term.assigned || ChangesItsName(op.kind)});
  }
  const Word object = model_.roots[op.names[op.kind == OpKind::kClone ? 1 : 0]];
  switch (op.kind) {
    case OpKind::kRead:
      claims.push_back({Kind::kBits, object});
      [[fallthrough]];
    case OpKind::kClone:
    case OpKind::kRewrite:
      claims.push_back({Kind::kPayload, object, op.kind == OpKind::kRewrite});
      break;
    case OpKind::kBits:
      claims.push_back({Kind::kBits, object, true});
      break;
    case OpKind::kFinalizer:
      claims.push_back({Kind::kFinalizer, object});
      break;
    case OpKind::kRevive:
    case OpKind::kDequeue:
      claims.push_back({Kind::kQueue, op.numbers[0]});
      break;
    case OpKind::kDetach:
      for (const Name name : locals_) claims.push_back({Kind::kName, name, true});
      break;
    default:
      break;
  }
  return claims;
}

bool Claims::TryClaim(size_t thread, const Op& op) {
  List wanted = ClaimsOf(op);
  for (const List& held : held_) {
    if (std::ranges::find_first_of(held, wanted, Conflict) != held.end()) return false;
  }
  for (const Claim& claim : wanted) {
    if (claim.kind != Claim::Kind::kName) continue;
    std::optional<size_t>& changer = changed_by_[claim.which];
    if (changer && *changer != thread) {
      scheduled::CommitStores();
      changer.reset();
    }
    if (claim.exclusive) changer = thread;
  }
  held_[thread] = std::move(wanted);
  return true;
}

size_t Claims::CountRivals(size_t thread) const {
  const List& own = held_[thread];
  return std::ranges::count_if(held_, [&](const List& held) {
    return &held != &own && std::ranges::find_first_of(held, own, Rival) != held.end();
  });
}

}  // namespace tenure::props
