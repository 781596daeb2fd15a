#pragma once

#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// See `Matchmaker::counts_by_rating`. `step` is at least 1.
[[nodiscard]] std::vector<RatingCount> count_by_rating(TicketStore& store, Points step);

}  // namespace muster::matching
