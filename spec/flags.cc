// Between Options and text.

#include "tenure/spec/flags.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace tenure::flags {
namespace {

constexpr std::string_view kSuffixes = "kmgt";
constexpr unsigned kSuffixShift = 10;

// HotSpot wants these before some of the flags. Here they are accepted and mean nothing.
constexpr std::array<std::string_view, 2> kUnlocks = {"UnlockExperimentalVMOptions",
                                                      "UnlockDiagnosticVMOptions"};

// Debian's Abseil has a string_view of its own.
absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<uint64_t> ReadNumber(std::string_view text, Notation notation) {
  size_t shift = 0;
  if (notation == Notation::kSize && !text.empty()) {
    const size_t suffix = kSuffixes.find(absl::ascii_tolower(text.back()));
    if (suffix != std::string_view::npos) {
      shift = (suffix + 1) * kSuffixShift;
      text.remove_suffix(1);
    }
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value > kAny >> shift) return std::nullopt;
  return value << shift;
}

template <class Table>
const Table::value_type* Find(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Table::value_type::name);
  return found == table.end() ? nullptr : &*found;
}

// Ignores case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j - 1]);
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

Error UnknownName(std::string_view flag, std::string_view name) {
  constexpr size_t kLongestWorthComparing = 64;
  std::string_view nearest;
  size_t least = name.size() > kLongestWorthComparing ? 0 : name.size() / 3 + 1;
  const auto consider = [&](const auto& table) {
    for (const auto& entry : table) {
      if (least == 0) return;
      if (const size_t distance = EditDistance(name, entry.name); distance < least) {
        least = distance;
        nearest = entry.name;
      }
    }
  };
  consider(kNumbers);
  consider(kSwitches);
  consider(kChoices);
  if (nearest.empty()) return {absl::StrFormat("unknown flag '%s'", View(flag))};
  return {absl::StrFormat("unknown flag '%s'; did you mean %s?", View(flag), View(nearest))};
}

// Ranges are left to Resolve, but for a zero, which it would take to mean "choose".
std::optional<Error> SetNumber(Options& options, const Number& flag, std::string_view text) {
  const std::optional<uint64_t> value = ReadNumber(text, flag.notation);
  if (!value || (*value == 0 && flag.min > 0)) return RangeError(flag, text);
  options.*flag.field = *value;
  return std::nullopt;
}

// `body` follows "-XX:".
std::optional<Error> SetNamed(Options& options, std::string_view flag, std::string_view body) {
  const bool on = Consume(body, "+");
  const bool has_sign = on || Consume(body, "-");
  const std::string_view name = body.substr(0, body.find('='));
  body.remove_prefix(name.size());
  const bool has_value = Consume(body, "=");

  if (const Number* number = Find(kNumbers, name)) {
    if (has_value && !has_sign) return SetNumber(options, *number, body);
    return Error{absl::StrFormat("'%s' takes a value: write -XX:%s=N", View(flag), View(name))};
  }
  const Switch* toggle = Find(kSwitches, name);
  const Choice* choice = Find(kChoices, name);
  if (toggle == nullptr && choice == nullptr && std::ranges::count(kUnlocks, name) == 0) {
    return UnknownName(flag, name);
  }
  if (has_value || !has_sign) {
    return Error{absl::StrFormat("'%1$s' is on or off: write -XX:+%2$s or -XX:-%2$s", View(flag),
                                 View(name))};
  }
  if (toggle != nullptr) options.*toggle->field = on;
  if (choice != nullptr && (on || options.collector == choice->collector)) {
    options.collector = on ? choice->collector : CollectorChoice::kUnspecified;
  }
  return std::nullopt;
}

// `body` follows "-Xlog:".
std::optional<Error> AddLog(Options& options, std::string_view flag, std::string_view body) {
  const auto refuse = [flag](const char* why) {
    return Error{absl::StrFormat("'%s': %s", View(flag), why)};
  };
  LogOutput log;
  const std::string_view selectors = body.substr(0, body.find(':'));
  body.remove_prefix(selectors.size());
  for (const absl::string_view selector : absl::StrSplit(View(selectors), ',')) {
    if (selector == "gc" || selector == "gc=info") {
      log.level = std::max(log.level, LogLevel::kPauses);
    } else if (selector == "gc*" || selector == "gc*=info") {
      log.level = LogLevel::kDetails;
    } else if (selector == "gc+phases=debug") {
      log.phases = true;
    } else {
      return refuse("the selectors are gc, gc* and gc+phases=debug, separated by commas");
    }
  }
  if (Consume(body, ":file=")) {
    if (body.size() >= 2 && body.starts_with('"') && body.ends_with('"')) {
      body = body.substr(1, body.size() - 2);
    } else if (body.find(':') != std::string_view::npos) {
      return refuse("nothing can follow the file; write a path that has a colon as file=\"PATH\"");
    }
    if (body.empty()) return refuse("file= needs a path");
    log.file = body;
  } else if (!body.empty() && body != ":stdout") {
    return refuse("the output is :stdout or :file=PATH, and nothing can follow it");
  }
  options.logs.push_back(std::move(log));
  return std::nullopt;
}

