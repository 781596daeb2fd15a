#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::matching {

/// A number of parties for each size, indexed by the size. Element 0 is unused.
using PartyCounts = std::vector<std::size_t>;

/// The sizes of a match's parties, team by team: 4+1 v 3+2 is {4, 1, 3, 2}.
using Lineup = std::vector<std::uint8_t>;

/// One way to fill a match with parties.
struct Shape {
  /// Empty in the open shape, which takes any parties that fill the teams.
  Lineup lineup;
  /// The most parties of each size that one match can use. A fixed shape needs exactly these.
  PartyCounts most;
  /// Whether a band may use it by itself: a mirrored shape, or the open one.
  bool within_band = false;

  [[nodiscard]] bool is_open() const { return lineup.empty(); }
};

/// Above this, a table would be too long to walk.
inline constexpr std::size_t most_seats_with_a_table = 12;

/// Every way to fill a match of up to 12 seats, as the parties of each team. The order is that of
/// preference:
///
/// 1. Mirrored ones, biggest parties first.
/// 2. Uneven ones, by the difference in the number of parties per team, then biggest parties first.
[[nodiscard]] std::vector<std::vector<Lineup>> shape_table(std::size_t team_size,
                                                           std::size_t team_count);

/// That table, with only the first of the shapes that use the same parties. A mode with too many
/// seats for a table has only the open shape.
[[nodiscard]] std::vector<Shape> shapes_for(std::size_t team_size, std::size_t team_count);

}  // namespace muster::matching
