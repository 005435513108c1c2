#ifndef TENURE_FAST_MONITOR_LOG_H_
#define TENURE_FAST_MONITOR_LOG_H_

#include <memory>

#include "tenure/fast/monitor/records.h"
#include "tenure/spec/options.h"
#include "tenure/spec/result.h"

namespace tenure::fast {

// Writes records in HotSpot's unified logging format, to each output that the options name.
// One thread at a time, outside pauses. Lines that cannot be written are dropped.
class Log {
 public:
  // Opens the outputs and writes their opening lines. `options` are resolved.
  static Result<std::unique_ptr<Log>> Open(const Options& options, SlotFormat format,
                                           CollectorChoice collector);
  virtual ~Log() = default;

  virtual void Write(const Record& record) = 0;
};

}  // namespace tenure::fast

#endif  // TENURE_FAST_MONITOR_LOG_H_
