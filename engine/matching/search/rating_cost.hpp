#pragma once

#include <span>
#include <utility>
#include <vector>

#include "matching/rules/mode.hpp"

namespace muster::matching {

/// The highest rating among the seats, less the lowest.
[[nodiscard]] Points spread_of(std::span<const Seat> seats);

/// How far the ratings of a match are from being all the same: their spread, and the gap between
/// its strongest and its weakest team. It is in thousandths of a point.
class RatingCost {
 public:
  [[nodiscard]] double operator()(const Mode& mode, std::span<const Seat> seats);
  [[nodiscard]] double team_gap(const Mode& mode, std::span<const Seat> seats);

 private:
  std::vector<std::pair<Points, int>> teams_;  // Their strengths and players.
};

}  // namespace muster::matching
