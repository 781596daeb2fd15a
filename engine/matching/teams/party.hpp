#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// Teams whose ratings are about `rating` are even if they differ by no more. That is a point on
/// Elo's scale, and as little in proportion on a smaller one.
[[nodiscard]] inline Points even_gap(Points rating) {
  return std::min(std::abs(rating) / 1000, one_point);
}

inline constexpr Points even_gaps_to_notice = 10;

/// The sum of its players' ratings, as the mode counts them.
[[nodiscard]] inline Points strength_of(const Mode& mode, const TicketTerms& ticket) {
  if (mode.rules().balance_on == BalanceOn::parties)
    return Points{ticket.rating} * ticket.kind.players;
  const std::span<const Rating> ratings = ticket.record->player_ratings();
  return std::accumulate(ratings.begin(), ratings.end(), Points{});
}

/// A ticket with a place in a match, as the balancer sees it.
struct Party {
  Points strength = 0;
  /// Null in a match of plain tickets that no search made. Then only size and strength matter.
  const TicketTerms* ticket = nullptr;
  buckets::Slot slot = buckets::no_slot;
  std::uint16_t team = 0;
  std::uint8_t seats = 0;
};

}  // namespace muster::matching
