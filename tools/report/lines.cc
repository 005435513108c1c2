#include "tools/report/lines.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace tenure::report {
namespace {

constexpr size_t kBlockBytes = 1 << 16;
constexpr size_t kLongestLine = 4096;

std::string_view Trimmed(std::string_view line) {
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (line.starts_with(mark)) line.remove_prefix(mark.size());
  }
  line = line.substr(0, line.find_last_not_of("\t ") + 1);
  return line.substr(line.size() - std::min(line.size(), kLongestLine));
}

}  // namespace

std::optional<Error> ForEachLine(const std::string& path,
                                 const std::function<void(std::string_view)>& visit) {
  std::ifstream file(path, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  std::string text;
  for (bool first = true; file; first = false) {
    file.read(block.data(), kBlockBytes);
    if (first && block.starts_with("\x1F\x8B")) {
      return Error{path + " is compressed with gzip: unpack it first"};
    }
    // A log is ASCII, so without its zeros UTF-16 reads the same. So does a file truncated in use.
    text.append(block.begin(), std::remove(block.begin(), block.begin() + file.gcount(), '\0'));
    std::ranges::replace(text, '\r', '\n');
    std::string_view rest = text;
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      visit(Trimmed(rest.substr(0, end)));
      rest.remove_prefix(end + 1);
    }
    text.erase(0, text.size() - std::min(rest.size(), kLongestLine));
  }
  if (!file.eof()) return Error{"cannot read " + path + ": " + std::strerror(errno)};
  visit(Trimmed(text));
  return std::nullopt;
}

}  // namespace tenure::report
