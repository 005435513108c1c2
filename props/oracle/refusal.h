// Honest refusal: whether an allocation that was refused would certainly have fitted.

#ifndef TENURE_PROPS_ORACLE_REFUSAL_H_
#define TENURE_PROPS_ORACLE_REFUSAL_H_

#include <cstdint>
#include <span>
#include <string>

#include "props/oracle/walk.h"

namespace tenure::props {

// What a collector may charge for the objects that survived a last-resort collection.
class Occupancy {
 public:
  // `region_bytes` is 0 for a heap that is bounded by bytes alone.
  Occupancy(std::span<const Walk::Visit> survivors, uint64_t region_bytes);

  // In a heap of `capacity` bytes, whose free regions may be `scattered` anywhere.
  bool MustFit(uint64_t size, uint64_t capacity, bool scattered = false) const;
  std::string Describe() const;

 private:
  uint64_t region_bytes_;
  uint64_t live_bytes_ = 0;
  uint64_t regions_ = 0;
  uint64_t obstacles_ = 0;  // Pinned regions and pinned humongous objects, which cannot move.
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_REFUSAL_H_
