#pragma once

#include <span>

#include "matching/search/rating_cost.hpp"
#include "matching/teams/team_sheet.hpp"

namespace muster::matching {

/// What a patient mode will put up with to seat each ticket now. A match is worth making once its
/// tickets' prices cover its cost. Both are in thousandths of a rating point.
///
/// A price is about what waiting could still gain. So it is high where few arrive near the ticket's
/// rating, and it rises as the ticket waits. `PriceSetter` sets the level.
class Prices {
 public:
  struct Level {
    /// The width of the middle half of the pool's ratings. Every other cost is a share of it, so
    /// that ratings can have any scale.
    double unit = 1;
    // For a player with a common rating.
    double at_first = 0;
    double per_second = 0;
    bool is_lowest = false;  ///< Waiting for less would gain nothing that a player could notice.
  };

  Prices() = default;
  /// `ratings` are a sorted sample of the pool's, or empty. They must outlive it.
  Prices(const Level& level, std::span<const Rating> ratings) : level_{level}, ratings_{ratings} {}

  [[nodiscard]] const Level& level() const { return level_; }
  [[nodiscard]] double of(const TicketTerms& ticket) const;
  /// One ticket's part in the cost of a match.
  [[nodiscard]] double cost_of(Latency over_best, Kind kind, const Mode& mode) const;
  [[nodiscard]] double cost_of(const Formation& shape) const;

  /// Whether the prices cover the cost in the first ticket's best data centre of those `open`.
  [[nodiscard]] bool cover(const Mode& mode, const Proposal& proposal, DatacenterSet open,
                           RatingCost& rating_cost) const;

 private:
  /// How many times further apart than usual ratings lie around this one.
  [[nodiscard]] double sparseness_at(Rating rating) const;

  Level level_;
  std::span<const Rating> ratings_;
};

}  // namespace muster::matching
