#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace muster::pages {

/// One HTML file with the style, Chart.js and page.js in it, which loads nothing. `script` draws
/// its content, and finds `data` in the constant of that name.
[[nodiscard]] std::string assemble(std::string_view script, const nlohmann::json& data);

/// Users' text need not be UTF-8.
[[nodiscard]] std::string to_text(const nlohmann::json& data);

}  // namespace muster::pages
