#pragma once

#include <string_view>

#include "muster/result.hpp"
#include "muster/rules.hpp"

namespace muster {

/// Reads and validates the text of a rules file, of at most 1 MiB and with at most 10,000 '.'
/// characters. Modes keep their order in it. Any thread. Link `Muster::toml`.
[[nodiscard]] Result<Rules, RulesError> parse_rules(std::string_view toml);

/// `rules` with the keys of `toml` changed. Its `[defaults]` changes every mode, and it cannot add
/// one.
[[nodiscard]] Result<Rules, RulesError> amend_rules(const Rules& rules, std::string_view toml);

}  // namespace muster
