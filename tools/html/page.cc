#include "tools/html/page.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "tools/html/base_script.h"
#include "tools/html/base_style.h"
#include "tools/html/frame.h"

namespace tenure::html {

std::string Page(const Template& page, const nlohmann::json& data) {
  const std::string json = data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // One pass, so that nothing put in is taken for a placeholder. Without "<", no string can end
  // its element or open a comment.
  return absl::StrReplaceAll(
      std::string(embedded::kFrame),
      {{"{{title}}", absl::StrReplaceAll(std::string(page.title), {{"&", "&amp;"}, {"<", "&lt;"}})},
       {"{{style}}", std::string(embedded::kBaseStyle).append(page.style)},
       {"{{body}}", std::string(page.body)},
       {"{{data}}", absl::StrReplaceAll(json, {{"<", "\\u003c"}})},
       {"{{script}}", std::string(embedded::kBaseScript).append(page.script)}});
}

}  // namespace tenure::html
