// Turns what the runtime reports into roots and edges of the graph, for one collection.

#ifndef TENURE_REF_OUTSIDE_H_
#define TENURE_REF_OUTSIDE_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "tenure/ref/monitor.h"
#include "tenure/ref/objects.h"

namespace tenure::ref {

class Outside {
 public:
  // Links each object that is traced by callback to a new node, whose slots are what it holds.
  Outside(Objects& objects, RootSet& roots, Monitor& monitor);
  // Takes those nodes away again.
  ~Outside();
  Outside(const Outside&) = delete;
  Outside& operator=(const Outside&) = delete;

  const std::vector<Word>& strong_roots() const { return strong_roots_; }

 private:
  std::vector<Word> Resolve(Reported reported);
  // Null if there is none.
  Word ObjectAround(uintptr_t address);

  Objects& objects_;
  Graph& graph_;
  Monitor& monitor_;
  const size_t object_count_ = graph_.objects().size();
  std::vector<std::pair<uintptr_t, Word>> by_address_;  // Made when first needed.
  std::vector<Word> strong_roots_;
  std::vector<Word> holders_;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_OUTSIDE_H_
