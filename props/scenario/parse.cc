#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "props/scenario/scenario.h"
#include "props/scenario/syntax.h"
#include "tenure/spec/events.h"
#include "tenure/spec/header.h"
#include "tenure/spec/layout.h"
#include "tenure/spec/options.h"

namespace tenure::props {
namespace {

using Words = std::span<const std::string_view>;
using Problem = std::optional<std::string>;

// Escaped, so that a character that cannot be seen shows as the cause.
std::string Quoted(std::string_view word) {
  constexpr size_t kLongest = 60;
  return "`" + absl::CHexEscape(std::string(word.substr(0, kLongest))) + "`";
}

void SplitWords(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  line = line.substr(0, line.find('#'));
  for (auto at = line.begin(); at != line.end();) {
    const auto start = std::find_if_not(at, line.end(), absl::ascii_isspace);
    at = std::find_if(start, line.end(), absl::ascii_isspace);
    if (start != at) words.emplace_back(start, at);
  }
}

bool IsAllocation(OpKind kind) { return kind == OpKind::kNew || kind == OpKind::kExpectOom; }

// With `saturate`, a size too large to represent is the largest one, which no heap can allocate.
Problem ParseNumber(std::string_view word, bool saturate, uint64_t& number) {
  if (const Result<uint64_t> size = ParseSize(word); size.ok()) {
    number = size.value();
    return {};
  }
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  if (digits == 0 || !ParseSize(word.substr(digits - 1)).ok()) {
    return Quoted(word) + " is not a whole number with an optional k, m or g";
  }
  if (!saturate) return Quoted(word) + " is too large";
  number = UINT64_MAX;
  return {};
}

Problem InRange(const char* what, uint64_t number, uint64_t least, uint64_t most) {
  if (number >= least && number <= most) return {};
  if (most == UINT64_MAX) return absl::StrFormat("%s must be at least %d", what, least);
  return absl::StrFormat("%s must be from %d to %d, not %d", what, least, most, number);
}

constexpr const char* kScheduleForms =
    "the form is `schedule [seed=N] [strategy=pct|random] [turn=N] [buffers=none|tso|pso] "
    "[delay=N]` or `schedule free`";

template <class Enum>
Problem ParseChoice(std::string_view word, std::span<const char* const> names, Enum& choice) {
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) return "unexpected " + Quoted(word) + "; " + kScheduleForms;
  choice = static_cast<Enum>(found - names.begin());
  return {};
}

Problem ParseSteps(const char* what, std::string_view word, uint64_t& steps) {
  if (Problem problem = ParseNumber(word, false, steps)) return problem;
  return InRange(what, steps, 1, ScheduleStyle::kMostSteps);
}

Problem CheckRecords(const Op& op) {
  const auto [refs, bytes, records, record_refs, record_bytes] = op.numbers;
  if (records > 0 && record_refs == 0 && record_bytes == 0) {
    return "`records` needs `record-refs` or `record-bytes`";
  }
  if (record_refs > kMaxElementBytes || record_bytes > kMaxElementBytes ||
      record_refs * sizeof(uint64_t) + record_bytes > kMaxElementBytes) {
    return absl::StrFormat("a record may take at most %d bytes", kMaxElementBytes);
  }
  return {};
}

Problem CheckRanges(const Op& op) {
  const uint64_t first = op.numbers[0];
  if (IsAllocation(op.kind)) return CheckRecords(op);
  switch (op.kind) {
    case OpKind::kImmediate:
      return InRange("an immediate", first, 0, kMaxImmediate);
    case OpKind::kBits:
      return InRange("the runtime's bits", first, 0, header::RuntimeBits::kMax);
    case OpKind::kReference:
      return InRange("a queue's number", op.numbers[1], 0, kMaxQueue);
    case OpKind::kEphemeron:
      return InRange("a queue's number", first, 0, kMaxQueue);
    case OpKind::kDequeue:
      return InRange("a queue's number", first, 1, kMaxQueue);
    case OpKind::kThread:
      return InRange("a thread's number", first, 0, kMaxThread);
    case OpKind::kInjectCopyFailure:
      return InRange("`every`", first, 1, UINT64_MAX);
    default:
      return {};
  }
}

// Whether `words` start with the words that `syntax` spells out before its first operand.
bool StartsLike(const Syntax& syntax, Words words) {
  for (size_t i = 0; i < syntax.terms.size() && syntax.terms[i].type == Term::Type::kWord; ++i) {
    if (i == words.size() || std::ranges::count(syntax.terms[i].words, words[i]) == 0) return false;
  }
  return true;
}

class Parser {
 public:
  Parser() {
    for (const Syntax& syntax : AllSyntax()) {
      for (const std::string_view word : syntax.terms[0].words) by_verb_[word].push_back(&syntax);
    }
  }

  Result<Scenario> Parse(std::string_view text, std::string_view file) && {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    Problem problem = ParseLines(text);
    if (!problem && !open_blocks_.empty()) {
      line_ = open_blocks_.back().line;
      problem = "this block has no `end`";
    }
    if (!problem) problem = CheckOptions();
    if (problem) return Error{absl::StrFormat("%s:%d: %s", std::string(file), line_, *problem)};
    return std::move(scenario_);
  }

