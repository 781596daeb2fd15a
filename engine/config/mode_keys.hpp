#pragma once

#include "setting.hpp"

namespace muster::config {

/// Reads a `[modes.NAME]` or `[defaults]` table over the values in `mode`.
[[nodiscard]] ModeRules read_mode(const Setting& table, ModeRules mode);
[[nodiscard]] bool is_mode_key(std::string_view key);

}  // namespace muster::config
