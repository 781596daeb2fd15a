#include "matching/search/match_check.hpp"

#include <algorithm>

namespace muster::matching {

// Calls `visit(one, other, list)` with the positions of each such pair, while that returns true.
template <class Visit>
void MatchCheck::for_each_conflict(const Mode& mode, std::span<const Seat> seats,
                                   const Visit& visit) {
  if (!avoid_index_.may_conflict(seats)) return;
  avoid_index_.clear(mode.avoid_lists(), seats.size());
  for (const Seat& seat : seats) avoid_index_.push_players(*seat.ticket);

  const auto faction_of = [&](std::size_t seat) {
    return mode.layout().teams()[seats[seat].team].faction;
  };
  for (std::size_t ours = 0; ours < seats.size(); ++ours) {
    const auto goes_on = [&](std::size_t theirs, AvoidLists::List list) {
      return ours == theirs ||
             (seats[ours].ticket->is_playing && seats[theirs].ticket->is_playing) ||
             (list == AvoidLists::List::recent && faction_of(ours) == faction_of(theirs)) ||
             visit(std::min(ours, theirs), std::max(ours, theirs), list);
    };
    if (!avoid_index_.for_each_named(*seats[ours].ticket, goes_on)) return;
  }
}

std::optional<std::pair<std::size_t, std::size_t>> MatchCheck::find_conflict(
    const Mode& mode, std::span<const Seat> seats, const Requirement& scarce) {
  std::optional<std::pair<std::size_t, std::size_t>> conflict;
  int most_scarce = -1;
  for_each_conflict(mode, seats, [&](std::size_t one, std::size_t other, AvoidLists::List) {
    const int are_scarce = (scarce.is_served_by(seats[one].ticket->kind) ? 1 : 0) +
                           (scarce.is_served_by(seats[other].ticket->kind) ? 1 : 0);
    if (are_scarce > most_scarce) {
      most_scarce = are_scarce;
      conflict = {one, other};
    }
    return scarce.amount > 0 && most_scarce < 2;
  });
  return conflict;
}

std::optional<AvoidLists::List> MatchCheck::broken_list(const Mode& mode,
                                                        std::span<const Seat> seats) {
  std::optional<AvoidLists::List> broken;
  for_each_conflict(mode, seats, [&](std::size_t, std::size_t, AvoidLists::List list) {
    broken = list;
    return false;
  });
  return broken;
}

std::size_t MatchCheck::drop_conflicts(const Mode& mode, std::span<const Seat> seats,
                                       std::vector<buckets::Slot>& dropped) {
  std::size_t for_first = 0;
  is_dropped_.assign(seats.size(), false);
  for_each_conflict(mode, seats, [&](std::size_t one, std::size_t other, AvoidLists::List) {
    if (!is_dropped_[one] && !is_dropped_[other]) {
      is_dropped_[other] = true;
      dropped.push_back(seats[other].ticket->slot);
      for_first += one == 0 ? 1 : 0;
    }
    return true;
  });
  return for_first;
}

bool MatchCheck::may_meet(const Mode& mode, const Formation& formation, Group group,
                          DatacenterSet datacenters, Constraints& constraints, double max_spread) {
  const Duration longest_wait = std::ranges::max(group, {}, &TicketTerms::wait)->wait;
  if (longest_wait < formation.after) return false;
  constraints.reset(mode.group_rules(), datacenters,
                    std::min(max_spread, mode.window().max_spread(longest_wait)));
  for (const TicketTerms* ticket : group) {
    if (ticket->is_placeholder()) continue;
    if (!ticket->is_playing && (ticket->wait < formation.all_after || !constraints.admits(*ticket)))
      return false;
    constraints.add(*ticket);
  }
  return true;
}

bool MatchCheck::is_valid_but_for_bounds(const Mode& mode, const Proposal& proposal,
                                         const Conditions& conditions) {
  const Formation& formation = *proposal.formation;
  group_.clear();
  sheet_.start(mode, formation.lineup);
  std::span<const std::size_t> offered = conditions.open_seats;
  for (const auto [ticket, team] : proposal.seats) {
    if (!ticket->is_playing) sheet_.limit(std::exchange(offered, {}));
    if (!sheet_.put(*ticket, team)) return false;
    group_.push_back(ticket);
  }
  return sheet_.seated() >= formation.least_seats && sheet_.seated() <= formation.most_seats &&
         sheet_.has_team_sizes_of(formation) &&
         may_meet(mode, formation, group_, conditions.datacenters, constraints_,
                  conditions.max_spread) &&
         !find_conflict(mode, proposal.seats);
}

bool MatchCheck::is_valid(const Mode& mode, const Proposal& proposal, DatacenterSet datacenters) {
  if (!is_valid_but_for_bounds(mode, proposal, {datacenters})) return false;
  if (!mode.has_bounds()) return true;
  bounds_.start(mode, datacenters);
  return bounds_.shortfall(*proposal.formation, proposal.seats) == 0;
}

}  // namespace muster::matching
