#pragma once

#include <optional>

#include "muster/rules.hpp"

namespace muster::matching {

/// The first thing that is wrong with the rules for the lobby, ratings and parties, if any.
[[nodiscard]] std::optional<RulesError> validate_lobby(const Rules& rules);

}  // namespace muster::matching
