#include "tenure/fast/monitor/log_sink.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <system_error>

namespace tenure::fast {
namespace {

void MoveAside(const std::string& path) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return;
  for (uint64_t number = 0;; ++number) {
    const std::string archive = path + "." + std::to_string(number);
    const int result =
        renameat2(AT_FDCWD, path.c_str(), AT_FDCWD, archive.c_str(), RENAME_NOREPLACE);
    if (result == 0 || errno != EEXIST) return;
  }
}

// A closed pipe and a file size limit each raise a signal that ends the process. The program's
// handlers are its own, so the signal is blocked on this thread and taken back if a write raised
// it.
ssize_t WriteWithoutSignals(int descriptor, std::string_view text) {
  sigset_t signals;
  sigset_t previous;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
  const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
  // A pipe that closes during a write raises the signal with a short count.
  if (written != static_cast<ssize_t>(text.size())) {
    const timespec no_wait = {};
    TEMP_FAILURE_RETRY(sigtimedwait(&signals, nullptr, &no_wait));
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return written;
}

}  // namespace

Result<std::unique_ptr<LogSink>> LogSink::Open(const std::string& path) {
  if (path.empty()) return std::make_unique<LogSink>(STDOUT_FILENO, false);
  MoveAside(path);
  // Non-blocking, so that a named pipe that nobody reads cannot hold up the heap.
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
  if (descriptor < 0) {
    const std::string reason = std::system_category().message(errno);
    return Error{"cannot open the log file '" + path + "': " + reason};
  }
  return std::make_unique<LogSink>(descriptor, true);
}

LogSink::~LogSink() {
  if (owned_) close(descriptor_);
}

void LogSink::Write(std::string lines) {
  if (mid_line_ && !lines.empty()) lines.insert(0, "\n");
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t written = WriteWithoutSignals(descriptor_, rest);
    if (written <= 0) return;
    mid_line_ = rest[written - 1] != '\n';
    rest.remove_prefix(written);
  }
}

}  // namespace tenure::fast
