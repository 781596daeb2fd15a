#pragma once

#include <span>
#include <vector>

#include "matching/teams/team_sheet.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// The players that would make a complete match of `seats`, the most particular first.
[[nodiscard]] std::vector<Explanation::Need> needs_of(const Mode& mode,
                                                      std::span<const Seat> seats);

/// Whether the group has players enough for a match, but no parties that fill its teams.
[[nodiscard]] bool fail_by_their_sizes(const Mode& mode, Group group);

}  // namespace muster::matching