std::optional<Error> Apply(Options& options, std::string_view flag) {
  std::string_view body = flag;
  if (Consume(body, "-XX:")) return SetNamed(options, flag, body);
  if (Consume(body, "-Xlog:")) return AddLog(options, flag, body);
  bool known = false;
  for (const Number& number : kNumbers) {
    if (number.shorthand.empty() || !flag.starts_with(number.shorthand)) continue;
    if (auto error = SetNumber(options, number, flag.substr(number.shorthand.size()))) return error;
    known = true;
  }
  if (known) return std::nullopt;
  return Error{absl::StrFormat("unknown flag '%s'; flags start with -Xmx, -Xms, -Xlog: or -XX:",
                               View(flag))};
}

std::string LogFlag(const LogOutput& log) {
  std::string flag = "-Xlog:";
  if (log.level != LogLevel::kOff) flag += log.level == LogLevel::kDetails ? "gc*" : "gc";
  if (log.phases) flag += log.level == LogLevel::kOff ? "gc+phases=debug" : ",gc+phases=debug";
  if (log.file.empty()) return flag;
  const char* quote = log.file.find_first_of(":\"") == std::string::npos ? "" : "\"";
  return absl::StrFormat("%s:file=%s%s%s", flag, quote, log.file, quote);
}

}  // namespace

std::string SizeText(uint64_t size) {
  std::string suffix;
  for (const char next : kSuffixes) {
    if (size == 0 || size % kKB != 0) break;
    size /= kKB;
    suffix = next;
  }
  return std::to_string(size) + suffix;
}

std::string ValueText(const Number& flag, uint64_t value) {
  return flag.notation == Notation::kSize ? SizeText(value) : std::to_string(value);
}

std::string Title(const Number& flag) {
  if (flag.shorthand.empty()) return std::string(flag.name);
  return absl::StrFormat("%s (%s)", View(flag.name), View(flag.shorthand));
}

Error RangeError(const Number& flag, std::string_view given) {
  return {absl::StrFormat("%s must be a whole number from %s to %s, not '%s'", Title(flag),
                          ValueText(flag, flag.min), ValueText(flag, flag.max), View(given))};
}

}  // namespace tenure::flags

namespace tenure {

Result<uint64_t> ParseSize(std::string_view text) {
  if (const auto size = flags::ReadNumber(text, flags::Notation::kSize)) return *size;
  return Error{absl::StrFormat(
      "'%s' is not a size: write a whole number with an optional k, m, g or t, below 2^64 bytes",
      flags::View(text))};
}

Result<Options> Options::Parse(std::span<const std::string> flags) {
  Options options;
  for (const std::string& flag : flags) {
    if (std::optional<Error> error = flags::Apply(options, flag)) return *std::move(error);
  }
  return options;
}

Result<Options> Options::Parse(std::string_view flags) {
  const std::vector<std::string> words =
      absl::StrSplit(flags::View(flags), absl::ByAnyChar(" \t\r\n\f\v"), absl::SkipEmpty());
  return Parse(words);
}

std::vector<std::string> Options::ToFlags() const {
  using flags::View;
  const Options defaults;
  std::vector<std::string> result;
  for (const flags::Choice& choice : flags::kChoices) {
    if (collector != choice.collector) continue;
    result.push_back(absl::StrFormat("-XX:+%s", View(choice.name)));
  }
  for (const flags::Number& number : flags::kNumbers) {
    const uint64_t value = this->*number.field;
    if (value == defaults.*number.field) continue;
    // A shorthand sets every field that shares it, so it serves only if they agree.
    const bool abbreviate =
        !number.shorthand.empty() &&
        std::ranges::all_of(flags::kNumbers, [&](const flags::Number& other) {
          return other.shorthand != number.shorthand || this->*other.field == value;
        });
    std::string flag =
        abbreviate ? std::string(number.shorthand) : absl::StrFormat("-XX:%s=", View(number.name));
    flag += flags::ValueText(number, value);
    if (result.empty() || result.back() != flag) result.push_back(std::move(flag));
  }
  for (const flags::Switch& toggle : flags::kSwitches) {
    const bool on = this->*toggle.field;
    if (on == defaults.*toggle.field) continue;
    result.push_back(absl::StrFormat("-XX:%c%s", on ? '+' : '-', View(toggle.name)));
  }
  for (const LogOutput& log : logs) {
    if (log.level != LogLevel::kOff || log.phases) result.push_back(flags::LogFlag(log));
  }
  return result;
}

}  // namespace tenure
