#include "tools/report/syntax.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/time/time.h"

namespace tenure::report {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The digits at the start. HotSpot has written the locale's decimal comma.
std::string_view Numeral(std::string_view text) {
  const auto end = std::ranges::find_if_not(
      text, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == ','; });
  return {text.begin(), end};
}

std::string_view Unit(std::string_view text) { return text.substr(Numeral(text).size()); }

std::string_view LastWord(std::string_view text) { return text.substr(text.rfind(' ') + 1); }

void DropLastWord(std::string_view& text) {
  text.remove_suffix(std::min(text.size(), LastWord(text).size() + 1));
}

std::optional<Timestamp> ParseTimestamp(std::string_view text) {
  // As an uptime, this many milliseconds would be thirty years.
  constexpr double kEpochMillis = 1e12;
  const std::optional<double> number = LeadingNumber(text);
  if (!number) return std::nullopt;
  const std::string_view unit = Unit(text);
  if (unit == "s") return Timestamp{*number, true};
  if (unit == "ms") return Timestamp{*number / 1e3, *number < kEpochMillis};
  if (unit == "ns") return Timestamp{*number / 1e9, false};  // timenanos looks like uptimenanos.
  absl::Time date;
  if (!unit.starts_with('-') ||
      !absl::ParseTime("%Y-%m-%dT%H:%M:%E*S%z", std::string(text), &date, nullptr)) {
    return std::nullopt;
  }
  return Timestamp{absl::ToDoubleSeconds(date - absl::UnixEpoch()), false};
}

bool AreGcTags(std::string_view text) { return text == "gc" || text.starts_with("gc,"); }

// Reads from right to left, for as long as there are brackets.
void ParseDecorations(std::string_view text, Line& line) {
  if (text.ends_with(' ')) text.remove_suffix(1);
  while (text.ends_with(']')) {
    const size_t open = text.rfind('[');
    if (open == kNone) return;
    std::string_view field = text.substr(open + 1, text.size() - open - 2);
    field = field.substr(0, field.find(' '));
    text = text.substr(0, open);
    if (AreGcTags(field)) {
      line.tags = field;
    } else if (field == "debug" || field == "trace") {
      line.debug = true;
    } else if (!line.time || !line.time->since_start) {
      const std::optional<Timestamp> time = ParseTimestamp(field);
      if (time && (!line.time || time->since_start)) line.time = time;
    }
  }
}

size_t StartOfMessage(std::string_view text) {
  // The last tags, since a line that was cut off may run into the next.
  if (const size_t tags = text.rfind("[gc"); tags != kNone) {
    const size_t close = text.find("] ", tags);
    const std::string_view field = text.substr(tags + 1, text.find_first_of(" ]", tags) - tags - 1);
    if (close != kNone && AreGcTags(field)) return close + 2;
  }
  if (const size_t id = text.find("GC("); id != kNone) return id;
  const size_t close = text.find("] ");
  return close == kNone ? 0 : close + 2;
}

}  // namespace

Line ParseLine(std::string_view text) {
  const size_t start = StartOfMessage(text);
  Line line = {.message = text.substr(start)};
  ParseDecorations(text.substr(0, start), line);
  std::string_view rest = line.message;
  uint32_t id = 0;
  if (TakePrefix(rest, "GC(") && Unit(rest).starts_with(") ") &&
      absl::SimpleAtoi(std::string(Numeral(rest)), &id)) {
    line.id = id;
    line.message = Unit(rest).substr(2);
  }
  return line;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<double> LeadingNumber(std::string_view text) {
  constexpr size_t kMostDigits = 20;
  std::string numeral(Numeral(text));
  std::ranges::replace(numeral, ',', '.');
  double number = 0;
  if (numeral.size() > kMostDigits || !absl::SimpleAtod(numeral, &number)) return std::nullopt;
  return number;
}

std::optional<double> LeadingMegabytes(std::string_view text) {
  const std::optional<double> number = LeadingNumber(text);
  const std::string_view unit = Unit(text);
  const size_t power = unit.empty() ? kNone : std::string_view("BKMGT").find(unit.front());
  if (!number || power == kNone) return std::nullopt;
  return *number * static_cast<double>(uint64_t{1} << (10 * power)) / (1 << 20);
}

std::optional<double> TakeMillis(std::string_view& text) {
  const std::string_view word = LastWord(text);
  const std::string_view unit = Unit(word);
  if (unit != "ms" && unit != "s") return std::nullopt;
  const std::optional<double> number = LeadingNumber(word);
  if (!number) return std::nullopt;
  DropLastWord(text);
  return unit == "s" ? *number * 1000 : *number;
}

std::optional<HeapChange> TakeHeapChange(std::string_view& text) {
  const std::string_view word = LastWord(text);
  const size_t arrow = word.find("->");
  if (arrow == kNone || !word.ends_with(')')) return std::nullopt;
  const std::optional<double> before = LeadingMegabytes(word);
  const std::optional<double> after = LeadingMegabytes(word.substr(arrow + 2));
  if (!before || !after) return std::nullopt;
  const double committed = LeadingMegabytes(word.substr(word.rfind('(') + 1)).value_or(0);
  DropLastWord(text);
  return HeapChange{static_cast<float>(*before), static_cast<float>(*after),
                    static_cast<float>(committed)};
}

std::optional<std::string_view> TakeGroup(std::string_view& text) {
  if (!text.starts_with(" (")) return std::nullopt;
  int depth = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] != ')' || --depth > 0) continue;
    const std::string_view group = text.substr(2, i - 2);
    text.remove_prefix(i + 1);
    return group;
  }
  return std::nullopt;
}

}  // namespace tenure::report
