#include "matching/search/rating_cost.hpp"

#include <algorithm>

#include "matching/teams/party.hpp"

namespace muster::matching {

Points spread_of(std::span<const Seat> seats) {
  const auto [lowest, highest] =
      std::ranges::minmax(seats, {}, [](const Seat& seat) { return seat.ticket->rating; });
  return Points{highest.ticket->rating} - lowest.ticket->rating;
}

double RatingCost::operator()(const Mode& mode, std::span<const Seat> seats) {
  const auto spread = static_cast<double>(spread_of(seats));
  if (mode.team_size() == 1) return spread;
  // Between two teams, the gap decides who wins. Among more, it is partly the spread again.
  const double weight = mode.team_count() == 2 ? 2 : 1;
  return spread + weight * team_gap(mode, seats);
}

double RatingCost::team_gap(const Mode& mode, std::span<const Seat> seats) {
  teams_.assign(mode.team_count(), {});
  for (const auto [ticket, team] : seats) {
    teams_[team].first += strength_of(mode, *ticket);
    teams_[team].second += ticket->kind.players;
  }
  double weakest = infinity;
  double strongest = -infinity;
  for (const auto& [strength, players] : teams_) {
    if (players == 0) continue;
    const double mean = static_cast<double>(strength) / players;
    weakest = std::min(weakest, mean);
    strongest = std::max(strongest, mean);
  }
  return strongest - weakest;
}

}  // namespace muster::matching
