#ifndef TENURE_FAST_MONITOR_LOG_SINK_H_
#define TENURE_FAST_MONITOR_LOG_SINK_H_

#include <memory>
#include <string>
#include <string_view>

#include "tenure/spec/result.h"

namespace tenure::fast {

// Where a log's text goes. Nothing that happens to the destination can harm the program.
class LogSink {
 public:
  // Standard output if `path` is empty. A log that is already there moves to PATH.0, or to the
  // next free number; what cannot or should not be moved, such as a link, is appended to.
  static Result<std::unique_ptr<LogSink>> Open(const std::string& path);

  LogSink(int descriptor, bool owned) : descriptor_(descriptor), owned_(owned) {}
  ~LogSink();
  LogSink(const LogSink&) = delete;
  LogSink& operator=(const LogSink&) = delete;

  // Drops what does not fit. Lines that come later still start on a line of their own.
  void Write(std::string lines);

 private:
  const int descriptor_;
  const bool owned_;
  bool mid_line_ = false;
};

}  // namespace tenure::fast

#endif  // TENURE_FAST_MONITOR_LOG_SINK_H_
