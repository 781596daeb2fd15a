#pragma once

#include "setting.hpp"

namespace muster::config {

/// Reads a `[modes.NAME]` or `[defaults]` table over the values in `mode`.
[[nodiscard]] ModeRules read_mode(const Setting& table, ModeRules mode);

}  // namespace muster::config
