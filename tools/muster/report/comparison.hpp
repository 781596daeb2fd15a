#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace muster::cli {

/// A table for each mode, with a row for each of `runs`, which come from `findings_of`. Two runs
/// also get a row of their differences.
[[nodiscard]] std::string comparison_table(const nlohmann::json& runs, const std::string& heading);

}  // namespace muster::cli
