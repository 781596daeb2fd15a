#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::matching {

/// The sizes of some parties. Those of a match stand team by team: 4+1 v 3+2 is {4, 1, 3, 2}.
using Lineup = std::vector<std::uint8_t>;

/// Above this, a table would be too long to walk.
inline constexpr std::size_t most_seats_with_a_table = 12;

/// Every way to fill a match of up to 12 seats, as the parties of each team. The order is that of
/// preference:
///
/// 1. Mirrored ones, biggest parties first.
/// 2. Uneven ones, by the difference in the number of parties per team, then biggest parties first.
[[nodiscard]] std::vector<std::vector<Lineup>> shape_table(std::size_t team_size,
                                                           std::size_t team_count);

}  // namespace muster::matching
