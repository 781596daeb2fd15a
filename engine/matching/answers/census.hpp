#pragma once

#include <vector>

#include "matching/waiting_room.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// See `Matchmaker::counts_by_rating`. `step` is at least 1.
[[nodiscard]] std::vector<RatingCount> take_census(WaitingRoom& room, Points step);

}  // namespace muster::matching