 private:
  Problem ParseLines(std::string_view text) {
    std::vector<std::string_view> words;
    while (!text.empty()) {
      ++line_;
      const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view line(text.begin(), end);
      text.remove_prefix(line.size());
      if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
      if (line.find('\0') != std::string_view::npos) {
        return "the file holds a NUL byte: if it is UTF-16, save it as UTF-8";
      }
      SplitWords(line, words);
      if (words.empty()) continue;
      if (Problem problem = ParseLine(words)) return problem;
    }
    return {};
  }

  // Together, since one `options` line may override another.
  Problem CheckOptions() {
    line_ = options_line_;
    const Result<Options> resolved = OptionsOf(scenario_).value().Resolve(Wide<>::kFormat);
    return resolved.ok() ? Problem() : resolved.error().message;
  }

  Problem ParseLine(Words words) {
    const auto found = by_verb_.find(words[0]);
    if (found == by_verb_.end()) return ParseHeader(words[0], words.subspan(1));
    if (words[0] == "drop" && words.size() > 2) {
      for (const std::string_view name : words.subspan(1)) {
        if (Problem problem = ParseOp(SyntaxOf(OpKind::kDrop), {{words[0], name}})) return problem;
      }
      return {};
    }
    for (const Syntax* syntax : found->second) {
      if (StartsLike(*syntax, words)) return ParseOp(*syntax, words);
    }
    std::string forms;
    for (const Syntax* syntax : found->second) forms += "\n  " + std::string(syntax->form);
    return Quoted(words[0]) + " takes one of these forms:" + forms;
  }

  Problem ParseHeader(std::string_view verb, Words rest) {
    if (verb == "only") {
      if (rest.empty()) return "the form is `only COLLECTOR...`";
      scenario_.only.insert(scenario_.only.end(), rest.begin(), rest.end());
      return {};
    }
    if (verb != "options" && verb != "lenient" && verb != "schedule" && verb != "plugin-options") {
      return "unknown operation " + Quoted(verb);
    }
    if (!scenario_.ops.empty()) return Quoted(verb) + " must come before every heap operation";
    if (verb == "options") {
      scenario_.flags.insert(scenario_.flags.end(), rest.begin(), rest.end());
      options_line_ = line_;
      const Result<Options> options =
          Options::Parse(std::vector<std::string>(rest.begin(), rest.end()));
      return options.ok() ? Problem() : options.error().message;
    }
    if (verb == "plugin-options") {
      for (const std::string_view word : rest) {
        std::string& options = scenario_.plugin_options;
        options.append(options.empty() ? "" : " ").append(word);
      }
      return {};
    }
    if (verb == "lenient") {
      scenario_.lenient = true;
      return rest.empty() ? Problem() : "`lenient` stands alone";
    }
    scenario_.free_schedule = rest.size() == 1 && rest[0] == "free";
    if (scenario_.free_schedule) return {};
    if (rest.empty()) return kScheduleForms;
    for (const std::string_view field : rest) {
      if (Problem problem = ParseScheduleField(field)) return problem;
    }
    return {};
  }

  Problem ParseScheduleField(std::string_view field) {
    const size_t equals = field.find('=');
    if (equals == std::string_view::npos) return kScheduleForms;
    const std::string_view key = field.substr(0, equals);
    const std::string_view value = field.substr(equals + 1);
    ScheduleStyle& style = scenario_.schedule_style;
    if (key == "seed") return ParseNumber(value, false, scenario_.schedule_seed);
    if (key == "strategy") return ParseChoice(value, kStrategyNames, style.strategy);
    if (key == "buffers") return ParseChoice(value, kBufferingNames, style.buffering);
    if (key == "turn") return ParseSteps("`turn`", value, style.longest_turn);
    if (key == "delay") return ParseSteps("`delay`", value, style.longest_delay);
    return "unexpected " + Quoted(field) + "; " + kScheduleForms;
  }

  Problem ParseOp(const Syntax& syntax, Words words) {
    Op op = {.kind = syntax.kind, .line = line_};
    if (Problem problem = ParseTerms(syntax, words, op)) return problem;
    if (Problem problem = CheckRanges(op)) return problem;
    if (Problem problem = CheckNesting(op)) return problem;
    // Only now, so that `load a a.0` cannot introduce `a`.
    for (const Term& term : syntax.terms) {
      if (term.assigned) known_[op.names[term.name]][term.space] = true;
    }
    scenario_.ops.push_back(op);
    return {};
  }

