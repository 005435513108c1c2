#include "tools/report/report.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_join.h"
#include "tools/report/page.h"
#include "tools/report/reader.h"
#include "tools/report/text.h"

namespace tenure::report {
namespace {

std::optional<Error> Check(const Request& request) {
  if (request.logs.empty()) return Error{"name at least one log"};
  if (request.goal_ms && !(std::isfinite(*request.goal_ms) && *request.goal_ms > 0)) {
    return Error{"--goal must be a positive number of milliseconds"};
  }
  for (const std::string& log : request.logs) {
    std::error_code missing;
    if (request.html && std::filesystem::equivalent(log, *request.html, missing)) {
      return Error{"the page would overwrite the log " + log + ": give -o another name"};
    }
  }
  return std::nullopt;
}

std::optional<Error> Write(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) return Error{"cannot write " + path + ": " + std::strerror(errno)};
  return std::nullopt;
}

}  // namespace

Result<std::string> Report(const Request& request) {
  if (const std::optional<Error> error = Check(request)) return *error;
  std::deque<Summary> summaries;
  std::vector<std::string> notes;
  for (const std::string& log : request.logs) {
    Result<std::vector<Run>> runs = ReadLog(log);
    if (!runs.ok()) return runs.error();
    if (runs.value().empty()) notes.push_back(log + " holds no collections.");
    for (Run& run : runs.value()) summaries.push_back(Summarize(std::move(run), request.goal_ms));
  }
  if (summaries.empty()) {
    return Error{absl::StrJoin(notes, " ") +
                 " Either none ran, or this is not the output of -Xlog:gc or -Xlog:gc*."};
  }
  if (request.html) {
    if (const auto error = Write(*request.html, Page(summaries, notes))) return *error;
  }
  return Text(summaries, notes);
}

}  // namespace tenure::report
