#ifndef TENURE_PROPS_ORACLE_AUDIENCE_H_
#define TENURE_PROPS_ORACLE_AUDIENCE_H_

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "props/oracle/verdict.h"
#include "tenure/spec/events.h"

namespace tenure::props {

// Checks the notifications that a listener is sent. They come on any thread, outside the heap.
class Audience {
 public:
  void Hear(const Notification& pause) {
    const std::scoped_lock lock(mutex_);
    ++heard_;
    if (pause.start < last_start_) complaint_ = "notifications came out of order";
    if (pause.after.used() > pause.after.committed) {
      complaint_ = "a notification shows more bytes used than committed";
    }
    last_start_ = pause.start;
  }

  // Once the heap is gone.
  Finding Conclude(uint64_t least_pauses) {
    const std::scoped_lock lock(mutex_);
    if (heard_ < least_pauses) complaint_ = "a listener was not told of every pause";
    if (!complaint_) return {};
    return Violation{Property::kMetadata, *complaint_};
  }

 private:
  std::mutex mutex_;
  uint64_t heard_ = 0;
  Duration last_start_ = {};
  std::optional<std::string> complaint_;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_AUDIENCE_H_
