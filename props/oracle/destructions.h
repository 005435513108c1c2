#ifndef TENURE_PROPS_ORACLE_DESTRUCTIONS_H_
#define TENURE_PROPS_ORACLE_DESTRUCTIONS_H_

#include <cstdint>
#include <mutex>
#include <vector>

#include "props/oracle/verdict.h"

namespace tenure::props {

// Checks that each destructor runs once, and only when its object has left the model. Objects are
// known by their serial numbers, and destructors come on any thread.
class Destructions {
 public:
  void OnBirth(uint32_t serial);
  void OnDeath(uint32_t serial);
  void OnDestructor(uint32_t serial);
  // The heap is about to go.
  void KillAll();

  uint64_t deaths() const;
  // The first complaint, or else that fewer than `least` destructors have run.
  Finding Check(uint64_t least = 0) const;

 private:
  enum class State : uint8_t { kUnborn, kAlive, kDead, kDestroyed };

  mutable std::mutex mutex_;
  std::vector<State> states_;
  uint64_t deaths_ = 0;
  uint64_t destroyed_ = 0;
  Finding complaint_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_DESTRUCTIONS_H_
