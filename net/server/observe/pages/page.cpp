#include "server/observe/pages/page.hpp"

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

namespace muster::pages {

// See embed.cmake.
extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view page_js;
extern const std::string_view chart_min_js;

std::string assemble(std::string_view script, const nlohmann::json& data) {
  const auto view = [](std::string_view text) {
    return absl::string_view{text.data(), text.size()};
  };
  // Without a "<", no name can end the element that holds it.
  const std::string escaped = absl::StrReplaceAll(to_text(data), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(view(page_html), {{"@style@", view(page_css)},
                                               {"@library@", view(chart_min_js)},
                                               {"@common@", view(page_js)},
                                               {"@script@", view(script)},
                                               {"@data@", escaped}});
}

std::string to_text(const nlohmann::json& data) {
  return data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace muster::pages
