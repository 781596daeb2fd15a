#pragma once

#include <string_view>

#include "muster/result.hpp"
#include "muster/rules.hpp"

namespace muster {

/// Reads and validates the text of a rules file, of at most 1 MiB and 10,000 dots. Modes keep their
/// order in it. Any thread. Link `Muster::toml`.
[[nodiscard]] Result<Rules, RulesError> parse_rules(std::string_view toml);

}  // namespace muster
