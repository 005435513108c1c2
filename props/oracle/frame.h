// One moment of a run, for drawing.

#ifndef TENURE_PROPS_ORACLE_FRAME_H_
#define TENURE_PROPS_ORACLE_FRAME_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenure/spec/inspector.h"

namespace tenure::props {

struct Frame {
  // Objects are numbered from 1 in the order of their birth.
  struct Edge {
    uint32_t target;
    std::string label;
    bool weak = false;
  };

  struct Object {
    uint32_t number = 0;
    uint32_t line = 0;  // That made it.
    ObjectKind kind = ObjectKind::kPlain;
    std::vector<Edge> edges = {};
    // These are unknown unless the heap has shown where it is.
    std::optional<uint64_t> offset = {};
    uint64_t size = 0;
    Mark mark = Mark::kNoCycle;
  };

  uint32_t line = 0;
  std::string pause;  // If it is the end of one. Otherwise the line has ended, or has failed.
  // As the model has them: the nearest to the roots, and those on the way to the lost one.
  std::vector<Edge> roots = {};
  std::vector<Object> objects = {};
  uint64_t objects_left_out = 0;
  uint32_t lost = 0;
  Picture heap = {};
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_FRAME_H_