  Problem ParseTerms(const Syntax& syntax, Words words, Op& op) {
    const auto misfit = [&](const std::string& what) {
      return absl::StrFormat("%s; the form is `%s`", what, std::string(syntax.form));
    };
    size_t at = 0;
    for (; at < syntax.terms.size() && syntax.terms[at].type != Term::Type::kField; ++at) {
      if (at == words.size()) return misfit("the line ends early");
      const Term& term = syntax.terms[at];
      if (term.type == Term::Type::kWord && std::ranges::count(term.words, words[at]) == 0) {
        return misfit("unexpected " + Quoted(words[at]));
      }
      if (Problem problem = ParseTerm(term, words[at], op)) return problem;
    }
    const auto fields = std::span(syntax.terms).subspan(at);
    std::bitset<std::tuple_size_v<decltype(op.numbers)>> given;
    for (const std::string_view word : words.subspan(at)) {
      const std::string_view key = word.substr(0, word.find('='));
      const auto field = std::ranges::find(fields, key, [](const Term& t) { return t.words[0]; });
      if (field == fields.end() || key == word) return misfit("unexpected " + Quoted(word));
      if (given[field->number]) return Quoted(key) + " is given twice";
      given.set(field->number);
      if (Problem problem = ParseTerm(*field, word.substr(key.size() + 1), op)) return problem;
    }
    for (const Term& field : fields) {
      if (!field.optional && !given[field.number]) return misfit("the line ends early");
    }
    return {};
  }

  Problem ParseTerm(const Term& term, std::string_view word, Op& op) {
    if (term.type == Term::Type::kWord) {
      if (term.has_number()) {
        op.numbers[term.number] = std::ranges::find(term.words, word) - term.words.begin();
      }
      return {};
    }
    if (term.type == Term::Type::kName) return ParseName(term, word, op.names[term.name]);
    if (term.type == Term::Type::kPlace) {
      const size_t dot = word.find('.');
      if (dot == std::string_view::npos) return Quoted(word) + " is not a slot, such as `a.0`";
      if (Problem problem = ParseName(term, word.substr(0, dot), op.names[term.name])) {
        return problem;
      }
      word.remove_prefix(dot + 1);
    }
    return ParseNumber(word, IsAllocation(op.kind), op.numbers[term.number]);
  }

  Problem ParseName(const Term& term, std::string_view word, Name& name) {
    if (word == "null") {
      name = kNull;
      return term.nullable ? Problem() : "`null` stands where a name is needed";
    }
    const auto [entry, is_new] = names_.try_emplace(word, scenario_.names.size());
    name = entry->second;
    if (is_new) {
      if (Problem problem = CheckSpelling(word)) return problem;
      scenario_.names.emplace_back(word);
      known_.emplace_back();
    }
    if (term.assigned || scenario_.lenient || known_[name][term.space]) return {};
    static constexpr EnumArray<Namespace, const char*> kWhat = {{"name", "pin", "weak handle"}};
    return absl::StrFormat("unknown %s %s", kWhat[term.space], Quoted(word));
  }

  static Problem CheckSpelling(std::string_view name) {
    const auto fits = [](unsigned char c) {
      return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '\'' || c >= 0x80;
    };
    // A no-break space would hide a field inside the name.
    const bool spaced = name.find("\xc2\xa0") != std::string_view::npos;
    if (!name.empty() && !spaced && std::ranges::all_of(name, fits)) return {};
    return Quoted(name) + " is not a name: use letters, digits, _, - and '";
  }

  Problem CheckNesting(const Op& op) {
    if (op.kind == OpKind::kTogether) {
      if (together_depth_ != 0) return "`together` blocks do not nest";
      together_depth_ = open_blocks_.size() + 1;
    }
    if (op.kind == OpKind::kThread && together_depth_ != 0 &&
        together_depth_ != open_blocks_.size()) {
      return "inside `together`, `thread` starts a section and cannot be in a loop";
    }
    if (OpensBlock(op.kind)) open_blocks_.push_back(op);
    if (op.kind != OpKind::kEnd) return {};
    if (open_blocks_.empty()) return "`end` has no `repeat` or `together` before it";
    if (together_depth_ == open_blocks_.size()) together_depth_ = 0;
    open_blocks_.pop_back();
    return {};
  }

  template <class T>
  using ByWord = absl::flat_hash_map<std::string_view, T>;

  ByWord<std::vector<const Syntax*>> by_verb_;
  ByWord<Name> names_;
  std::vector<EnumArray<Namespace, bool>> known_ = {{}};
  std::vector<Op> open_blocks_;
  size_t together_depth_ = 0;
  uint32_t line_ = 0;
  uint32_t options_line_ = 0;
  Scenario scenario_;
};

}  // namespace

Result<Scenario> ParseScenario(std::string_view text, std::string_view file) {
  return Parser().Parse(text, file);
}

Result<Scenario> ReadScenario(const std::string& file) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
  std::string text;
  std::array<char, 1 << 16> chunk;
  while (stream != nullptr && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stream.get()));
    if (text.find('\0', text.size() - std::min(text.size(), chunk.size())) != text.npos) break;
  }
  if (stream == nullptr || std::ferror(stream.get()) != 0) {
    return Error{absl::StrFormat("%s: cannot be read: %s", file, std::strerror(errno))};
  }
  return ParseScenario(text, file);
}

}  // namespace tenure::props
