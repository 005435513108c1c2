#include "props/scenario/cursor.h"

#include <algorithm>

namespace tenure::props {

const Op* EndOf(const Op* opener) {
  size_t depth = 0;
  for (const Op* op = opener;; ++op) {
    if (OpensBlock(op->kind)) ++depth;
    if (op->kind == OpKind::kEnd && --depth == 0) return op;
  }
}

const Op* Cursor::Next() {
  while (next_ == end_) {
    if (next_range_ == ranges_.size()) return nullptr;
    const std::span<const Op> range = ranges_[next_range_++];
    next_ = range.data();
    end_ = next_ + range.size();
  }
  const Op* op = next_++;
  if (op->kind == OpKind::kRepeat && op->numbers[0] > 0) {
    loops_.push_back({next_, op->numbers[0]});
  } else if (OpensBlock(op->kind)) {
    next_ = EndOf(op) + 1;
  } else if (op->kind == OpKind::kEnd) {
    if (--loops_.back().rounds_left > 0) {
      next_ = loops_.back().body;
    } else {
      loops_.pop_back();
    }
  }
  return op;
}

std::vector<Section> SectionsOf(const Op* together, uint64_t current_thread) {
  std::vector<Section> sections;
  const Op* const end = EndOf(together);
  uint64_t thread = current_thread;
  for (const Op* start = together + 1; start < end;) {
    const Op* stop = std::ranges::find(start, end, OpKind::kThread, &Op::kind);
    if (stop != start) {
      auto section = std::ranges::find(sections, thread, &Section::thread);
      if (section == sections.end()) section = sections.insert(section, {.thread = thread});
      section->cursor.Append({start, stop});
    }
    thread = stop->numbers[0];
    start = stop + 1;
  }
  return sections;
}

}  // namespace tenure::props
