// Any text is refused with its line, or is a scenario that prints to text that parses to the same.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "fuzz/command_line.h"
#include "props/scenario/cursor.h"
#include "props/scenario/scenario.h"

namespace tenure::fuzz {
namespace {

using props::Scenario;

// As an editor on Windows would save it.
std::string WithMarkAndReturns(std::string_view text) {
  std::string saved = "\xef\xbb\xbf";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

void ExpectSame(Scenario scenario, std::string_view text, const std::string& what) {
  const Result<Scenario> again = props::ParseScenario(text, "printed");
  if (!again.ok()) Fatal(what + " does not parse: " + again.error().message);
  // The seed means nothing then, and is not printed.
  if (scenario.free_schedule) scenario.schedule_seed = 0;
  if (again.value() != scenario) Fatal(what + " parses to another scenario");
}

// Its blocks are sound enough to be run.
void Traverse(const Scenario& scenario) {
  constexpr int kMostLines = 200;
  props::Cursor cursor;
  cursor.Append(scenario.ops);
  const props::Op* op = nullptr;
  for (int i = 0; i < kMostLines && (op = cursor.Next()) != nullptr; ++i) {
    if (op->kind != props::OpKind::kTogether) continue;
    for (props::Section& section : SectionsOf(op, 0)) {
      while (i < kMostLines && section.cursor.Next() != nullptr) ++i;
    }
  }
}

void Check(std::string_view text) {
  const Result<Scenario> parsed = props::ParseScenario(text, "input");
  if (!parsed.ok()) {
    const std::string& message = parsed.error().message;
    constexpr std::string_view kFile = "input:";
    if (!message.starts_with(kFile) || !absl::ascii_isdigit(message[kFile.size()])) {
      Fatal("an error does not give its line: " + message);
    }
    return;
  }
  const std::string printed = Print(parsed.value());
  ExpectSame(parsed.value(), printed, "the printed scenario");
  ExpectSame(parsed.value(), WithMarkAndReturns(printed), "the scenario with CRLF");
  Traverse(parsed.value());
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  ReadCommandLine(*argv, "Parses any text as a scenario, prints it, and parses that.\n", {});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  AwaitFuzzersOwnThread();
  Check({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace tenure::fuzz
