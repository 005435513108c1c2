#include "props/check/isolation.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace tenure::props {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostText = 16 * kKB;

void MustSucceed(bool succeeded, const char* what) {
  if (!succeeded) Fatal(absl::StrFormat("cannot %s: %s", what, std::strerror(errno)));
}

Duration CpuTimeOf(pid_t pid) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

struct Threads {
  bool all_asleep = true;
  std::string trace;
};

Threads ThreadsOf(pid_t pid) {
  Threads threads;
  std::error_code gone;
  for (const auto& task :
       std::filesystem::directory_iterator(absl::StrFormat("/proc/%d/task", pid), gone)) {
    // "ID (NAME) STATE ..."
    std::string stat;
    std::getline(std::ifstream(task.path() / "stat"), stat);
    const size_t open = stat.find('(');
    const size_t close = stat.rfind(") ");
    if (close == std::string::npos) continue;
    const bool asleep = stat[close + 2] == 'S';
    threads.all_asleep &= asleep;
    absl::StrAppendFormat(&threads.trace, "\n  thread %s %s",
                          stat.substr(open + 1, close - open - 1), asleep ? "waits" : "runs");
  }
  return threads;
}

}  // namespace

struct Child::Shared {
  Board board;
  bool has_verdict = false;
  Outcome outcome = Outcome::kHeld;
  Property property = Property::kSafety;
  uint32_t line = 0;
  std::array<char, kMostText> message;
};

Child::Child(const std::function<Verdict(Board&, RunConfig)>& body, bool hasty) : hasty_(hasty) {
  void* memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  MustSucceed(memory != MAP_FAILED, "map memory for a child process");
  shared_ = new (memory) Shared;
  std::array<int, 2> ends;
  MustSucceed(pipe(ends.data()) == 0, "make a pipe");
  std::fflush(nullptr);
  pid_ = fork();
  MustSucceed(pid_ >= 0, "start a child process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core = {};
    setrlimit(RLIMIT_CORE, &no_core);
    dup2(ends[1], STDERR_FILENO);
    Board& board = shared_->board;
    const RunConfig config = {.pulse = &board.pulse,
                              .on_violation = std::bind_front(&Child::End, this)};
    // An exception must not unwind into the parent's code.
    [&]() noexcept { End(body(board, config)); }();
  }
  close(ends[1]);
  errors_ = ends[0];
  fcntl(errors_, F_SETFL, O_NONBLOCK);
}

Child::~Child() {
  Kill();
  close(errors_);
  munmap(shared_, sizeof(Shared));
}

const Board& Child::board() const { return shared_->board; }

void Child::End(const Verdict& verdict) const {
  shared_->outcome = verdict.outcome;
  shared_->property = verdict.property;
  shared_->line = verdict.line;
  shared_->message[verdict.message.copy(shared_->message.data(), kMostText - 1)] = '\0';
  shared_->has_verdict = true;
  std::fflush(nullptr);
  _exit(0);
}

void Child::Kill() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

void Child::AwaitAny(std::span<const Child* const> children) {
  constexpr int kMilliseconds = 50;
  std::vector<pollfd> streams;
  for (const Child* child : children) streams.push_back({child->errors_, POLLIN, 0});
  poll(streams.data(), streams.size(), kMilliseconds);
}

std::optional<Verdict> Child::Poll() { return ReadErrors() ? Diagnose() : Reap(); }

Verdict Child::Await() {
  while (true) {
    AwaitAny({{this}});
    if (std::optional<Verdict> verdict = Poll()) return *std::move(verdict);
  }
}

bool Child::ReadErrors() {
  std::array<char, 4096> chunk;
  ssize_t count = 0;
  while ((count = read(errors_, chunk.data(), chunk.size())) > 0) {
    error_text_.append(chunk.data(), std::min<size_t>(count, kMostText - error_text_.size()));
  }
  return count != 0;
}

Verdict Child::Reap() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  // A sanitizer that lets the program go on makes it exit with a status of its own.
  if (shared_->has_verdict && (status == 0 || shared_->outcome == Outcome::kViolated)) {
    return {shared_->outcome, shared_->property, shared_->line, shared_->message.data()};
  }
  std::string message =
      WIFSIGNALED(status)
          ? absl::StrFormat("the process died of signal %d (%s)", WTERMSIG(status),
                            strsignal(WTERMSIG(status)))
          : absl::StrFormat("the process exited with status %d", WEXITSTATUS(status));
  if (board().pulse.probing) message += " while the oracle was reading the reachable objects";
  absl::StripAsciiWhitespace(&error_text_);
  if (!error_text_.empty()) message += ", having said: " + error_text_;
  return Violated(Property::kCrash, std::move(message));
}

// Neither judgement depends on how busy the machine is. A thread that waits for a CPU is not
// asleep, and uses no CPU time.
std::optional<Verdict> Child::Diagnose() {
  const uint64_t beats = board().pulse.beats;
  const Duration cpu = CpuTimeOf(pid_);
  if (std::exchange(beats_, beats) != beats) {
    cpu_at_beat_ = cpu;
    last_beat_ = Clock::now();
  }
  if (std::exchange(cpu_, cpu) != cpu) last_stirred_ = Clock::now();

  const Duration patience = (hasty_ ? 100ms : 3s) + 1s * (board().pulse.heap_bytes / (8 * kMB));
  if (cpu - cpu_at_beat_ > patience) {
    const std::string trace = ThreadsOf(pid_).trace;
    Kill();
    return Violated(Property::kProgress,
                    absl::StrFormat("livelock: %d s of CPU time ended no operation and no pause.%s",
                                    patience / 1s, trace));
  }
  // Timers both end a long sleep and stir a process that is stuck.
  const bool stuck = board().pulse.may_sleep ? Clock::now() - last_beat_ >= (hasty_ ? 500ms : 5s)
                                             : Clock::now() - last_stirred_ >= 300ms;
  if (!stuck) return std::nullopt;
  const Threads threads = ThreadsOf(pid_);
  // One that writes a log may be waiting for its reader.
  pollfd output = {STDOUT_FILENO, POLLOUT, 0};
  if (!threads.all_asleep || threads.trace.empty() || poll(&output, 1, 0) == 0 ||
      CpuTimeOf(pid_) != cpu) {
    last_stirred_ = Clock::now();
    return std::nullopt;
  }
  Kill();
  return Violated(Property::kProgress, "deadlock: every thread is waiting." + threads.trace);
}

Verdict Child::Violated(Property property, std::string message) const {
  return {Outcome::kViolated, property, board().pulse.line, std::move(message)};
}

Verdict RunIsolated(const Scenario& scenario, const Target& target, bool verify, Tally& tally,
                    bool hasty) {
  Child child(
      [&](Board& board, RunConfig config) {
        config.verify = verify;
        return RunScenario(scenario, target, std::move(config), board.tally);
      },
      hasty);
  Verdict verdict = child.Await();
  tally += child.board().tally;
  return verdict;
}

}  // namespace tenure::props
