#pragma once

#include <span>
#include <string>

#include "matching/draft/scout.hpp"
#include "matching/rules/active_rules.hpp"

namespace muster::matching {

// The sentences of an explanation.

/// Such as "region=oce", or nothing if the ticket has no value in the mode's `same`.
[[nodiscard]] std::string shared_values(const Mode& mode, const TicketRecord& ticket);
/// Such as "5v5, ranked, region=oce".
[[nodiscard]] std::string pool_name(const Mode& mode, const TicketRecord& ticket);

/// Such as "needs 1 tank": what a match still lacks with all of `cards`.
[[nodiscard]] std::string shortage(const Mode& mode, std::span<const Card* const> cards);

/// Such as "matches in 12 s as the window widens". `members` will then make a match in `formation`,
/// and are dealt as they are now.
[[nodiscard]] std::string prospect(const Mode& mode, Duration in, const Formation& formation,
                                   std::span<const Card* const> members);

/// The name of the first built-in rule that keeps the two from any match together, or nothing.
[[nodiscard]] std::string_view rule_between(const Mode& mode, const Card& one, const Card& other);

}  // namespace muster::matching
