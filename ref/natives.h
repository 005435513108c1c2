// The layouts that have NativeHooks, and the destructors that are due.

#ifndef TENURE_REF_NATIVES_H_
#define TENURE_REF_NATIVES_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "tenure/ref/root_set.h"
#include "tenure/spec/layout.h"

namespace tenure::ref {

struct WordHooks {
  uint32_t bytes = 0;  // The layout's fixed ones.
  std::function<void(std::span<const std::byte>)> destroy;
  std::function<void(std::span<const std::byte>, Reported&)> trace;
};

// Any thread may call anything. `bytes` are an object's fixed ones.
class Natives {
 public:
  void AddLayout(LayoutId layout, WordHooks hooks);

  Reported Trace(LayoutId layout, const std::byte* bytes);
  void MakeDestructorDue(LayoutId layout, const std::byte* bytes);

  // Until the last one has returned.
  bool HasDueDestructors();
  void RunDestructors();

 private:
  const WordHooks& HooksOf(LayoutId layout);

  std::mutex running_mutex_;  // Taken before mutex_.
  std::mutex mutex_;
  std::map<LayoutId, WordHooks> hooks_;
  std::vector<std::function<void()>> due_;
  size_t unfinished_ = 0;
};

}  // namespace tenure::ref

#endif  // TENURE_REF_NATIVES_H_
