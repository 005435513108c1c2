// Turns a failing scenario into files that someone can work from.

#ifndef TENURE_PROPS_CHECK_FAILURE_H_
#define TENURE_PROPS_CHECK_FAILURE_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "props/oracle/verdict.h"
#include "props/scenario/scenario.h"
#include "props/subject/subject.h"

namespace tenure::props {

struct Failure {
  std::filesystem::path original_file;
  std::filesystem::path file;  // Shrunk.
  Scenario scenario;           // As that file has it.
  Verdict verdict;             // With a line of that file.
  // Of so many runs of that file, so many failed.
  size_t runs = 0;
  size_t failed_runs = 0;
};

// Saves `scenario` as STEM.original.gc and tells `on_saved`, then shrinks it into STEM.gc. If a
// file of either name exists, the stem is given a number. `verdict` stands if no run fails again.
Result<Failure> Investigate(const Scenario& scenario, const Target& target, bool verify,
                            const Verdict& verdict, const std::filesystem::path& stem,
                            const std::function<void(const Failure&)>& on_saved = {});

// "FILE:LINE: PROPERTY violated (TARGET) at `LINE'S TEXT`: what was lost"
std::string Describe(const std::string& file, const Scenario& scenario, const Target& target,
                     const Verdict& verdict);

}  // namespace tenure::props

#endif  // TENURE_PROPS_CHECK_FAILURE_H_
