#ifndef TENURE_PROPS_SCENARIO_CURSOR_H_
#define TENURE_PROPS_SCENARIO_CURSOR_H_

#include <cstdint>
#include <span>
#include <vector>

#include "props/scenario/scenario.h"

namespace tenure::props {

// The `end` of the block that `opener` starts, in a balanced array of operations.
const Op* EndOf(const Op* opener);

// Gives operations in the order in which they run: it goes round loops, and gives a `together`
// block as its first line only.
class Cursor {
 public:
  // Each range is balanced. They run one after another.
  void Append(std::span<const Op> range) { ranges_.push_back(range); }

  // Null at the end.
  const Op* Next();

 private:
  struct Loop {
    const Op* body;
    uint64_t rounds_left;
  };

  std::vector<std::span<const Op>> ranges_;
  size_t next_range_ = 0;
  const Op* next_ = nullptr;
  const Op* end_ = nullptr;
  std::vector<Loop> loops_;
};

// What one mutator does in a `together` block.
struct Section {
  uint64_t thread = 0;
  Cursor cursor;
};

// One for each mutator. Lines before the block's first `thread` are `current_thread`'s.
std::vector<Section> SectionsOf(const Op* together, uint64_t current_thread);

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCENARIO_CURSOR_H_
