#pragma once

#include <optional>

#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// The rating that a ticket is matched by: its players', shifted by their streaks, and combined.
[[nodiscard]] Rating party_rating(const ModeRules& rules, const TicketRecord& ticket);

/// For a mode that has a `party_max_spread`.
[[nodiscard]] std::optional<Objection> objection_to_spread(const ModeRules& rules,
                                                           const TicketRecord& ticket);

}  // namespace muster::matching
