#include "matching/search/prices.hpp"

#include <algorithm>
#include <cmath>

namespace muster::matching {
namespace {

// In units, which are about 400 points on Elo's scale.
constexpr double cost_of_a_millisecond = 1.0 / 200;  // Over their best ping, for all players.
constexpr double cost_of_an_uneven_shape = 1.0 / 20;

/// The sparseness at a rating is measured over so many of the sample on each side.
constexpr std::ptrdiff_t neighbours_each_way = 8;
/// A half gives the best mean. A little more costs hardly any of that, and shortens the longest
/// waits.
constexpr double power_of_sparseness = 0.6;

}  // namespace

double Prices::of(const TicketTerms& ticket) const {
  return ticket.kind.seats *
         (level_.at_first * std::pow(sparseness_at(ticket.rating), power_of_sparseness) +
          level_.per_second * seconds_in(ticket.wait));
}

double Prices::sparseness_at(Rating rating) const {
  if (ratings_.empty()) return 1;
  const std::ptrdiff_t place = std::ranges::lower_bound(ratings_, rating) - ratings_.begin();
  const std::span<const Rating> near{
      ratings_.begin() + std::max<std::ptrdiff_t>(place - neighbours_each_way, 0),
      ratings_.begin() + std::min(place + neighbours_each_way, std::ssize(ratings_))};
  const Points width = Points{std::max(near.back(), rating)} - std::min(near.front(), rating);
  const double share = static_cast<double>(near.size()) / static_cast<double>(ratings_.size());
  return std::clamp(static_cast<double>(width) / share / (2 * level_.unit), 1.0 / 16, 64.0);
}

double Prices::cost_of(Latency over_best, Kind kind, const Mode& mode) const {
  const double ms = std::chrono::duration<double, std::milli>{over_best}.count();
  return level_.unit * cost_of_a_millisecond * ms * kind.seats / static_cast<double>(mode.seats());
}

double Prices::cost_of(const Formation& shape) const {
  return shape.tier > 0 ? level_.unit * cost_of_an_uneven_shape : 0;
}

bool Prices::cover(const Mode& mode, const Proposal& proposal, DatacenterSet open,
                   RatingCost& rating_cost) const {
  double surplus = -rating_cost(mode, proposal.seats) - cost_of(*proposal.formation);
  for (const Seat& seat : proposal.seats) {
    surplus += of(*seat.ticket);
    open &= seat.ticket->datacenters;
  }
  if (!mode.ping()) return surplus >= 0;

  const DatacenterId datacenter =
      best_datacenter({&proposal.seats.front().ticket->record, 1}, open);
  for (const Seat& seat : proposal.seats) {
    surplus -= cost_of(ping_over_best(*seat.ticket->record, datacenter), seat.ticket->kind, mode);
  }
  return surplus >= 0;
}

}  // namespace muster::matching
