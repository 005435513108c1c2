// Inside `together`, the model could not tell in which order two lines took effect if both used one
// name, slot or queue and either changed it. Such lines take turns. All others overlap freely, down
// to single loads and stores, even in one object or one card.

#ifndef TENURE_PROPS_ORACLE_CLAIMS_H_
#define TENURE_PROPS_ORACLE_CLAIMS_H_

#include <cstdint>
#include <map>
#include <vector>

#include "props/oracle/model.h"

namespace tenure::props {

class Claims {
 public:
  // False, and no effect, if another thread's line is in the way.
  bool TryClaim(uint64_t thread, const Op& op, const Model& model);
  void Release(uint64_t thread) { by_thread_.erase(thread); }

  // Parts `first` to `last` of an object, or with a null object, of the table of names.
  struct Claim {
    Word object;
    uint64_t first;
    uint64_t last;
    bool changes;
  };

 private:
  std::map<uint64_t, std::vector<Claim>> by_thread_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_CLAIMS_H_
