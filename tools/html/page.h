// Makes a page that is one file, and that a browser will not let load any other.

#ifndef TENURE_TOOLS_HTML_PAGE_H_
#define TENURE_TOOLS_HTML_PAGE_H_

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace tenure::html {

// The title may be any text. The rest is the program's own, and goes in as it is.
struct Template {
  std::string_view title;
  std::string_view body;
  std::string_view style;   // Follows base.css.
  std::string_view script;  // Follows base.js, which defines `data` and `element`.
};

// Strings in `data` may hold any bytes. What is not UTF-8 becomes U+FFFD.
std::string Page(const Template& page, const nlohmann::json& data);

}  // namespace tenure::html

#endif  // TENURE_TOOLS_HTML_PAGE_H_
